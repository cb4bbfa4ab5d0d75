// Keeps the names of a harness's benchmarks distinct, whatever their authors called them.

import { asObject, asObjects, asText, type JsonObject } from "./input/json.js";
import type { Results } from "./results.js";

/** Joins a benchmark's parameters with the harness's. One whose key is taken, such as `name`, becomes `param.name`. */
export function withParams(own: unknown, harness: JsonObject = {}): JsonObject {
  const isTaken = (key: string) => key === "name" || Object.hasOwn(harness, key);
  const entries = Object.entries(asObject(own)).map(([key, value]) => [isTaken(key) ? `param.${key}` : key, value]);
  return { ...Object.fromEntries(entries), ...harness };
}

/**
 * Returns a function that numbers the benchmarks of each name from 1, for the `occurrence` of a figure's origin.
 * Those with the same `variant` are repeats, and share a number. Without one, every call gives a new number.
 */
export function occurrences(): (name: string, variant?: string) => number {
  const counts = new Map<string, number>();
  const numbers = new Map<string, number>();
  return (name, variant) => {
    const key = variant === undefined ? undefined : `${name}\n${variant}`;
    const known = key === undefined ? undefined : numbers.get(key);
    if (known) return known;
    const number = (counts.get(name) ?? 0) + 1;
    counts.set(name, number);
    if (key !== undefined) numbers.set(key, number);
    return number;
  };
}

/** Yields each entry with its name. One without is skipped with a warning, in which `#` stands for its number. */
export function* namedEntries(list: unknown, nameIn: (entry: JsonObject) => unknown, results: Results, fault: string) {
  for (const [index, entry] of asObjects(list).entries()) {
    const name = asText(nameIn(entry));
    if (name === undefined) results.warn(`${fault.replace("#", String(index + 1))}, and is skipped.`);
    else yield { name, entry };
  }
}
