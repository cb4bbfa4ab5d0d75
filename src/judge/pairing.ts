// Pairs rows whose names differ only by a parameter that one side lacks, the machine's thread count, or a shape's kernel.

import { groupBy } from "../model/group.js";
import type { Measurement } from "../model/run.js";
import { listed, plural, quoted } from "../model/words.js";
import type { Series } from "./series.js";

/** Go's `-4` and `-8`: part of a name, but it comes from the runner and not from the benchmark. */
const RUNNER_PARAMS = ["procs"];
export const KERNEL_NAME = /^kernel_?name$/;
/** With fewer other parameters, the kernel is what the row is about. */
const LEAST_SHAPE = 2;

function paramNames(measurements: Measurement[]): Set<string> {
  const names = new Set<string>();
  for (const { params } of measurements) for (const name in params) names.add(name);
  return names;
}

export function keyWithout(dropped: Set<string>, { params, metric }: Measurement): string | undefined {
  if (!params) return undefined;
  const names = Object.keys(params);
  const common = names.filter((name) => !dropped.has(name)).sort();
  // With nothing in common, only a file that has no name of its own is the same benchmark.
  if (common.length === 0 && names.some((name) => name !== "name")) return undefined;
  return JSON.stringify([metric, ...common.flatMap((name) => [name, params[name]])]);
}

/** Where each shape has one row, its kernel is only what was chosen for it. */
function isChosen(kernel: string, measurements: Measurement[]): boolean {
  const dropped = new Set([kernel]);
  return new Set(measurements.map((measurement) => keyWithout(dropped, measurement))).size === measurements.length;
}

/** `gemm_64` may stand in for `gemm_128`, but not `softmax` for `relu`. A shape that crashed has no kernel. */
function areKin(a: string | undefined, b: string | undefined): boolean {
  const family = (kernel: string) => /[a-z]+/i.exec(kernel.replace(/^void /, ""))?.[0];
  return a === undefined || b === undefined || family(a) === family(b);
}

export class ParamPairing {
  private currentNames?: Set<string>;
  private kernelIsChosen?: boolean;
  private readonly paired = new Set<Series>();
  private readonly ambiguous = new Set<Series>();
  private readonly differing = new Set<string>();

  constructor(private readonly current: Series[]) {}

  /** Pairs what it can of one baseline run's unmatched measurements, and returns the rest. */
  pair(unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
    // Go's `-cpu 1,2` makes the thread count a real parameter, so it is given up last.
    const left = this.pairWithout(RUNNER_PARAMS, this.pairWithout([], unmatched, whole, at), whole, at);
    const params = Object.keys(left[0]?.params ?? {});
    const kernel = params.find((param) => KERNEL_NAME.test(param));
    // With no row in common, these may be the wrong files.
    if (!kernel || params.length <= LEAST_SHAPE || left.length === whole.length) return left;
    this.kernelIsChosen ??= [whole, this.current.map(({ subject }) => subject)].every((side) => isChosen(kernel, side));
    return this.kernelIsChosen ? this.pairWithout([kernel], left, whole, at) : left;
  }

  private pairWithout(loose: string[], unmatched: Measurement[], whole: Measurement[], at: number): Measurement[] {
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
          (name) => KERNEL_NAME.test(name) && !areKin(measurement.params?.[name], series.subject.params?.[name]),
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
      warnings.push(
        `the two sides differ in ${names}; matched ${plural(this.paired.size, "row")} on the other parameters.`,
      );
    }
    if (unsettled[0]) {
      warnings.push(
        `the two sides differ in ${names}, and without that several rows fit ${quoted(unsettled[0].subject.benchmark)}, ` +
          "so they are left unmatched. Give both sides the same columns, or add a rename rule.",
      );
    }
    return warnings;
  }
}
