// The frame and shared parts of every HTML report. Its security policy blocks all fetches, and any script but its own.

import baseStyle from "inline:base.css";
import { createHash } from "node:crypto";
import { inertJson } from "../model/text/output.js";
import { type Chart, svgOf, themeStyle } from "./charts/svg.js";
import { markupText } from "./escape.js";

interface Page {
  title: string;
  /** HTML that is already escaped. */
  body: string;
  style?: string;
  script?: string;
  /** What the script reads with `pageData`. */
  data?: unknown;
}

/** An element that holds only text, or nothing if there is no text. */
export function textElement(tag: string, text: string | undefined, kind?: string): string {
  return text ? `<${tag}${kind ? ` class="${kind}"` : ""}>${markupText(text)}</${tag}>` : "";
}

export const warningElements = (warnings: string[]) =>
  warnings.map((text) => textElement("p", `Warning: ${text}`, "doubt"));

/** Data for the page's script, which no text in it can end. */
export function jsonScript(data: unknown, id?: string): string {
  return `<script type="application/json"${id ? ` id="${id}"` : ""}>${inertJson(data).replaceAll("<", "\\u003c")}</script>`;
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
    data === undefined ? "" : jsonScript(data, "data"),
    script ? `<script>${script}</script>` : "",
    "</body>\n</html>\n",
  ].join("\n");
}

/** A chart drawn once for each screen width, since text in a scaled-down chart is unreadable. CSS shows one of them. */
export function responsiveChart(widths: Record<string, number>, draw: (width: number) => Chart): string[] {
  return Object.entries(widths).map(([screen, width]) => `<div class="${screen}">${svgOf(draw(width))}</div>`);
}

/** A table that scrolls sideways. The first `nameColumns` columns hold names, and the rest numbers. */
export function htmlTable(header: string[], rows: string[][], nameColumns: number): string {
  const row = (cells: string[], tag: string) =>
    `<tr>${cells.map((cell, at) => `<${tag}${at < nameColumns ? "" : ' class="number"'}>${markupText(cell)}</${tag}>`).join("")}</tr>`;
  const body = rows.map((cells) => row(cells, "td")).join("");
  return `<div class="scroll" tabindex="0"><table><thead>${row(header, "th")}</thead><tbody>${body}</tbody></table></div>`;
}

// The markup of a table that the reader filters and sorts. It stays hidden until page/table.ts has filled it.

const HINT = "Every word must match. param=value matches the whole value, and a name in quotes only itself.";

/** The filter, and a menu that picks rows by their `subject`. */
export function tableControls(subject: string, choices: [value: string, text: string][]): string {
  const options = choices.map(([value, text]) => `<option value="${markupText(value)}">${markupText(text)}</option>`);
  // Without `autocomplete="off"`, Back would fill the controls in after the script has read them.
  return `<div id="controls" hidden>
<input id="search" type="search" autocomplete="off" placeholder="Filter by name" aria-label="Filter by name" title="${HINT}">
<select id="choice" autocomplete="off" aria-label="Filter by ${subject}"><option value="">every ${subject}</option>${options.join("")}</select>
<span id="count" class="muted" role="status"></span></div>`;
}

export const TABLE = `<table><thead><tr id="headers"></tr></thead><tbody id="rows"></tbody></table>
<p><button id="more" type="button">Show more</button></p>`;

export const NO_SCRIPT = "<noscript><p>The table of all rows needs JavaScript.</p></noscript>";
