// Measurements whose names match nothing on the other side. They are matched by their parameters where that is
// unambiguous. The rest could hide a slowdown, so a warning names the likely cause.

import type { Row } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { byIdentity } from "../../model/names.js";
import type { Measurement } from "../../model/run.js";
import { listed, plural, quoted, quotedName } from "../../model/words.js";
import type { Series } from "../series.js";
import { measuredKeys } from "./measured-keys.js";

/** Parameters that are part of a name but describe the runner, such as the thread count in Go's `-4` and `-8`. */
const RUNNER_PARAMS = ["procs"];
export const KERNEL_NAME = /^kernel_?name$/;
/** A kernel's name may be ignored only if at least this many other parameters describe the row's shape. */
const MIN_SHAPE_PARAMS = 2;

function paramNames(measurements: Measurement[]): Set<string> {
  const names = new Set<string>();
  for (const { params } of measurements) for (const name in params) names.add(name);
  return names;
}

function keyWithout(dropped: Set<string>, { params, metric }: Measurement): string | undefined {
  if (!params) return undefined;
  const names = Object.keys(params);
  const common = names.filter((name) => !dropped.has(name)).sort();
  // With no parameter left, rows match only if they have just `name`, which a nameless file takes from its path.
  if (common.length === 0 && names.some((name) => name !== "name")) return undefined;
  return JSON.stringify([metric, ...common.flatMap((name) => [name, params[name]])]);
}

/** Whether the rows stay apart without these parameters. If they do not, those are a true part of their identity. */
function isUniqueWithout(names: string[], measurements: Measurement[]): boolean {
  const dropped = new Set(names);
  const keys = measurements.flatMap((measurement) => (measurement.params ? [keyWithout(dropped, measurement)] : []));
  return new Set(keys).size === keys.length;
}

/** `gemm_64` may match `gemm_128`, but `softmax` may not match `relu`. A crashed shape has no kernel, so any fits. */
function sameKernelFamily(a: string | undefined, b: string | undefined): boolean {
  const family = (kernel: string) => /[a-z]+/i.exec(kernel.replace(/^void /, ""))?.[0];
  return a === undefined || b === undefined || family(a) === family(b);
}

export class ParamMatcher {
  private currentNames?: Set<string>;
  private kernelFollowsShape?: boolean;
  private readonly paired = new Set<Series>();
  private readonly ambiguous = new Set<Series>();
  private readonly measured = new Set<string>();
  private readonly differing = new Set<string>();

  constructor(private readonly current: Series[]) {}

  /** Matches one baseline run's unmatched measurements by their parameters, and returns those still unmatched. */
  match(unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
    // Go's `-cpu 1,2` makes the thread count a real parameter, so it is ignored only after matching with it has failed.
    const loosely = this.matchWithout(RUNNER_PARAMS, this.matchWithout([], unmatched, whole, at), whole, at);
    const left = this.matchWithoutMeasured(loosely, whole, at);
    const params = Object.keys(left[0]?.params ?? {});
    const kernel = params.find((param) => KERNEL_NAME.test(param));
    // Kernel names are not ignored if no row has matched at all, since these may be the wrong files.
    if (!kernel || params.length <= MIN_SHAPE_PARAMS || left.length === whole.length) return left;
    this.kernelFollowsShape ??= [whole, this.current.map(({ subject }) => subject)].every((side) =>
      isUniqueWithout([kernel], side),
    );
    return this.kernelFollowsShape ? this.matchWithout([kernel], left, whole, at) : left;
  }

  private matchWithoutMeasured(unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
    if (
      !unmatched.some(({ params }) => params) ||
      !this.current.some(({ subject, past }) => subject.guessed && !past[at])
    )
      return unmatched;
    const subjects = this.current.map(({ subject }) => subject);
    // Two true parameters may change together, so that either one alone seems needless. They are found as a pair.
    const isNeedless = (names: string[]) => [whole, subjects].every((side) => isUniqueWithout(names, side));
    const each = measuredKeys(whole, subjects).filter((name) => isNeedless([name]));
    if (each.length === 0 || !isNeedless(each)) return unmatched;
    const left = this.matchWithout(each, unmatched, whole, at);
    for (const name of left.length < unmatched.length ? each : [])
      if (this.differing.has(name)) this.measured.add(name);
    return left;
  }

