// Finds slow drift in a series of logarithms: segments that a ramp between two levels fits better than steps do.

import { mean } from "./quantiles.js";

/** The smallest drift that counts. Runners vary by a few percent with no change to the code. */
export const MIN_DRIFT = 0.05;
/** A change over fewer runs is treated as one or two steps. */
const SHORTEST_RAMP = 10;
/** The smallest rise of a ramp, in standard errors. */
const MIN_EVIDENCE = 7;
/** How much better than one step a ramp must fit, and the penalty for each further step, in twice the log likelihood. */
const MARGIN = 10;
const STEP_COST = 12;
/** Autocorrelation scales up `MARGIN` and `STEP_COST`, but only this far, since real steps cause it too. */
const MAX_INFLATION = 2;
/** Limits on the search: the most change points in one ramp, and the grid points for each end on the first pass. */
const MAX_STAIRS = 40;
const GRID = 12;

/** `start` is the index of the last value at the old level, and `end` of the first at the new. */
interface Ramp {
  start: number;
  end: number;
  before: number;
  after: number;
}

interface Fit extends Ramp {
  /** The sum of squared residuals. */
  error: number;
}

/** Avoids a sort, which would take longer than all the fitting. */
function medianOfFive(a = 0, b = a, c = a, d = a, e = a): number {
  const low = Math.max(Math.min(a, b), Math.min(c, d));
  const high = Math.min(Math.max(a, b), Math.max(c, d));
  return Math.max(Math.min(low, high), Math.min(Math.max(low, high), e));
}

/** Clips each value to within three mean deviations of the running median of five. Steps and ramps are left intact. */
function withoutSpikes(values: readonly number[]): number[] {
  const centres = values.map((_, at) => {
    const start = Math.max(0, Math.min(at - 2, values.length - 5));
    return medianOfFive(values[start], values[start + 1], values[start + 2], values[start + 3], values[start + 4]);
  });
  const most = 3 * mean(values.map((value, at) => Math.abs(value - (centres[at] ?? 0))));
  return centres.map((centre, at) => Math.max(centre - most, Math.min(centre + most, values[at] ?? 0)));
}

/** Returns a function that sums any range of the values in constant time. */
function prefixSums(values: number[]): (from: number, to: number) => number {
  const sums = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) sums[at + 1] = (sums[at] ?? 0) + (values[at] ?? 0);
  return (from, to) => (sums[to] ?? 0) - (sums[from] ?? 0);
}

/** Least-squares fits of a level, a step or a ramp to the values in the range [from, to). */
class Fitter {
  private readonly sum;
  private readonly squares;
  private readonly moments;

  constructor(readonly values: number[]) {
    this.sum = prefixSums(values);
    this.squares = prefixSums(values.map((value) => value * value));
    this.moments = prefixSums(values.map((value, at) => value * at));
  }

  levelError(from: number, to: number): number {
    return this.squares(from, to) - this.sum(from, to) ** 2 / (to - from);
  }

  rises(from: number, at: number, to: number): boolean {
    return this.sum(at, to) / (to - at) > this.sum(from, at) / (at - from);
  }

  stepError(from: number, to: number): number {
    let least = Infinity;
    for (let at = from + 1; at < to; at++) least = Math.min(least, this.levelError(from, at) + this.levelError(at, to));
    return least;
  }

  /** Regresses the values on x, which is 0 up to `start` and 1 from `end`. */
  ramp(from: number, to: number, start: number, end: number): Fit {
    const count = to - from;
    const width = end - start;
    const x = (width - 1) / 2 + to - end;
    const xx = ((width - 1) * (2 * width - 1)) / (6 * width) + to - end - (x * x) / count;
    const y = this.sum(from, to);
    const xy = (this.moments(start, end) - start * this.sum(start, end)) / width + this.sum(end, to) - (x * y) / count;
    const before = (y - (x * xy) / xx) / count;
    return { start, end, before, after: before + xy / xx, error: this.levelError(from, to) - (xy * xy) / xx };
  }

