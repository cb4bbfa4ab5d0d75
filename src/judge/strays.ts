// Rows that are left unmatched can hide a slowdown. These warnings name the likely cause.

import type { Measurement } from "../model/run.js";
import { quoted } from "../model/words.js";
import { keyWithout } from "./pairing.js";
import type { Series } from "./series.js";

/** The search costs a pass over every row for each parameter, which a huge table is spared. */
const MOST_ROWS = 20_000;
const MOST_RENAMED = 100;

function changedParam(added: Measurement[], removed: Measurement[], matched: Measurement[]): string | undefined {
  const params = new Set(added.slice(0, 100).flatMap((measurement) => Object.keys(measurement.params ?? {})));
  return [...params].findLast((param) => {
    const keysOf = (rows: Measurement[]) => rows.map((row) => keyWithout(new Set([param]), row));
    const gone = new Set(keysOf(removed));
    if (param === "name" || !keysOf(added).some((key) => key !== undefined && gone.has(key))) return false;
    // A parameter that tells rows apart is a real part of their names.
    return [added, removed].every(
      (side) => new Set(keysOf([...side, ...matched])).size === side.length + matched.length,
    );
  });
}

function changedMetric(added: Measurement[], removed: Measurement[]): [string, string] | undefined {
  const gone = new Map(removed.map(({ benchmark, metric }) => [benchmark, metric]));
  const successor = added.find(({ benchmark }) => gone.has(benchmark));
  return successor && [gone.get(successor.benchmark) ?? "", successor.metric];
}

/** Names that start and end alike, such as "fib 15" and "fibonacci 15". */
function changedName(added: Measurement[], removed: Measurement[]): [string, string] | undefined {
  const [fresh, gone] = [added, removed].map((side) => [...new Set(side.map(({ benchmark }) => benchmark))]) as [
    string[],
    string[],
  ];
  if (fresh.length > MOST_RENAMED || gone.length > MOST_RENAMED) return undefined;
  // Rows of a sweep come and go, and are not renamed.
  if ([...added, ...removed].some(({ params }) => params && params.name === undefined)) return undefined;
  const alike = (a: string, b: string) => a.slice(0, 3) === b.slice(0, 3) && a.slice(-2) === b.slice(-2);
  const pairs = gone.flatMap((old) => fresh.map((name): [string, string] => [old, name]));
  return pairs.find(([old, name]) => alike(old, name));
}

export function explainStrays(series: Series[]): string[] {
  if (series.length > MOST_ROWS) return [];
  const subjects = (holds: (one: Series) => boolean) => series.filter(holds).map(({ subject }) => subject);
  const removed = subjects(({ current, subject }) => current.length === 0 && !subject.side);
  const added = removed.length > 0 ? subjects(({ past, subject }) => !past.some(Boolean) && !subject.side) : [];
  if (added.length === 0) return [];

  const metrics = changedMetric(added, removed)?.map((metric) => quoted(metric));
  if (metrics) {
    return [
      `the metric ${metrics[0]} is gone and ${metrics[1]} is new, so they were not compared. If they are the same, add a rename rule.`,
    ];
  }
  const param = changedParam(
    added,
    removed,
    subjects(({ current, past }) => current.length > 0 && past.some(Boolean)),
  );
  if (param === undefined) {
    const names = changedName(added, removed)?.map((name) => quoted(name));
    return names
      ? [`${names[0]} is gone and ${names[1]} is new. If it was renamed, a rename rule compares the two.`]
      : [];
  }
  return [
    `some removed and added rows differ only in ${quoted(param)}, so they were not compared. If it is no part of their identity, pass --note ${param}.`,
  ];
}
