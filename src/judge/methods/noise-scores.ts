// How unusual a new value is, by its series' own past. Values are logarithms, signed so that larger is worse.
// The constants are empirical, not p-values: docs/noise.md says how they were chosen.

import { withoutCommonFactor } from "../../stats/common-factor.js";
import { type Forecast, forecast, HALF_LIFE, isExact, recentRms } from "../../stats/forecast.js";
import { median } from "../../stats/quantiles.js";

/** How one of the two scores weighs a past. */
interface Scale {
  halfLife: number;
  /** Added to the noise in quadrature: a quiet series has simply not shown its tail yet. */
  floor: number;
  /** More series give more chances of a false alarm, so the noise grows with this power of their number. */
  sizeExponent: number;
  /** The suite's median is one series, however many it is made of. */
  suiteWeight: number;
}

/** For a result that a second run can confirm. */
const USUAL: Scale = { halfLife: HALF_LIFE, floor: 0.01, sizeExponent: 0.2, suiteWeight: 1 };
/** For one run that must stand alone, which has to beat old spikes too. */
const STRICT: Scale = { halfLife: 50, floor: 0.02, sizeExponent: 0.3, suiteWeight: 1.5 };
/** The floor is at most this many times the noise, so that a series that hardly varies is not taken for a noisy one. */
const FLOOR_CAP = 3;
/** The suite size at which the noise is taken as it is, and the least that counts. */
const [TYPICAL_SUITE, SMALLEST_SUITE] = [20, 5];
/** The median of fewer series is one of them, or a mixture that nobody measured. */
const MIN_SUITE = 3;
/** If the newest run was slow, main may have shifted. The bar moves this far towards it. */
const NEWEST_SHARE = 0.75;
/** What the peers share may be a real slowdown of them all, so the raw change still counts, at a discount. */
const RAW_WEIGHT = 0.7;

export interface Score {
  usual: number;
  strict: number;
  /** The usual score of a change for the better. */
  gain: number;
}

export interface Noise {
  level: number;
  last: number;
  /** The usual distance of one run from the level. */
  spread: number;
  /** How far past the level a value must lie for a usual score of `score`. */
  reach(score: number): number;
  /** For each new run. Undefined where it does not hold the series. */
  scores: (Score | undefined)[];
}

export interface SuiteNoise extends Noise {
  /** The median change in each new run. */
  moves: number[];
}

/** A past, and how far a value lies from it. */
class Scorer {
  readonly bar: number;
  private readonly low: number;
  readonly spread: number;
  readonly usual: number;
  readonly strict: number;

  constructor({ level, last, errors }: Forecast, size: number | "suite") {
    const unit = ({ floor, sizeExponent, suiteWeight }: Scale, rms: number) =>
      Math.hypot(rms, Math.min(floor, FLOOR_CAP * rms), Number.EPSILON) *
      (size === "suite" ? 1 / suiteWeight : (Math.max(size, SMALLEST_SUITE) / TYPICAL_SUITE) ** sizeExponent);

    this.bar = level + NEWEST_SHARE * Math.max(0, last - level);
    this.low = level + NEWEST_SHARE * Math.min(0, last - level);
    this.spread = recentRms(errors, USUAL.halfLife);
    this.usual = unit(USUAL, this.spread);
    this.strict = unit(STRICT, recentRms(errors, STRICT.halfLife));
  }

  score(value: number, mostWorse = Number.POSITIVE_INFINITY, mostBetter = mostWorse): Score {
    const worse = Math.min(value - this.bar, mostWorse);
    return {
      usual: worse / this.usual,
      strict: worse / this.strict,
      gain: Math.min(this.low - value, mostBetter) / this.usual,
    };
  }

  /** Adjusted for its peers, a change counts for no more than it is raw: others' gains are not this one's loss. */
  scoreBeside(raw: Scorer, rawValue: number, value: number): Score {
    const [own, whole] = [this.score(value, rawValue - raw.bar, raw.low - rawValue), raw.score(rawValue)];
    const best = (key: keyof Score) => Math.max(own[key], RAW_WEIGHT * whole[key]);
    return { usual: best("usual"), strict: best("strict"), gain: best("gain") };
  }
}

function pastOf(values: Float64Array, runs: number): Forecast {
  const past = values.subarray(0, runs);
  const found = forecast(past);
  if (!isExact(past)) return found;
  return { level: found.last, last: found.last, errors: found.errors.map((error) => error * 0) };
}

function noiseOf(
  values: Float64Array,
  past: Forecast,
  adjusted: Float64Array | undefined,
  size: number | "suite",
): Noise {
  const runs = past.errors.length;
  const raw = new Scorer(past, size);
  const calm = adjusted && raw.spread > 0 ? forecast(adjusted.subarray(0, runs)) : undefined;
  const own = calm && new Scorer(calm, size);
  const scores = Array.from(values.subarray(runs), (value, repeat) => {
    const residual = adjusted?.[runs + repeat] ?? Number.NaN;
    if (Number.isNaN(value)) return undefined;
    return own && !Number.isNaN(residual) ? own.scoreBeside(raw, value, residual) : raw.score(value);
  });
  const unit = own ? Math.min(own.usual, raw.usual / RAW_WEIGHT) : raw.usual;
  return { level: past.level, last: past.last, spread: raw.spread, reach: (score) => score * unit, scores };
}

/** The median, in each run, of how far the series lay from their levels. */
function suiteOf(members: { values: Float64Array; past: Forecast }[], runs: number): SuiteNoise | undefined {
  const [first] = members;
  if (!first || members.length < MIN_SUITE) return undefined;
  const moves = first.values.map((_, at) => {
    const known: number[] = [];
    for (const { values, past } of members) {
      const move = at < runs ? (past.errors[at] as number) : (values[at] as number) - past.level;
      if (!Number.isNaN(move)) known.push(move);
    }
    // A second run of a few suspects says nothing of the suite.
    return at >= runs && known.length * 2 <= members.length ? Number.NaN : median(known);
  });
  const last = median(members.map(({ past }) => past.last - past.level));
  const noise = noiseOf(moves, { level: 0, last, errors: moves.subarray(0, runs) }, undefined, "suite");
  return { ...noise, moves: [...moves.subarray(runs)] };
}

/** Each series holds `runs` past values and then the new ones, with NaN for a gap. Those that are logarithms are `relative`. */
export function learnNoise(
  series: { values: Float64Array; relative: boolean }[],
  runs: number,
): { each: Noise[]; suite?: SuiteNoise } {
  const members = series.map(({ values, relative }) => {
    const past = pastOf(values, runs);
    return { values, relative, past, errors: past.errors };
  });
  // What never varies says nothing of the runner, and would make the suite's median stand still.
  const ratios = members.filter(({ relative }) => relative);
  const noisy = ratios.filter(({ errors }) => errors.some(Boolean));
  const residuals = withoutCommonFactor(noisy);
  const adjusted = new Map(noisy.map((member, at) => [member, residuals[at]]));
  const each = members.map((member) => noiseOf(member.values, member.past, adjusted.get(member), members.length));
  return { each, suite: suiteOf(noisy.length >= MIN_SUITE ? noisy : ratios, runs) };
}
