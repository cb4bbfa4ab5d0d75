// Keeps a harness's benchmarks apart, whatever their authors called them.

import { nameOf } from "../model/names.js";
import { quoted } from "../model/words.js";
import { asObject, asText, type JsonObject } from "./input/json.js";
import type { Results } from "./results.js";

/** A benchmark's own parameters beside the harness's. One called `name` or `mode` becomes `param.name` or `param.mode`. */
export function withParams(own: unknown, harness: JsonObject = {}): JsonObject {
  const isTaken = (key: string) => key === "name" || Object.hasOwn(harness, key);
  const entries = Object.entries(asObject(own)).map(([key, value]) => [isTaken(key) ? `param.${key}` : key, value]);
  return { ...Object.fromEntries(entries), ...harness };
}

/** For a harness that never repeats a benchmark: the check warns when it meets a name for the second time. */
export function twinCheck(results: Results, advice: string): (name: string, params?: JsonObject) => void {
  const seen = new Set<string>();
  return (name, params = {}) => {
    const texts = Object.entries(params).flatMap(([key, value]) => (asText(value) ? [[key, asText(value)]] : []));
    const whole = nameOf({ ...Object.fromEntries(texts), name });
    if (seen.has(whole)) results.warn(`two benchmarks are called ${quoted(whole)}, and count as one. ${advice}`);
    seen.add(whole);
  };
}
