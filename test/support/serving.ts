import { readFileSync } from "node:fs";
import type { Run } from "../../src/index.js";
import { figures } from "./results.js";

export function fixtureText(path: string): string {
  return readFileSync(new URL(`../fixtures/formats/${path}`, import.meta.url), "utf8");
}

/** A JSON fixture with some of its top-level keys replaced, or left out where undefined. */
export function fixtureWith(path: string, changes: object = {}): string {
  return `${JSON.stringify({ ...JSON.parse(fixtureText(path)), ...changes })}\n`;
}

/** The values of a run of one benchmark, by metric. */
export function byMetric({ measurements }: Run): Record<string, number | null> {
  const values = Object.values(figures({ measurements }));
  return Object.fromEntries(measurements.map(({ metric }, at) => [metric, values[at] ?? null]));
}

export function gated({ measurements }: Run): Record<string, number | null> {
  return byMetric({ measurements: measurements.filter(({ side }) => !side) });
}

export function benchmarks({ measurements }: Run): string[] {
  return [...new Set(measurements.map(({ benchmark }) => benchmark))];
}

export function failures({ measurements }: Run): (string | undefined)[] {
  return [...new Set(measurements.map(({ failure }) => failure))];
}
