// Odds that paired differences have shifted. They say where to measure next, and are no test: they never decide a verdict of slower.

import { mean, medianDeviation } from "./quantiles.js";

/** With fewer series than this, their spread says too little about the noise. */
export const MIN_FOR_SPREAD = 8;
const USUAL_WIDTHS = [0.01, 0.04, 0.16];
const MIN_WIDTH = 0.005;
/** The shifts that are looked for, as multiples of the smallest. */
const SHIFTS = [1, 2, 4, 8];

/** The widths that one series' noise may have, given one difference from each series of its kind. */
export function noiseWidths(differences: number[]): number[] {
  if (differences.length < MIN_FOR_SPREAD) return USUAL_WIDTHS;
  const width = Math.max(MIN_WIDTH, 1.3 * medianDeviation(differences));
  return [width / 2, width * 1.5, width * 4.5];
}

/** Student's t with three degrees of freedom, less a constant. Its heavy tails keep one outlier from settling anything. */
function logDensity(x: number, width: number): number {
  return -Math.log(width) - 2 * Math.log1p((x / width) ** 2 / 3);
}

/** How much likelier the differences are if they have shifted by `smallest` or a few times that, than if they have not. */
export function oddsOfShift(differences: number[], widths: number[], smallest: number): number {
  const fits = (shift: number) =>
    widths.map((width) => differences.reduce((sum, x) => sum + logDensity(x - shift, width), 0));
  const [shifted, same] = [SHIFTS.flatMap((times) => fits(times * smallest)), fits(0)];
  const best = Math.max(...shifted, ...same);
  const likelihood = (logs: number[]) => mean(logs.map((log) => Math.exp(log - best)));
  return likelihood(shifted) / likelihood(same);
}
