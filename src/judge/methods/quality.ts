// Judges the figures that say whether the results are right. A ratio alone means little near zero, so each kind has
// a scale of its own. The same rules hold against one run, a history and a race.

import { worseBy } from "../../model/comparison.js";
import type { Direction, Measurement } from "../../model/run.js";
import { formatNumber, formatValue, formatWorse, plural } from "../../model/text/words.js";
import type { Quality } from "../../model/units.js";
import { median } from "../../stats/quantiles.js";
import type { Settings } from "../rules.js";
import type { PreparedSeries } from "../series.js";
import { exceeds, type Finding, reachedByMajority } from "./finding.js";

/** How bad a change is. The numbers index `VERDICT_AT`. */
type Severity = 0 | 1 | 2;
const VERDICT_AT = ["unchanged", "suspect", "regressed"] as const;

/** A limit is passed when both its ratio (1 is twice) and its absolute rise are. Each list holds the alternatives. */
type Limits = Record<"warn" | "fail", [worse: number, rise: number][]>;

// biome-ignore format: one kind a line
const LIMITS: Record<Quality, Limits> = {
  // The largest difference of rounded numbers doubles when one more bit is lost, which other inputs can cause.
  difference: { warn: [[1, 1e-6]], fail: [[3, 1e-3]] },
  // A share that is large already cannot double.
  share: { warn: [[0.5, 0.001], [0.1, 0.05]], fail: [[1, 0.01], [0.25, 0.1]] },
  count: { warn: [[0.1, 0]], fail: [[0.15, 0]] },
  score: { warn: [[0.02, 0]], fail: [[0.05, 0]] },
};
/** Where the chance variation of a change is known, it must be this many standard errors. */
const STANDARD_ERRORS = { warn: 2, fail: 3 };
/** A count that grows this many times is regressed, though it is too small for its standard error to tell. */
const COUNT_FACTOR = 5;
/** A rate of success that halves is regressed if it also falls by this much. */
const LEAST_LOSS = 0.01;
const RECENT_RUNS = 10;
/** Noise in the past raises the level by at most this factor, or from near zero to `MOST_NOISE`. */
const NOISE_FACTOR = 3;
const MOST_NOISE: Record<Quality, number> = { difference: 1e-3, share: 0.01, count: 3, score: 0 };
/** A race confirms a finding with a second pair, and follows up one that comes and goes for this many. */
const MOST_PAIRS = 5;

interface Scale extends Pick<Measurement, "metric" | "unit"> {
  quality: Quality;
  better: Direction;
  settings: Settings;
  minChange?: number;
  /** The standard error of the difference between two runs. */
  error?: number;
}

/** The value that stands for all: 100 for a percentage, which is often written without its sign. */
function wholeOf({ quality, metric, unit }: Scale, ...values: number[]): number {
  const percentage = unit === "%" || (quality === "share" && /%|pct|percent/.test(metric));
  return percentage || (quality === "share" && values.some((value) => value > 1)) ? 100 : 1;
}

/** A success rate or a similarity is judged by its distance from 100%, so 99% to 98% doubles its shortfall. */
function shortfallOf(value: number, whole: number, { quality, better }: Scale): number {
  if (quality === "score") return value;
  return better === "lower" || quality === "count" ? Math.abs(value) : Math.max(0, whole - value);
}

export function severityOf(before: number, now: number, scale: Scale): Severity {
  const { quality, better, settings, minChange } = scale;
  const whole = wholeOf(scale, before, now);
  const [from, to] = [shortfallOf(before, whole, scale), shortfallOf(now, whole, scale)];
  const rise = Math.abs(to - from);
  const worse = worseBy(from, to, quality === "count" || quality === "score" ? better : "lower");
  if (worse <= 0 || !exceeds(rise, minChange ?? 0)) return 0;
  const fail = settings.fail ?? settings.warn;
  if (fail !== undefined) {
    const written = worseBy(before, now, better);
    return exceeds(written, fail) ? 2 : exceeds(written, settings.warn ?? fail) ? 1 : 0;
  }
  // Differences have no natural size, so `minChange` may also lower theirs, as double precision needs.
  const floor = quality === "difference" ? minChange : undefined;
  const passes = (limit: keyof Limits) => {
    if (quality === "score" && scale.error) return exceeds(rise, STANDARD_ERRORS[limit] * scale.error);
    // Independent failures vary by the square root of their count.
    if (
      quality === "count" &&
      !exceeds(worse, COUNT_FACTOR - 1) &&
      rise <= STANDARD_ERRORS[limit] * Math.sqrt(from + to)
    )
      return false;
    return LIMITS[quality][limit].some(
      ([ratio, least]) => exceeds(worse, ratio) && exceeds(rise, floor ?? least * whole),
    );
  };
  // A low rate of success lacks nearly everything already, so it is also judged by how much of it is left.
  const halved = quality === "share" && better === "higher" && now <= before / 2 && exceeds(rise, LEAST_LOSS * whole);
  if (halved || passes("fail")) return 2;
  // A few questions give so large a standard error that it would excuse losing half the score.
  return passes("warn") || (quality === "score" && worse >= 1 && rise > (scale.error ?? 0)) ? 1 : 0;
}

