// A side figure cannot fail the gate. One that is several times worse gets a warning, and an ungated loss a notice.

import { isSlow, type Notice, type Row, worseBy } from "../model/comparison.js";
import { groupBy } from "../model/group.js";
import { formatWorse } from "../model/text/words.js";
import { exceeds } from "./methods/finding.js";
import type { Rules } from "./rules.js";
import { bySubject, type PreparedSeries, prepareSeries, type Series } from "./series.js";

/** How many times worse a figure must be than its baseline, and than the worst of its recent runs. */
const JUMP = { baseline: 3, recent: 1.5, runs: 20 };
/** Spreads, extremes, the harness's bookkeeping and a process's share of the CPU vary this much in ordinary runs. */
const NOISY =
  /(^|[^a-z])(std\w*|sd|dev|var(iance)?|cv|mad|iqr|spread|noise|jitter|moe|rme|min(imum)?|max(imum)?|p100|p99\.?9\d*|outliers?|iterations|iters|rounds)($|[^a-z])|^(user|sys(tem)?)([._ ]time)?$/i;
/** A count must change by at least this much. */
const LEAST_COUNT = 10;
/** A figure that moved within this factor of a gated one, as a rate does with its time, says nothing new. */
const ECHO = 1.1;

/** How many times worse a value is, or if that is not known, how many times larger or smaller. */
function timesWorse(before: number, after: number, better: Row["better"]): number {
  return better === "unknown" ? Math.max(before / after, after / before) : 1 + worseBy(before, after, better);
}

const sizeOf = ({ baseline, current }: Row) => timesWorse(baseline ?? 1, current ?? 1, "unknown");

function isCandidate({ baseline, current, better, metric }: Row): boolean {
  if (baseline === null || current === null || baseline <= 0 || current < 0) return false;
  return !exceeds(JUMP.baseline, timesWorse(baseline, current, better)) && !NOISY.test(metric);
}

/** Whether every run is far from all of the recent past. */
function standsOut({ values, pastValues, minChange, otherWork }: PreparedSeries, row: Row): boolean {
  // A `minChange` of zero marks a figure that may well be zero, so that its ratios mean nothing.
  if (otherWork || minChange === 0) return false;
  const isCount = row.unit !== "s" && [...values, ...pastValues].every(Number.isInteger);
  const least = minChange ?? (isCount ? LEAST_COUNT - 1 : 0);
  const far = (value: number) => (before: number) =>
    Math.abs(value - before) > least && timesWorse(before, value, row.better) > JUMP.recent;
  return values.every((value) => pastValues.slice(-JUMP.runs).every(far(value)));
}

/** Whether the benchmark's gated rows account for the move, or show that it is too small to matter. */
function isExplained(row: Row, gated: Row[]): boolean {
  const size = sizeOf(row);
  if (gated.some((one) => one.differentWork || timesWorse(sizeOf(one), size, "unknown") < ECHO)) return true;
  // Calls per second come from the mean time, which can move much further than the gated median does.
  if (row.unit === "ops/s" && gated.some((one) => one.unit === "s" && isSlow(one))) return true;
  const times = gated.flatMap(({ unit, baseline }) => (unit === "s" && baseline ? baseline : []));
  const moved = Math.abs((row.current ?? 0) - (row.baseline ?? 0));
  return row.unit === "s" && times.length > 0 && times.every((time) => moved < time / 10);
}

/** Marks those of the side figures' rows that jumped. */
export function markJumps(sideFigures: Row[], gated: Row[], series: Series[], rules: Rules): void {
  const candidates = sideFigures.filter(isCandidate);
  if (candidates.length === 0) return;
  const [seriesOf, gatedOf] = [bySubject(series), groupBy(gated, ({ benchmark }) => benchmark)];
  for (const row of candidates) {
    const own = seriesOf.get(row);
    if (!own || !standsOut(prepareSeries(own, rules.settingsFor(own.subject)), row)) continue;
    if (isExplained(row, gatedOf.get(row.benchmark) ?? [])) continue;
    const how = row.better === "unknown" ? "larger or smaller" : "worse";
    row.reason = `a side figure that is at least ${formatWorse(JUMP.baseline - 1)} ${how}; a rule with \`gate: true\` gates it, and \`gate: false\` silences it`;
    row.jumped = true;
  }
}

export const isLoss = ({ quality, metric }: Pick<Row, "quality" | "metric">) => quality && metric === "loss";

/** Says that a loss is there and does not count, since a run that learns nothing would pass unnoticed. */
export function uncomparedNotices(series: Series[], rules: Rules): Notice[] {
  const loss = series.some(({ subject, past }) => {
    if (!isLoss(subject) || past.length === 0) return false;
    // A golden file may not hold the loss at all.
    const before = past.at(-1);
    if (!(before ?? subject).side) return false;
    const { gate, ignore } = rules.settingsFor(subject, before);
    return gate === undefined && !ignore;
  });
  const message =
    "the loss is not compared, so only speed is judged. To compare it, add the rule `{ metric: loss, gate: true }` to pacegate.yml; `gate: false` drops this notice.";
  return loss ? [{ kind: "not-compared", message }] : [];
}
