// Counts distinct measurements before they are made, so that too many are refused at once and in little memory.

import { MAX_MEASUREMENTS } from "../model/bounds.js";
import { PacegateError } from "../model/error.js";
import { grouped } from "../model/words.js";

/** A power of two, and twice the limit, so that the table is never more than half full. */
const SLOTS = 2 ** 21;

export function tooManyMeasurements(file?: string): PacegateError {
  const limit = grouped(MAX_MEASUREMENTS);
  return new PacegateError(`more than ${limit} measurements, the limit for a run. Split it into suites.`, { file });
}

/** Keeps only hashes, so it may count too few but never too many. `Results` has the last word. */
export class Census {
  private readonly marks = new Int32Array(SLOTS);
  private count = 0;

  constructor(private readonly file: string) {}

  /** Takes the parts of an identity. Throws at the first one past the limit. */
  add(parts: string[]): void {
    let [slot, mark] = [0x811c9dc5 | 0, 0];
    for (const part of parts) {
      for (let at = 0; at <= part.length; at++) {
        const code = at < part.length ? part.charCodeAt(at) : -1;
        slot = Math.imul(slot ^ code, 0x01000193);
        mark = Math.imul(mark + code, 0x9e3779b1) ^ (mark >>> 15);
      }
    }
    mark ||= 1;
    for (slot = (slot ^ (slot >>> 16)) & (SLOTS - 1); this.marks[slot] !== mark; slot = (slot + 1) % SLOTS) {
      if (this.marks[slot] !== 0) continue;
      this.marks[slot] = mark;
      if (++this.count > MAX_MEASUREMENTS) throw tooManyMeasurements(this.file);
      return;
    }
  }
}

/** Entries that repeat an identity are samples, so more of them than the limit need not be too many. */
export function refuseTooMany<Entry>(entries: Entry[], file: string, identityOf: (entry: Entry) => string[]): void {
  if (entries.length <= MAX_MEASUREMENTS) return;
  const census = new Census(file);
  for (const entry of entries) census.add(identityOf(entry));
}
