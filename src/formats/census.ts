// Counts distinct measurements before they are made, so that too many are refused at once and in little memory.

import { MAX_MEASUREMENTS } from "../model/bounds.js";
import { PacegateError } from "../model/error.js";
import { grouped } from "../model/words.js";
import { Hash, HashSet } from "./hashes.js";

export function tooManyMeasurements(file?: string): PacegateError {
  const limit = grouped(MAX_MEASUREMENTS);
  return new PacegateError(`more than ${limit} measurements, the limit for a run. Split it into suites.`, { file });
}

/** Keeps only hashes, so it may count too few but never too many. `Results` has the last word. */
export class Census {
  private readonly seen = new HashSet(MAX_MEASUREMENTS + 1);
  private count = 0;

  constructor(private readonly file: string) {}

  /** Throws at the first measurement past the limit. */
  add(benchmark: Hash, metric: string): void {
    const identity = Hash.of(`${metric}\n`);
    identity.append(benchmark);
    if (this.seen.add(identity) && ++this.count > MAX_MEASUREMENTS) throw tooManyMeasurements(this.file);
  }
}

/** Entries that repeat an identity are samples, so more of them than the limit need not be too many. */
export function refuseTooMany<Entry>(entries: Entry[], file: string, identityOf: (entry: Entry) => string[]): void {
  if (entries.length <= MAX_MEASUREMENTS) return;
  const census = new Census(file);
  for (const entry of entries) {
    const [benchmark = "", metric = ""] = identityOf(entry);
    census.add(Hash.of(benchmark), metric);
  }
}
