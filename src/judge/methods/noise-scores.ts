// Scores how unusual a new value is, given its series' past. Values are logarithms, signed so that larger is worse. The
// constants are empirical, not p-values: docs/reference/noise.md says how they were chosen.

import { withoutCommonFactor } from "../../stats/common-factor.js";
import { type Creep, creepOf } from "../../stats/creep.js";
import { type Forecast, forecast, HALF_LIFE, isExact, recentRms } from "../../stats/forecast.js";
import { median } from "../../stats/quantiles.js";

/** How a score estimates the noise from past forecast errors. There are two scores, usual and strict. */
interface Weighting {
  halfLife: number;
  /** A minimum added to the noise in quadrature, because a quiet series may not have shown its rare spikes yet. */
  floor: number;
  /** The noise is scaled by the suite's size to this power, since more series give more chances of a false alarm. */
  sizeExponent: number;
  /** Multiplies the score of the suite's median, which is one series and so is not scaled by the suite's size. */
  suiteWeight: number;
}

/** The usual score is for a result that a second run can confirm. */
const USUAL: Weighting = { halfLife: HALF_LIFE, floor: 0.01, sizeExponent: 0.2, suiteWeight: 1 };
/** The strict score is for a verdict from one run. Its longer memory means that a value must exceed old spikes too. */
const STRICT: Weighting = { halfLife: 50, floor: 0.02, sizeExponent: 0.3, suiteWeight: 1.5 };
/** The floor is capped at this multiple of the noise, so that an almost constant series is not treated as noisy. */
const FLOOR_CAP = 3;
/** The noise is unscaled at the typical suite size. A suite below the smallest size is treated as having that size. */
const [TYPICAL_SUITE, SMALLEST_SUITE] = [20, 5];
/** With fewer series, the median is just one series or the mean of two, so the suite gets no score. */
const MIN_SUITE = 3;
/** Main may have shifted in its newest run, so changes are measured from this far between the level and that run. */
const NEWEST_WEIGHT = 0.75;
/** A newest run this many times the noise from the level is a step or an outlier, so changes are measured from it. */
const JUMP = 4;
/** The noise is then this much wider, since that one run has noise of its own. */
const JUMP_WIDTH = 1.2;
/** A change shared by correlated series may be a real slowdown of all, so the unadjusted score keeps this weight. */
const RAW_WEIGHT = 0.7;

export interface Score {
  usual: number;
  strict: number;
  /** The usual score of a change for the better. */
  gain: number;
  /** If the newest run jumped, the usual score of how far the value is from the better of it and the level. */
  disputed: number;
}

export interface Noise {
  level: number;
  last: number;
  /** The usual distance of one run from the level. */
  spread: number;
  creep?: Creep;
  /** How far above the level a value must lie to get this usual score. */
  distanceFor(score: number): number;
  /** One score for each new run, or undefined where that run lacks the series. */
  scores: (Score | undefined)[];
}

export interface SuiteNoise extends Noise {
  /** The median change in each new run. */
  moves: number[];
}

type Past = Omit<Forecast, "levels">;

/** Scores new values against one forecast, in units of its noise. */
class Scorer {
  /** A slowdown is measured from `high`, and an improvement from `low`. */
  private readonly high: number;
  private readonly low: number;
  /** The newest run lies far from the level, and no later run has yet shown whether it is a step or an outlier. */
  private readonly jumped: boolean;
  readonly spread: number;
  readonly usual: number;
  readonly strict: number;

  constructor({ level, last, errors }: Past, size: number | "suite") {
    const unit = ({ floor, sizeExponent, suiteWeight }: Weighting, rms: number) =>
      Math.hypot(rms, Math.min(floor, FLOOR_CAP * rms), Number.EPSILON) *
      (size === "suite" ? 1 / suiteWeight : (Math.max(size, SMALLEST_SUITE) / TYPICAL_SUITE) ** sizeExponent);

    this.spread = recentRms(errors, USUAL.halfLife);
    this.jumped = Math.abs(last - level) > JUMP * Math.hypot(this.spread, USUAL.floor);
    const [weight, width] = this.jumped ? [1, JUMP_WIDTH] : [NEWEST_WEIGHT, 1];
    this.high = level + weight * Math.max(0, last - level);
    this.low = level + weight * Math.min(0, last - level);
    this.usual = width * unit(USUAL, this.spread);
    this.strict = width * unit(STRICT, recentRms(errors, STRICT.halfLife));
  }