/** The baseline's level, and how far its noise has gone in more than one recent run. */
function levelsOf(past: number[], scale: Scale, ordered: boolean): { level: number; usual: number } {
  const sign = scale.better === "higher" ? -1 : 1;
  const worstFirst = (values: number[]) => values.toSorted((a, b) => sign * (b - a));
  const recent = ordered ? past.slice(-RECENT_RUNS) : past;
  const middle = median(recent);
  // A fix on main counts once two runs have shown it.
  const [worseOfNewest = middle] = ordered ? worstFirst(recent.slice(-2)) : [];
  const level = sign * worseOfNewest < sign * middle ? worseOfNewest : middle;
  const second = worstFirst(recent)[1] ?? level;
  if (scale.quality === "score" || sign * second <= sign * level) return { level, usual: level };
  const whole = wholeOf(scale, level, second);
  const shortfall = shortfallOf(level, whole, scale);
  const room = Math.max(NOISE_FACTOR * shortfall, MOST_NOISE[scale.quality] * whole) - shortfall;
  return { level, usual: level + sign * Math.min(Math.abs(second - level), room) };
}

function describe(severity: Severity, from: number, now: number, scale: Scale): string {
  const { quality, settings, error, unit, better } = scale;
  const ruled = severity === 2 ? (settings.fail ?? settings.warn) : (settings.warn ?? settings.fail);
  if (ruled !== undefined) return `${severity > 0 ? "past" : "within"} its rule's limit of ${formatWorse(ruled)}`;
  if (quality === "score" && error) {
    // Rounded up, so that a change just past a limit does not seem to be on it.
    const errors = `${formatNumber(Math.ceil((10 * Math.abs(now - from)) / error) / 10)} standard errors`;
    if (severity === 0) return `within ${STANDARD_ERRORS.warn} standard errors of ${formatValue(error, unit)} each`;
    return `worse by ${errors}, where more than ${STANDARD_ERRORS.fail} fail`;
  }
  if (quality === "score") {
    const [[limit = 0] = []] = LIMITS.score[severity === 2 ? "fail" : "warn"];
    return severity > 0
      ? `more than ${formatWorse(limit)} worse than the baseline`
      : `within ${formatWorse(limit)} of the baseline`;
  }
  if (severity === 0) return "too small a change to count in an error metric";
  const what = quality === "difference" ? "the results are less accurate" : "there are more failures";
  const whole = wholeOf(scale, from, now);
  if (quality === "share" && better === "higher" && now <= from / 2)
    return `${what}: at least half the successes are lost`;
  const worse = worseBy(shortfallOf(from, whole, scale), shortfallOf(now, whole, scale), "lower");
  const size = Number.isFinite(worse)
    ? `${formatWorse(worse)} worse than the baseline`
    : better === "lower"
      ? "was zero in the baseline"
      : "the baseline had no failures";
  return `${what}: ${size}${severity === 1 ? ", which is too little to fail" : ""}`;
}

/** With `paired`, the baseline's runs are those of one commit, and more pairs can be asked for. */
export function judgeQuality(series: PreparedSeries, quality: Quality, paired: boolean): Finding {
  const { subject, past, pastValues, values, better, settings, minChange } = series;
  const [before, after] = [past.at(-1)?.standardError, subject.standardError];
  const error = Math.hypot(before ?? after ?? 0, after ?? before ?? 0);
  const scale: Scale = { metric: subject.metric, unit: subject.unit, quality, better, settings, minChange, error };
  const { level, usual } = levelsOf(pastValues, scale, !paired);
  const against = (from: number) => values.map((value) => severityOf(from, value, scale));
  const severities = against(usual);
  const severity = reachedByMajority(severities) as Severity;
  const bad = severities.filter((one) => one === 2).length;
  const now = median(values);
  const newest = paired ? level : (pastValues.at(-1) ?? level);

  let finding: Finding = { verdict: VERDICT_AT[severity], reason: describe(severity, level, now, scale) };
  if (severity === 2 && newest !== level && reachedByMajority(against(newest)) === 0) {
    finding = { verdict: "suspect", reason: `${finding.reason}, but the newest baseline run is as bad` };
  } else if (severity < 2 && bad > 0) {
    const reason = `past its limit in only ${bad} of ${values.length} runs`;
    finding = { verdict: "suspect", reason, doubtful: 2 * bad === values.length, slowRuns: bad };
  } else if (severity === 0) {
    const gain = (from: number) => reachedByMajority(values.map((value) => severityOf(value, from, scale))) === 2;
    if (usual === level && gain(level) && gain(newest))
      finding = { verdict: "improved", reason: "clearly better than the baseline" };
    else if (reachedByMajority(against(level)) > 0)
      finding.reason = `within its usual noise, which reaches ${formatValue(usual, subject.unit)}`;
  }
  if (!paired) return { ...finding, baseline: newest };
  const pairs = values.length;
  if (bad === 0 || pairs >= (severity === 2 ? 2 : MOST_PAIRS)) return { ...finding, method: "paired", doubtful: false };
  const reason = `${finding.reason}, which ${plural(pairs, "pair")} cannot settle`;
  const odds = { slower: Number.MAX_SAFE_INTEGER, faster: 0 };
  return { method: "paired", verdict: "suspect", reason, doubtful: true, undecided: severity === 2, pairs, odds };
}
