// Counts distinct measurements by hash, so that a run over the limit is refused early and in little memory.

import { PacegateError } from "../model/error.js";
import type { Measurement } from "../model/run.js";
import { MAX_MEASUREMENTS } from "../model/size-limits.js";
import { grouped } from "../model/text/words.js";
import { asText } from "./input/json.js";

const [LOW_BASE, HIGH_BASE] = [0x01000193, 0x9e3779b1];

/** A 64-bit polynomial hash: appending the hashes of a text's pieces gives the hash of the whole text. */
export class Hash {
  low = 0;
  high = 0;
  private lowScale = 1;
  private highScale = 1;

  static of(text: string): Hash {
    const hash = new Hash();
    for (let at = 0; at < text.length; at++) hash.extend(text.charCodeAt(at), text.charCodeAt(at), LOW_BASE, HIGH_BASE);
    return hash;
  }

  append({ low, high, lowScale, highScale }: Hash): void {
    this.extend(low, high, lowScale, highScale);
  }

  /** Mixes in a key and its value. Unlike `append`, it gives the same hash in any order. */
  include(key: Hash, value: Hash): void {
    this.low = (this.low + Math.imul(key.low | 1, value.low ^ (value.high >>> 15))) | 0;
    this.high = (this.high + Math.imul(key.high | 1, value.high ^ (value.low >>> 15))) | 0;
  }

  private extend(low: number, high: number, lowScale: number, highScale: number): void {
    this.low = (Math.imul(this.low, lowScale) + low) | 0;
    this.high = (Math.imul(this.high, highScale) + high) | 0;
    this.lowScale = Math.imul(this.lowScale, lowScale);
    this.highScale = Math.imul(this.highScale, highScale);
  }
}

/** A compact set of hashes. Very rarely it reports a new hash as seen, but never a seen one as new. */
export class HashSet {
  private readonly marks: Int32Array;
  private readonly shift: number;

  constructor(private capacity: number) {
    // The table is sized to stay at most half full.
    const bits = Math.max(1, Math.ceil(Math.log2(2 * capacity)));
    this.marks = new Int32Array(2 ** bits);
    this.shift = 32 - bits;
  }

  /** Returns true if the hash was added, and false if it was seen before or the set is full. */
  add({ low, high }: Hash): boolean {
    const { marks } = this;
    const mark = high || 1;
    let slot = Math.imul(low, HIGH_BASE) >>> this.shift;
    while (marks[slot] !== 0 && marks[slot] !== mark) slot = (slot + 1) & (marks.length - 1);
    if (marks[slot] === mark || this.capacity === 0) return false;
    marks[slot] = mark;
    this.capacity--;
    return true;
  }
}

export function tooManyMeasurements(file?: string): PacegateError {
  const limit = grouped(MAX_MEASUREMENTS);
  return new PacegateError(`more than ${limit} measurements, the limit for a run. Split it into suites.`, { file });
}

/** Keeps only hashes, so it may undercount but never overcounts. `Results` enforces the exact limit. */
export class MeasurementCounter {
  private readonly seen = new HashSet(MAX_MEASUREMENTS + 1);
  count = 0;

  constructor(private readonly file: string) {}

  /** Throws at the first measurement past the limit. */
  add(benchmark: Hash, metric: string): void {
    const identity = Hash.of(`${metric}\n`);
    identity.append(benchmark);
    if (this.seen.add(identity) && ++this.count > MAX_MEASUREMENTS) throw tooManyMeasurements(this.file);
  }
}

/** Hashes a name and its parameters without joining them. Their order and the empty ones make no difference. */
export function hashOfName(name: string | undefined, params: Record<string, unknown> = {}): Hash {
  const hash = Hash.of(name?.trim() ?? "");
  for (const key in params) {
    const text = key === "name" ? undefined : asText(params[key])?.trim();
    if (text) hash.include(Hash.of(key), Hash.of(text));
  }
  return hash;
}

/** Throws if the entries hold too many distinct measurements. Repeats are samples, and do not count. */
export function refuseTooMany<Entry>(entries: Entry[], file: string, identityOf: (entry: Entry) => string[]): void {
  if (entries.length <= MAX_MEASUREMENTS) return;
  const counter = new MeasurementCounter(file);
  for (const entry of entries) {
    const [benchmark = "", metric = ""] = identityOf(entry);
    counter.add(Hash.of(benchmark), metric);
  }
}

/** Returns a check to call on each shard, so that too large a run is refused before it fills the memory. */
export function sizeCheck(name: string): (measurements: Measurement[]) => void {
  const uncounted: Measurement[][] = [];
  let counter: MeasurementCounter | undefined;
  let total = 0;
  return (measurements) => {
    uncounted.push(measurements);
    total += measurements.length;
    if (total <= MAX_MEASUREMENTS) return;
    counter ??= new MeasurementCounter(name);
    for (const { benchmark, metric } of uncounted.splice(0).flat()) counter.add(Hash.of(benchmark), metric);
  };
}
