// Slow creep in a series of logarithms: stretches that a ramp between two levels explains better than steps do.

import { mean } from "./quantiles.js";

/** Runners wander by a few percent of their own accord. */
export const MIN_DRIFT = 0.05;
/** Anything quicker is a step or two. */
const SHORTEST_RAMP = 10;
/** The least rise, in standard errors. */
const MIN_EVIDENCE = 7;
/** In twice the log likelihood: by how much a ramp must beat one step, and what each further step costs. */
const MARGIN = 10;
const STEP_COST = 12;
/** True stairs also leave a ramp's residuals correlated, so that raises those two only so far. */
const MAX_INFLATION = 2;
/** These two bound the search. */
const MAX_STAIRS = 40;
const GRID = 12;

/** `start` is the last value at the old level, and `end` the first at the new. */
export interface Ramp {
  start: number;
  end: number;
  before: number;
  after: number;
}

interface Fit extends Ramp {
  /** The sum of squared residuals. */
  error: number;
}

/** Without a sort, which would take longer than all the fitting. */
function medianOfFive(a = 0, b = a, c = a, d = a, e = a): number {
  const low = Math.max(Math.min(a, b), Math.min(c, d));
  const high = Math.min(Math.max(a, b), Math.max(c, d));
  return Math.max(Math.min(low, high), Math.min(Math.max(low, high), e));
}

/** Holds each value to within a few usual distances of the median of five, which keeps steps and ramps as they are. */
function withoutSpikes(values: readonly number[]): number[] {
  const centres = values.map((_, at) => {
    const start = Math.max(0, Math.min(at - 2, values.length - 5));
    return medianOfFive(values[start], values[start + 1], values[start + 2], values[start + 3], values[start + 4]);
  });
  const most = 3 * mean(values.map((value, at) => Math.abs(value - (centres[at] ?? 0))));
  return centres.map((centre, at) => Math.max(centre - most, Math.min(centre + most, values[at] ?? 0)));
}

/** The sum of any stretch, in constant time. */
function summing(values: number[]): (from: number, to: number) => number {
  const sums = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) sums[at + 1] = (sums[at] ?? 0) + (values[at] ?? 0);
  return (from, to) => (sums[to] ?? 0) - (sums[from] ?? 0);
}

/** Least squares on the values from `from` up to `to`. */
class Fitter {
  private readonly sum;
  private readonly squares;
  private readonly moments;

  constructor(readonly values: number[]) {
    this.sum = summing(values);
    this.squares = summing(values.map((value) => value * value));
    this.moments = summing(values.map((value, at) => value * at));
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

/** How many values tell as much as one independent value would, from their lag-one autocorrelation. */
function redundancy(residuals: number[]): number {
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

/** The ramp over the levels between some bounds, if it explains them better than their steps do, and by how much. */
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
  // Rounding leaves a perfect fit a little either side of zero.
  const lead = (other: number) => (to - from) * Math.log(Math.max(other, 1e-9) / Math.max(error, 1e-9));
  const inflation = redundancy(residualsOf(fitter.values, from, to, ramp));
  // Noise that wanders lets every further step fit some of it.
  const gain = lead(rival) + STEP_COST * Math.min(inflation, MAX_INFLATION) * Math.max(0, stairs.length - 1);
  const explained = (to - from) * (fitter.levelError(from, to) / Math.max(error, 1e-9) - 1);
  if (gain < MARGIN * Math.min(inflation, MAX_INFLATION)) return undefined;
  if (explained / inflation < MIN_EVIDENCE ** 2) return undefined;
  return { ...ramp, gain, stairs };
}

/** The ramps in a series, and those of its change points that are no part of one. */
export function driftsIn(values: readonly number[], points: number[]): { ramps: Ramp[]; steps: number[] } {
  const fitter = new Fitter(withoutSpikes(values.map((value) => value - (values[0] ?? 0))));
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
  const origin = values[0] ?? 0;
  return {
    ramps: kept
      .sort((a, b) => a.start - b.start)
      .map(({ start, end, before, after }) => ({ start, end, before: before + origin, after: after + origin })),
    steps: points.filter((at) => !kept.some(({ stairs }) => stairs.includes(at))),
  };
}
