// Matches measurements whose names differ by their parameters, where that is unambiguous.

import { groupBy } from "../../model/group.js";
import type { Measurement } from "../../model/run.js";
import { listed, plural, quoted, quotedName } from "../../model/text/words.js";
import type { Series } from "../series.js";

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

export function keyWithout(dropped: Set<string>, { params, metric }: Measurement): string | undefined {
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

/**
 * The names for which a test holds, given that it also holds for every list with such a name in it. A test reads the
 * whole table, so halves are ruled out at once: testing each name would take time quadratic in the columns.
 */
export function namesWhere(names: string[], holds: (some: string[]) => boolean): string[] {
  if (names.length === 0 || !holds(names)) return [];
  if (names.length === 1) return names;
  const half = names.length >> 1;
  return [...namesWhere(names.slice(0, half), holds), ...namesWhere(names.slice(half), holds)];
}

/** `gemm_64` may match `gemm_128`, but `softmax` may not match `relu`. A crashed shape has no kernel, so any fits. */
function sameKernelFamily(a: string | undefined, b: string | undefined): boolean {
  const family = (kernel: string) => /[a-z]+/i.exec(kernel.replace(/^void /, ""))?.[0];
  return a === undefined || b === undefined || family(a) === family(b);
}

const numberIn = (text?: string) => Number.parseFloat(text?.replaceAll(",", "") ?? "");

/** People choose 64, 96 or 5000, and seldom 7 or 538. */
function isChosen(value: number): boolean {
  return (
    value >= 8 && (value % 16 === 0 || value === 8 || (value % 10 === 0 && Number(value.toPrecision(2)) === value))
  );
}

/** Whether the two sides' values look like those of a parameter that somebody changed. */
function looksSet(name: string, sides: Measurement[][]): boolean {
  const values = sides.map((side) => [...groupBy(side, ({ params }) => numberIn(params?.[name])).keys()]);
  const all = values.flat().filter((value) => !Number.isNaN(value));
  const hasSeveralRows = sides.every((side) => side.some(({ benchmark }) => benchmark !== side[0]?.benchmark));
  const isShared = hasSeveralRows && values.every(({ length }) => length === 1);
  return all.every(isChosen) || (isShared && all.every((value) => value > 0 && value <= 16));
}

/** The guessed parts of the names whose values on the two sides look measured. */
function measuredKeys(baseline: Measurement[], current: Measurement[]): string[] {
  const guessed = new Set([...new Set(current.map((one) => one.guessed))].flatMap((names) => names ?? []));
  return [...guessed].filter((name) => !looksSet(name, [baseline, current]));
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

  /** A measured column that was taken for part of the name moves with a slowdown, and would hide it as removed and added. */
  private matchWithoutMeasured(unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
    if (
      !unmatched.some(({ params }) => params) ||
      !this.current.some(({ subject, past }) => subject.guessed && !past[at])
    )
      return unmatched;
    const subjects = this.current.map(({ subject }) => subject);
    const isNeedless = (names: string[]) => [whole, subjects].every((side) => isUniqueWithout(names, side));
    const measured = measuredKeys(whole, subjects);
    const needed = new Set(namesWhere(measured, (names) => !isNeedless(names)));
    const each = measured.filter((name) => !needed.has(name));
    // Two true parameters may change together, so that either one alone seems needless. Without both, rows collide.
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
    const ignored = new Set(loose);
    const dropped = new Set(
      [...before, ...after].filter((name) => before.has(name) !== after.has(name) || ignored.has(name)),
    );
    if (dropped.size === 0) return unmatched;

    const candidates = groupBy(open, ({ subject }) => keyWithout(dropped, subject));
    const kernels = loose.filter((name) => KERNEL_NAME.test(name));
    const taken = new Set<Measurement>();
    for (const [key, [measurement, ...rivals]] of groupBy(unmatched, (m) => keyWithout(dropped, m))) {
      const [series, ...others] = candidates.get(key) ?? [];
      if (!series) continue;
      const differing = [...dropped].filter((name) => measurement.params?.[name] !== series.subject.params?.[name]);
      if (differing.length === 0) continue;
      if (kernels.some((name) => !sameKernelFamily(measurement.params?.[name], series.subject.params?.[name])))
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
