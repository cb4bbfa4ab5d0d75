import { readFileSync } from "node:fs";
import type { Run } from "../../src/index.js";

/** The text of a file below test/fixtures/formats. */
export function logFixture(path: string): string {
  return readFileSync(new URL(`../fixtures/formats/${path}`, import.meta.url), "utf8");
}

/** The text up to and including a piece of it, as if the run had been killed there. */
export function cutAfter(text: string, piece: string): string {
  return text.slice(0, text.indexOf(piece) + piece.length);
}

/** Each failure by benchmark. */
export function failures({ measurements }: Run): Record<string, string> {
  return Object.fromEntries(measurements.flatMap(({ benchmark, failure }) => (failure ? [[benchmark, failure]] : [])));
}

/** The metrics that are gated, each once. */
export function gatedMetrics({ measurements }: Run): string[] {
  return [...new Set(measurements.filter(({ side }) => !side).map(({ metric }) => metric))];
}
