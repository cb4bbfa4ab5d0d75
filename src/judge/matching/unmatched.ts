// Measurements that match nothing on the other side could hide a slowdown, so a warning names the likely cause.

import type { Row } from "../../model/comparison.js";
import { byIdentity } from "../../model/names.js";
import type { Measurement } from "../../model/run.js";
import { listed, quoted, quotedName } from "../../model/text/words.js";
import type { Series } from "../series.js";
import { keyWithout, namesWhere } from "./params.js";

/** Looking for a cause takes many passes over all rows, so larger tables get no explanation. */
const MAX_ROWS = 20_000;
const MAX_RENAMED = 100;

function changedParam(added: Measurement[], removed: Measurement[], matched: Measurement[]): string | undefined {
  const params = new Set(added.slice(0, 100).flatMap((measurement) => Object.keys(measurement.params ?? {})));
  const keysOf = (rows: Measurement[], without: string[]) => {
    const dropped = new Set(without);
    return rows.map((row) => keyWithout(dropped, row));
  };
  const sharedKeys = (without: string[]) => {
    const gone = new Set(keysOf(removed, without));
    return keysOf(added, without).filter((key) => gone.has(key));
  };
  return namesWhere([...params], (some) => sharedKeys(some).length > 0).findLast((param) => {
    if (param === "name" || !sharedKeys([param]).some(Boolean)) return false;
    // If rows would collide without this parameter, it is a real part of their identity.
    return [added, removed].every(
      (side) => new Set(keysOf([...side, ...matched], [param])).size === side.length + matched.length,
    );
  });
}

function changedMetric(added: Measurement[], removed: Measurement[]): [string, string] | undefined {
  const gone = new Map(removed.map(({ benchmark, metric }) => [benchmark, metric]));
  const successor = added.find(({ benchmark }) => gone.has(benchmark));
  return successor && [gone.get(successor.benchmark) ?? "", successor.metric];
}

/** Finds a removed and an added name that start and end alike, such as "fib 15" and "fibonacci 15". */
function changedName(added: Measurement[], removed: Measurement[]): [string, string] | undefined {
  const namesIn = (side: Measurement[]) => [...new Set(side.map(({ benchmark }) => benchmark))];
  const [fresh, gone] = [namesIn(added), namesIn(removed)];
  if (fresh.length > MAX_RENAMED || gone.length > MAX_RENAMED) return undefined;
  // In a parameter sweep, rows are routinely added and removed, so similar names do not suggest a rename.
  if ([...added, ...removed].some(({ params }) => params && params.name === undefined)) return undefined;
  const alike = (a: string, b: string) => a.slice(0, 3) === b.slice(0, 3) && a.slice(-2) === b.slice(-2);
  const pairs = gone.flatMap((old) => fresh.map((name): [string, string] => [old, name]));
  return pairs.find(([old, name]) => alike(old, name));
}

/** Says why a row is removed although the newest baseline run lacks it too. */
export function explainStillExpected(series: Series[], rows: Row[]): string[] {
  const missing = series.filter(({ current, past }) => current.length === 0 && !past.at(-1));
  const removed = missing.length > 0 ? byIdentity(rows.filter(({ verdict }) => verdict === "removed")) : undefined;
  const names = new Set(missing.flatMap(({ subject }) => (removed?.get(subject) ? quotedName(subject.benchmark) : [])));
  if (names.size === 0) return [];
  return [
    `the newest baseline run lacks ${listed([...names])} too, and may have been cut short. If they were deleted on purpose, this warning ends once another commit is recorded.`,
  ];
}

/** `renameNamed` says that another warning has pointed out a rename already. */
export function explainUnmatched(series: Series[], renameNamed: boolean): string[] {
  if (series.length > MAX_ROWS) return [];
  const subjects = (holds: (one: Series) => boolean) => series.filter(holds).map(({ subject }) => subject);
  const removed = subjects(({ current, subject }) => current.length === 0 && !subject.side);
  const added = removed.length > 0 ? subjects(({ past, subject }) => !past.some(Boolean) && !subject.side) : [];
  if (added.length === 0) return [];

  const metrics = changedMetric(added, removed)?.map((metric) => quoted(metric));
  if (metrics && !renameNamed) {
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
    const names = changedName(added, removed)?.map(quotedName);
    return names && !renameNamed
      ? [`${names[0]} is gone and ${names[1]} is new. If it was renamed, a rename rule compares the two.`]
      : [];
  }
  return [
    `some removed and added rows differ only in ${quoted(param)}, so they were not compared. If it does not identify a benchmark, set \`note: ${param}\` in pacegate.yml, or the flag of that name.`,
  ];
}
