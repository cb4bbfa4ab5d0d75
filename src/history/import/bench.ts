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

/** How the figures of one of the action's `tool`s become what pacegate's reader gives for the same output. */
export interface Tool {
  /** `history` holds every run of the entry, since a later name may tell what an earlier one lacks. */
  start(history: Bench[][]): (benches: Bench[], results: Results) => void;
  /** Set where the action keeps the mean, and the reader takes the median. */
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
 * The judge pairs rows across a parameter only if a whole run lacks it. So where it is known for some rows alone, it
 * stays in their names, which match exactly, and leaves their parameters.
 */
export function dropIfPartial(param: string, { measurements }: Results): void {
  if (measurements.every(({ params }) => params?.[param] !== undefined)) return;
  for (const { params } of measurements) delete params?.[param];
}

/** Leaves out benchmarks that share a name only because the action dropped the `part` that tells them apart. */
export function withoutTwins(groups: Bench[][], part: string, results: Results): Bench[] {
  for (const [first, twin] of groups) {
    if (!first || !twin) continue;
    results.warn(`several benchmarks are stored as ${quoted(first.name)}, without their ${part}. They start afresh.`);
  }
  return groups.filter((group) => group.length === 1).flat();
}
