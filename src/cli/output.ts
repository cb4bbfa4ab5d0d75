// Results go to standard output; warnings and errors to standard error.

import { once } from "node:events";
import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { notACommand, visible } from "../reports/escape.js";
import type { Content } from "../reports/registry.js";

function piecesOf(content: Content): Iterable<string | Uint8Array> {
  return typeof content === "string" || content instanceof Uint8Array ? [content] : content;
}

/** A reader that has seen enough, such as `head`, is no error, and leaves the exit code as it is. */
export function watchOutput(): void {
  process.stdout.on("error", (error) => {
    if (codeOf(error) === "EPIPE") return;
    complain(`cannot write the results (${messageOf(error)}).`);
    process.exit(2);
  });
}

export async function print(content: Content): Promise<void> {
  for (const piece of piecesOf(content)) {
    if (process.stdout.write(piece)) continue;
    const drained = await once(process.stdout, "drain").catch(() => undefined);
    if (!drained) return;
  }
}

export function wantsColour(): boolean {
  return Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** A line on standard error. */
export function tell(message: string): void {
  process.stderr.write(`${notACommand(visible(message))}\n`);
}

export function warn(warnings: string[]): void {
  for (const warning of warnings) tell(`warning: ${warning}`);
}

export function complain(message: string): void {
  for (const line of `error: ${message}`.split("\n")) tell(line);
}

export function save(path: string, content: Content): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const descriptor = openSync(path, "w");
    try {
      for (const piece of piecesOf(content)) writeFileSync(descriptor, piece);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw new PacegateError(`cannot be written (${messageOf(error)}). Check the path and the disk.`, { file: path });
  }
}

/** The entry of a table of reports that a file's extension picks. */
export function reportFor<T>(path: string, reports: Record<string, T>): T {
  const report = reports[extname(path).toLowerCase()];
  if (report) return report;
  const known = Object.keys(reports).join(", ");
  throw new PacegateError(`the extension picks the report. Use one of ${known}.`, { file: path });
}
