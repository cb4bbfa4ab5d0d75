// What starting a program takes on Windows.

import { existsSync } from "node:fs";
import { delimiter, extname, join } from "node:path";
import { PacegateError } from "../model/error.js";
import { quoted } from "../model/words.js";
import type { Invocation } from "./template.js";

const EXTENSIONS = [".com", ".exe", ".bat", ".cmd"];

export function inCmd(line: string): Invocation {
  return { file: process.env.ComSpec ?? "cmd.exe", args: ["/d", "/v:on", "/s", "/c", `"${line}"`], verbatim: true };
}

/** The batch file that a name stands for, as `npm` stands for npm.cmd. */
function batchFile(name: string): string | undefined {
  if (/\.(bat|cmd)$/i.test(name)) return name.replaceAll("/", "\\");
  if (extname(name) !== "" || /[\\/]/.test(name)) return undefined;
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders.flatMap((folder) => EXTENSIONS.map((end) => join(folder, name + end))).find(existsSync);
  return found && /\.(bat|cmd)$/.test(found) ? found : undefined;
}

/** Only cmd can start a batch file, and it reads some characters as code even between quotes. */
export function startable({ file, args }: Invocation): Invocation {
  const batch = batchFile(file);
  if (batch === undefined) return { file, args };
  const words = [batch, ...args];
  const unsafe = words.find((word) => /["%!\r\n]/.test(word));
  if (unsafe === undefined) return inCmd(words.map((word) => `"${word.replace(/\\+$/, "$&$&")}"`).join(" "));
  throw new PacegateError(
    `${file} is a batch file, which cannot be given ${quoted(unsafe)} as text. Call the program that it starts.`,
  );
}
