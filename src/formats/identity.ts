// Keeps the names of a harness's benchmarks distinct, whatever their authors called them.

import { nameOf } from "../model/names.js";
import { quoted } from "../model/words.js";
import { asObject, asObjects, asText, type JsonObject } from "./input/json.js";
import type { Results } from "./results.js";

/** Joins a benchmark's parameters with the harness's. One whose key is taken, such as `name`, becomes `param.name`. */
export function withParams(own: unknown, harness: JsonObject = {}): JsonObject {
  const isTaken = (key: string) => key === "name" || Object.hasOwn(harness, key);
  const entries = Object.entries(asObject(own)).map(([key, value]) => [isTaken(key) ? `param.${key}` : key, value]);
  return { ...Object.fromEntries(entries), ...harness };
}

/** For a harness that never repeats a benchmark: returns a check that warns when a name occurs a second time. */
export function duplicateNameCheck(results: Results, advice: string): (name: string, params?: JsonObject) => void {
  const seen = new Set<string>();
  return (name, params = {}) => {
    const texts = Object.entries(params).flatMap(([key, value]) => (asText(value) ? [[key, asText(value)]] : []));
    const whole = nameOf({ ...Object.fromEntries(texts), name });
    if (seen.has(whole)) results.warn(`two benchmarks are called ${quoted(whole)}, and count as one. ${advice}`);
    seen.add(whole);
  };
}

/** Yields each entry with its name. One without is skipped with a warning, in which `#` stands for its number. */
export function* namedEntries(list: unknown, nameIn: (entry: JsonObject) => unknown, results: Results, fault: string) {
  for (const [index, entry] of asObjects(list).entries()) {
    const name = asText(nameIn(entry));
    if (name === undefined) results.warn(`${fault.replace("#", String(index + 1))}, and is passed over.`);
    else yield { name, entry };
  }
}
