// The shell of every HTML report: one file, whose policy lets it fetch nothing and run no script but its own.

import baseStyle from "inline:base.css";
import { createHash } from "node:crypto";
import { themeStyle } from "./charts/svg.js";
import { inertJson, markupText } from "./escape.js";

export interface Page {
  title: string;
  /** Markup. */
  body: string;
  style?: string;
  script?: string;
  /** What the script reads with `pageData`. */
  data?: unknown;
}

export function htmlPage({ title, body, style = "", script, data }: Page): string {
  const scripts = script ? `'sha256-${createHash("sha256").update(script).digest("base64")}'` : "'none'";
  return [
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${scripts}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<meta name="color-scheme" content="light dark">\n<link rel="icon" href="data:,">',
    `<title>${markupText(title)}</title>`,
    `<style>${themeStyle()}${baseStyle}${style}</style>\n</head>\n<body>\n<main>${body}</main>`,
    data === undefined
      ? ""
      : `<script type="application/json" id="data">${inertJson(data).replaceAll("<", "\\u003c")}</script>`,
    script ? `<script>${script}</script>` : "",
    "</body>\n</html>\n",
  ].join("\n");
}