  /** Searches a coarse grid, then ever finer ones around the best. */
  bestRamp(from: number, to: number): Fit {
    let best = this.ramp(from, to, from, to - 1);
    let reach = to - from;
    for (let stride = Math.ceil(reach / GRID); reach > 1; reach = stride, stride = Math.ceil(stride / 3)) {
      const [lastStart, firstEnd, lastEnd] = [best.start + reach, best.end - reach, Math.min(to - 1, best.end + reach)];
      for (let start = Math.max(from, best.start - reach); start <= lastStart; start += stride) {
        for (let end = lastEnd; end > start && end >= firstEnd; end -= stride) {
          const fit = this.ramp(from, to, start, end);
          if (fit.error < best.error) best = fit;
        }
      }
    }
    return best;
  }
}

/** How many of these residuals are worth one independent value, from their lag-one autocorrelation. */
function varianceInflation(residuals: number[]): number {
  let [lagged, squares] = [0, 0];
  residuals.forEach((residual, at) => {
    lagged += residual * (residuals[at - 1] ?? 0);
    squares += residual * residual;
  });
  const correlation = lagged > 0 ? lagged / squares : 0;
  return (1 + correlation) / (1 - correlation);
}

function residualsOf(values: number[], from: number, to: number, { start, end, before, after }: Ramp): number[] {
  const share = (at: number) => Math.max(0, Math.min(1, (at - start) / (end - start)));
  return values.slice(from, to).map((value, at) => value - before - (after - before) * share(from + at));
}

/** Fits one ramp across the levels between `bounds`. Returns it with its gain if it fits better than their steps. */
function rampOver(fitter: Fitter, bounds: number[]): (Ramp & { gain: number; stairs: number[] }) | undefined {
  const [from = 0, to = 0, stairs] = [bounds[0], bounds.at(-1), bounds.slice(1, -1)];
  if (to - from <= SHORTEST_RAMP) return undefined;
  if (new Set(stairs.map((at, index) => fitter.rises(bounds[index] ?? 0, at, bounds[index + 2] ?? 0))).size > 1)
    return undefined;
  const ramp = fitter.bestRamp(from, to);
  const { error } = ramp;
  const slack = (ramp.end - ramp.start) / 2;
  if (stairs.some((at) => at < ramp.start - slack || at > ramp.end + slack)) return undefined;
  if (ramp.end - ramp.start < SHORTEST_RAMP) return undefined;
  if (Math.abs(ramp.after - ramp.before) < Math.log1p(MIN_DRIFT)) return undefined;
  const rival =
    stairs.length > 1
      ? bounds.slice(1).reduce((sum, bound, index) => sum + fitter.levelError(bounds[index] ?? 0, bound), 0)
      : fitter.stepError(from, to);
  // Errors are floored, because rounding leaves a perfect fit slightly above or below zero.
  const lead = (other: number) => (to - from) * Math.log(Math.max(other, 1e-9) / Math.max(error, 1e-9));
  const inflation = varianceInflation(residualsOf(fitter.values, from, to, ramp));
  // Each further step can fit some of the autocorrelated noise, so such noise raises the penalty for a step.
  const gain = lead(rival) + STEP_COST * Math.min(inflation, MAX_INFLATION) * Math.max(0, stairs.length - 1);
  const explained = (to - from) * (fitter.levelError(from, to) / Math.max(error, 1e-9) - 1);
  if (gain < MARGIN * Math.min(inflation, MAX_INFLATION)) return undefined;
  if (explained / inflation < MIN_EVIDENCE ** 2) return undefined;
  return { ...ramp, gain, stairs };
}

/** Returns the ramps in a series, and the change points that are not part of a ramp. */
export function driftsIn(values: readonly number[], points: number[]): { ramps: Ramp[]; steps: number[] } {
  const [origin = 0] = values;
  const fitter = new Fitter(withoutSpikes(values.map((value) => value - origin)));
  const bounds = [0, ...points, values.length];
  const found = bounds.flatMap((_, first) =>
    bounds
      .slice(first + 1, first + 2 + MAX_STAIRS)
      .flatMap((_, more) => rampOver(fitter, bounds.slice(first, first + more + 2)) ?? []),
  );
  const kept: typeof found = [];
  for (const ramp of found.sort((a, b) => b.gain - a.gain)) {
    if (kept.every(({ start, end }) => ramp.end <= start || ramp.start >= end)) kept.push(ramp);
  }
  return {
    ramps: kept
      .sort((a, b) => a.start - b.start)
      .map(({ start, end, before, after }) => ({ start, end, before: before + origin, after: after + origin })),
    steps: points.filter((at) => !kept.some(({ stairs }) => stairs.includes(at))),
  };
}
