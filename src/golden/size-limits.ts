// A golden file is read as any result file is, so one past the limits for those is never written.

import { PacegateError } from "../model/error.js";
import { MAX_FILE_BYTES, MAX_MEASUREMENTS } from "../model/size-limits.js";
import { grouped } from "../model/words.js";

function refusal(excess: string, file?: string): PacegateError {
  const cause = `the golden file would ${excess}, the limit for reading it, so nothing is written`;
  return new PacegateError(`${cause}. Keep one golden file for each shard, or choose rows with --only.`, { file });
}

/** Refuses to write a golden file that would be too large to read back. */
export function checkBytes(bytes: number, file?: string): void {
  if (bytes > MAX_FILE_BYTES) throw refusal("be larger than 256 MiB", file);
}

export function checkCount(measurements: number, file: string): void {
  if (measurements > MAX_MEASUREMENTS) throw refusal(`hold more than ${grouped(MAX_MEASUREMENTS)} measurements`, file);
}

/** Returns a function that passes lines through and totals their size, so as to fail before memory runs out. */
export function byteCounter(file?: string): (line: string) => string {
  let bytes = 0;
  return (line) => {
    bytes += Buffer.byteLength(line);
    checkBytes(bytes, file);
    return line;
  };
}
