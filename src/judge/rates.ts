// A kernel's FLOP/s and bandwidth are its work divided by its time. While the work stays the same, they repeat what
// the time says, and so are counted with it.

import { isSlow, type Row } from "../model/comparison.js";
import { byIdentity, type Identity } from "../model/names.js";
import { limitsOf, type Rules } from "./rules.js";
import { bySubject, figureOf, type Series } from "./series.js";

type Levels = { before: number; now: number };

/** The work may differ by this much, beside rounding, since a harness may average the time and the rate apart. */
const SAME_WORK = 0.02;

export const isRate = ({ better, unit, metric }: Pick<Row, "better" | "unit" | "metric">) =>
  better === "higher" && (unit === "FLOP/s" || unit === "B/s" || /(^|\.)(bw|gbps|bandwidth)$/.test(metric));

/** In a table of several kernels, `ck.flops` belongs to the time `ck`. */
export const timeOf = ({ benchmark, metric }: Identity): Identity => ({
  benchmark,
  metric: metric.includes(".") ? metric.slice(0, metric.lastIndexOf(".")) : "time",
});

/** The place of the last digit that is not zero: 0.01 for 5.26. */
function lastPlace(value: number): number {
  const [digits = "", exponent] = Number(value.toPrecision(12)).toExponential().split("e");
  return 10 ** (Number(exponent) - Math.max(0, digits.length - 2));
}

/** How a figure moved, and how much of that rounding could explain. Both are logarithms. */
function moveBetween(before = 0, after = -1): { shift: number; rounding: number } | undefined {
  if (before <= 0 || after < 0) return undefined;
  if (after === before || after === 0) return { shift: Math.log(after / before), rounding: 0 };
  const half = Math.min(lastPlace(before), lastPlace(after)) / 2;
  return { shift: Math.log(after / before), rounding: half / before + half / after };
}

const moveOf = (series: Series | undefined) => moveBetween(figureOf(series?.past.at(-1)), figureOf(series?.current[0]));

/** Whether a rate's change of level is only that of its time. */
export function isSameWork(...levels: [rate: Levels, time: Levels]): boolean {
  const [rate, time] = levels.map(({ before, now }) => moveBetween(before, now));
  return !!rate && !!time && Math.abs(rate.shift + time.shift) <= SAME_WORK + rate.rounding + time.rounding;
}

/** A rate with a verdict of its own, such as a failure beside a good time, must stay in sight. */
function addsNothing(rate: Row, time: Row): boolean {
  if (rate.jumped) return isSlow(time);
  if (rate.verdict === "ungated" || rate.verdict === "unchanged") return true;
  const milder = rate.verdict === "suspect" && time.verdict === "regressed";
  return (rate.verdict === time.verdict || milder) && !rate.bound && !rate.waived === !time.waived;
}

/**
 * Sets `follows` on each rate that only repeats its time, which changes no verdict. A side rate that fell while its time
 * did not rise to match is marked as `jumped`.
 */
export function foldRates(rows: Row[], series: Series[], rules: Rules, golden: boolean): void {
  const rates = rows.filter(isRate);
  if (rates.length === 0) return;
  const times = byIdentity(rows.filter(({ unit, verdict }) => unit === "s" && verdict !== "ungated"));
  const measured = bySubject(series);
  for (const rate of rates) {
    const [time, own] = [times.get(timeOf(rate)), measured.get(rate)];
    if (!time || !own) continue;
    const [rateMove, timeMove] = [own, measured.get(time)].map(moveOf);
    if (!rateMove || !timeMove) {
      const bothLack = !rateMove && !timeMove && ["added", "removed", "failed"].includes(time.verdict);
      if (bothLack && addsNothing(rate, time)) rate.follows = time.metric;
      continue;
    }
    const [work, rounding] = [rateMove.shift + timeMove.shift, rateMove.rounding + timeMove.rounding];
    if (Math.abs(work) <= SAME_WORK + rounding) {
      if (addsNothing(rate, time)) rate.follows = time.metric;
    } else if (rate.verdict === "ungated" && !rate.jumped && !time.differentWork && !golden) {
      const settings = rules.settingsFor(own.subject, own.past.at(-1));
      const fall = -Math.max(work, rateMove.shift) - rounding;
      if (settings.gate === false || fall <= Math.log1p(limitsOf(settings).fail)) continue;
      rate.jumped = true;
      rate.reason = "a side figure that fell by more than its time explains";
    }
  }
}