  score(value: number, worseCap = Number.POSITIVE_INFINITY, betterCap = worseCap): Score {
    const worse = Math.min(value - this.high, worseCap);
    return {
      usual: worse / this.usual,
      strict: worse / this.strict,
      gain: Math.min(this.low - value, betterCap) / this.usual,
      disputed: this.jumped ? (value - this.low) / this.usual : 0,
    };
  }

  /**
   * Scores a value from which the factor shared with correlated series was removed. The change is capped at the raw
   * change, so that an improvement in the other series does not look like a slowdown in this one.
   */
  scoreAdjusted(raw: Scorer, rawValue: number, value: number): Score {
    const [own, whole] = [this.score(value, rawValue - raw.high, raw.low - rawValue), raw.score(rawValue)];
    const best = (key: keyof Score) => Math.max(own[key], RAW_WEIGHT * whole[key]);
    return { usual: best("usual"), strict: best("strict"), gain: best("gain"), disputed: whole.disputed };
  }
}

function pastOf(values: Float64Array, runs: number, accepted: number[]): Forecast {
  const past = values.subarray(0, runs);
  const found = forecast(past, accepted);
  return isExact(past) ? { ...found, level: found.last, errors: found.errors.map((error) => error * 0) } : found;
}

function noiseOf(
  values: Float64Array,
  past: Past,
  size: number | "suite",
  adjusted?: Float64Array,
  accepted?: number[],
): Noise {
  const runs = past.errors.length;
  const raw = new Scorer(past, size);
  const adjustedPast = adjusted && raw.spread > 0 ? forecast(adjusted.subarray(0, runs), accepted) : undefined;
  const own = adjustedPast && new Scorer(adjustedPast, size);
  const scores = Array.from(values.subarray(runs), (value, repeat) => {
    const residual = adjusted?.[runs + repeat] ?? Number.NaN;
    if (Number.isNaN(value)) return undefined;
    return own && !Number.isNaN(residual) ? own.scoreAdjusted(raw, value, residual) : raw.score(value);
  });
  const unit = own ? Math.min(own.usual, raw.usual / RAW_WEIGHT) : raw.usual;
  return { level: past.level, last: past.last, spread: raw.spread, distanceFor: (score) => score * unit, scores };
}

/** Scores the suite as one series: in each run, the median deviation of its members from their levels. */
function suiteOf(members: { values: Float64Array; past: Forecast }[], runs: number): SuiteNoise | undefined {
  const [first] = members;
  if (!first || members.length < MIN_SUITE) return undefined;
  const moves = first.values.map((_, at) => {
    const known: number[] = [];
    for (const { values, past } of members) {
      const move = at < runs ? (past.errors[at] as number) : (values[at] as number) - past.level;
      if (!Number.isNaN(move)) known.push(move);
    }
    // A new run that holds at most half of the series, such as a rerun of the suspects, gives no suite median.
    return at >= runs && known.length * 2 <= members.length ? Number.NaN : median(known);
  });
  const last = median(members.map(({ past }) => past.last - past.level));
  const noise = noiseOf(moves, { level: 0, last, errors: moves.subarray(0, runs) }, "suite");
  return { ...noise, moves: [...moves.subarray(runs)] };
}

/**
 * Each series holds `runs` past values and then the new ones, with NaN for a gap. `relative` marks logarithms, and
 * `accepted` lists the runs at which a slowdown was waived. With `least`, the runner's share is removed only from
 * series whose new values all lie that far above both the level and the newest run.
 */
export function learnNoise(
  series: { values: Float64Array; relative: boolean; accepted: number[] }[],
  runs: number,
  least?: number,
): { each: Noise[]; suite?: SuiteNoise } {
  const members = series.map(({ values, relative, accepted }) => {
    const past = pastOf(values, runs, accepted);
    return { values, relative, accepted, past, errors: past.errors };
  });
  // Constant series are left out: they tell nothing about the runner, and would pin the suite's median at zero.
  const ratios = members.filter(({ relative }) => relative);
  const noisy = ratios.filter(({ errors }) => errors.some(Boolean));
  const wanted = noisy.map(
    ({ values, past }) =>
      least === undefined || !values.subarray(runs).some((value) => value < Math.max(past.level, past.last) + least),
  );
  const residuals = withoutCommonFactor(noisy, wanted);
  const adjusted = new Map(noisy.map((member, at) => [member, residuals[at]]));
  const each = members.map((member) => {
    const noise = noiseOf(member.values, member.past, members.length, adjusted.get(member), member.accepted);
    if (member.relative) noise.creep = creepOf(member.past.levels, noise.spread);
    return noise;
  });
  return { each, suite: suiteOf(noisy.length >= MIN_SUITE ? noisy : ratios, runs) };
}
