// Results go to standard output; warnings and errors to standard error.

import { fstatSync, writeSync } from "node:fs";
import { extname } from "node:path";
import { type Content, piecesOf } from "../disk/whole-file.js";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { notACommand, visible } from "../reports/escape.js";

export { replaceFile as save } from "../disk/whole-file.js";

/** `process.stdout` loads the network stack for a pipe, which is slow, so it is kept for when the pipe is full. */
async function write(bytes: Uint8Array): Promise<void> {
  let written = 0;
  try {
    // A terminal on Windows needs the stream, which converts the text.
    while (process.platform !== "win32" && written < bytes.length) written += writeSync(1, bytes, written);
  } catch (error) {
    if (codeOf(error) !== "EAGAIN") throw error;
  }
  if (written === bytes.length) return;
  if (process.stdout.listenerCount("error") === 0) process.stdout.on("error", () => {});
  await new Promise<void>((resolve, reject) => {
    process.stdout.write(bytes.subarray(written), (error) => (error ? reject(error) : resolve()));
  });
  // There is nowhere left to report this one, and unhandled it would exit with the gate's code 1.
  process.stderr.on("error", () => {});
}

export async function print(content: Content): Promise<void> {
  try {
    for (const piece of piecesOf(content)) await write(typeof piece === "string" ? Buffer.from(piece) : piece);
  } catch (error) {
    // A reader that has seen enough, such as `head`, is no error, and leaves the exit code as it is.
    if (codeOf(error) === "EPIPE") return;
    if (!codeOf(error)) throw error;
    throw new PacegateError(`standard output cannot be written (${messageOf(error)}). Check where it is sent.`);
  }
}

export function wantsColour(): boolean {
  const terminal = (process.platform === "win32" || fstatSync(1).isCharacterDevice()) && process.stdout.isTTY;
  return Boolean(terminal) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** A line on standard error. */
export function tell(message: string): void {
  if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
  process.stderr.write(`${notACommand(visible(message))}\n`);
}

/** One line on a terminal, written over the last. With no text, it is cleared. */
export function progressLine(text?: string | false): void {
  if (!process.stderr.isTTY) return;
  process.stderr.write(`\r${visible(text || "").slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
}

export function warn(warnings: string[]): void {
  for (const warning of warnings) tell(`warning: ${warning}`);
}

export function complain(message: string): void {
  for (const line of `error: ${message}`.split("\n")) tell(line);
}

/** The entry of a table of reports that a file's extension picks. */
export function reportFor<T>(path: string, reports: Record<string, T>): T {
  const report = reports[extname(path).toLowerCase()];
  if (report) return report;
  const known = Object.keys(reports).join(", ");
  throw new PacegateError(`the extension picks the report. Use one of ${known}.`, { file: path });
}
