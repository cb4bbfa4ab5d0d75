import { PacegateError } from "../model/error.js";
import type { KernelChange } from "../model/ranks.js";
import type { Trace } from "./trace.js";

/** The kernels whose time changed, the largest change first. Times are for a step, so the traces may differ in length. */
export function kernelChanges(baseline: Trace[], current: Trace[]): KernelChange[] {
  const both = [...baseline, ...current];
  if (new Set(both.map(({ device }) => device)).size > 1) {
    throw new PacegateError(
      "some traces hold GPU kernels and some only CPU operators. Profile both jobs with the same activities.",
    );
  }
  if (new Set(both.map(({ steps }) => steps.size > 0)).size > 1) {
    throw new PacegateError("some traces mark their steps and some do not. Profile both jobs with the same schedule.");
  }
  const ranksOf = (traces: Trace[]) => traces.map(({ rank }) => rank).join();
  const sameRanks = current.length > 1 && ranksOf(baseline) === ranksOf(current);
  const mean = (times: number[]) => times.reduce((sum, time) => sum + time, 0) / times.length;

  const changeOf = (name: string): KernelChange => {
    const timeIn = ({ kernels, steps }: Trace) => (kernels.get(name) ?? 0) / (steps.size || 1);
    const [before, after] = [baseline.map(timeIn), current.map(timeIn)];
    const moves = after.map((time, at) => Math.abs(time - (before[at] ?? 0)));
    const rank = sameRanks ? current[moves.indexOf(Math.max(...moves))]?.rank : undefined;
    return { name, baseline: mean(before), current: mean(after), difference: mean(after) - mean(before), rank };
  };
  return [...new Set(both.flatMap(({ kernels }) => [...kernels.keys()]))]
    .map(changeOf)
    .filter(({ difference }) => Math.abs(difference) > 1e-12)
    .sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
}