  private matchWithout(loose: string[], unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
    const open = unmatched.some(({ params }) => params) ? this.current.filter(({ past }) => !past[at]) : [];
    if (open.length === 0) return unmatched;
    this.currentNames ??= paramNames(this.current.map(({ subject }) => subject));
    const [before, after] = [paramNames(whole), this.currentNames];
    const dropped = new Set(
      [...before, ...after].filter((name) => before.has(name) !== after.has(name) || loose.includes(name)),
    );
    if (dropped.size === 0) return unmatched;

    const candidates = groupBy(open, ({ subject }) => keyWithout(dropped, subject));
    const taken = new Set<Measurement>();
    for (const [key, [measurement, ...rivals]] of groupBy(unmatched, (m) => keyWithout(dropped, m))) {
      const [series, ...others] = candidates.get(key) ?? [];
      if (!series || !measurement) continue;
      const differing = [...dropped].filter((name) => measurement.params?.[name] !== series.subject.params?.[name]);
      if (differing.length === 0) continue;
      if (
        loose.some(
          (name) =>
            KERNEL_NAME.test(name) && !sameKernelFamily(measurement.params?.[name], series.subject.params?.[name]),
        )
      )
        continue;
      for (const name of differing) this.differing.add(name);
      if (rivals.length > 0 || others.length > 0) {
        this.ambiguous.add(series);
        continue;
      }
      series.past[at] = measurement;
      taken.add(measurement);
      this.paired.add(series);
    }
    return unmatched.filter((measurement) => !taken.has(measurement));
  }

  warnings(): string[] {
    const names = listed([...this.differing].map((name) => quoted(name)));
    const unsettled = [...this.ambiguous].filter(({ past }) => !past.some(Boolean));
    const warnings: string[] = [];
    if (this.paired.size > 0) {
      const measured = [...this.measured].join(", ");
      const advice =
        measured &&
        ` ${measured} looks like a measured value rather than a parameter. If it is, set \`note: [${measured}]\` in pacegate.yml; if it is a parameter, list it under \`key\`.`;
      warnings.push(
        `the two sides differ in ${names}; matched ${plural(this.paired.size, "row")} on the other parameters.${advice}`,
      );
    }
    if (unsettled[0]) {
      warnings.push(
        `the two sides differ in ${names}, and on the other parameters several rows match ${quotedName(unsettled[0].subject.benchmark)}, ` +
          "so they are left unmatched. Give both sides the same columns, or add a rename rule.",
      );
    }
    return warnings;
  }
}

/** Looking for a cause takes a pass over all rows for each parameter, so larger tables get no explanation. */
const MAX_ROWS = 20_000;
const MAX_RENAMED = 100;

function changedParam(added: Measurement[], removed: Measurement[], matched: Measurement[]): string | undefined {
  const params = new Set(added.slice(0, 100).flatMap((measurement) => Object.keys(measurement.params ?? {})));
  return [...params].findLast((param) => {
    const keysOf = (rows: Measurement[]) => rows.map((row) => keyWithout(new Set([param]), row));
    const gone = new Set(keysOf(removed));
    gone.delete(undefined);
    if (param === "name" || gone.size === 0 || !keysOf(added).some((key) => gone.has(key))) return false;
    // If rows would collide without this parameter, it is a real part of their identity.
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

/** Finds a removed and an added name that start and end alike, such as "fib 15" and "fibonacci 15". */
function changedName(added: Measurement[], removed: Measurement[]): [string, string] | undefined {
  const [fresh, gone] = [added, removed].map((side) => [...new Set(side.map(({ benchmark }) => benchmark))]) as [
    string[],
    string[],
  ];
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
