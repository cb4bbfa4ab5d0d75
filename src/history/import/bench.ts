import type { Results } from "../../formats/results.js";
import { groupBy } from "../../model/group.js";
import { quoted } from "../../model/words.js";

/** One figure as github-action-benchmark stores it. */
export interface Bench {
  name: string;
  value: number;
  unit: string;
  extra: string;
}

/** Converts the stored figures of one of the action's `tool`s into what pacegate would read from that tool's output. */
export interface Tool {
  /**
   * Returns the converter. It is given all of the entry's runs, since a later run may have details an earlier one
   * lacks.
   */
  start(history: Bench[][]): (benches: Bench[], results: Results) => void;
  /** Set if the action stores the mean of the samples, whereas pacegate's reader takes their median. */
  keepsMean?: true;
}

/** The text after `label` on a line of `extra`. */
export function extraField({ extra }: Bench, label: string): string | undefined {
  return extra
    .split(/\r?\n/)
    .find((line) => line.startsWith(label))
    ?.slice(label.length);
}

export function groupsOf(benches: Bench[], keyOf: (bench: Bench) => string): Bench[][] {
  return [...groupBy(benches, keyOf).values()];
}

/**
 * Removes a parameter that only some measurements have. It stays in their names, which are then matched exactly.
 * The judge can ignore a parameter while matching only if a whole run lacks it.
 */
export function dropIfPartial(param: string, { measurements }: Results): void {
  if (measurements.every(({ params }) => params?.[param] !== undefined)) return;
  for (const { params } of measurements) delete params?.[param];
}

/** Omits, with a warning, benchmarks that share a name because the action did not store the `part` that differs. */
export function withoutAmbiguous(groups: Bench[][], part: string, results: Results): Bench[] {
  for (const [first, second] of groups) {
    if (!first || !second) continue;
    results.warn(`several benchmarks are stored as ${quoted(first.name)}, without their ${part}. They start afresh.`);
  }
  return groups.filter((group) => group.length === 1).flat();
}
