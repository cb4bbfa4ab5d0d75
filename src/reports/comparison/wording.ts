// The sentences that every report of a comparison shares.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import {
  type Comparison,
  countedRows,
  countStandings,
  type Pattern,
  type Row,
  STANDINGS,
  standingOf,
  worseOf,
} from "../../model/comparison.js";
import { groupBy, keep } from "../../model/group.js";
import { shortCommit } from "../../model/history.js";
import {
  capitalised,
  formatChange,
  formatValue,
  formatWorse,
  grouped,
  LEAST_SHOWN_CHANGE,
  listed,
  plural,
  quotedName,
} from "../../model/text/words.js";
import type { Waived } from "../../model/waiver.js";
import type { Escape } from "../escape.js";
import type { ComparisonReport } from "../report.js";
import { withoutUnreached } from "./logs.js";

const MAX_WAIVERS = 10;

/** Whether a maintainer's command accepts all that fails the gate. It never covers a benchmark that did not run. */
export function isWaivedByCommand({ outcome, rows }: Comparison, pull: ComparisonReport["pull"]): boolean {
  return pull?.waivedBy !== undefined && outcome === "fail" && !rows.some(({ verdict }) => verdict === "failed");
}

/** What a report's title calls the outcome. */
export function outcomeShown(
  comparison: Comparison,
  pull?: ComparisonReport["pull"],
): Comparison["outcome"] | "waived" {
  return isWaivedByCommand(comparison, pull) ? "waived" : comparison.outcome;
}

/** A sentence for each waiver that covers something. `quote` and `text` escape a name and the author's words. */
export function waiversOf({ rows, overall }: Comparison, quote = quotedName, text: Escape = String): string[] {
  const isWaived = ({ waived }: Pick<Row, "waived">) => waived;
  const covered = [...rows.filter(isWaived), ...[{ ...overall, benchmark: undefined }].filter(isWaived)];
  const groups = [...groupBy(covered, ({ waived }) => JSON.stringify(waived)).values()];
  const sentences = groups.slice(0, MAX_WAIVERS).map((own) => {
    const { commit, by, size, reason } = own[0].waived as Waived;
    const names = new Set(
      own.map(({ benchmark }) => (benchmark === undefined ? "the suite as a whole" : quote(benchmark))),
    );
    const who = `${by ? ` by ${text(by)}` : ""} in ${text(shortCommit(commit))}`;
    return `Waived${who}, for ${listed([...names], 3)} up to ${formatWorse(size)}: ${text(reason)}`;
  });
  const more = groups.length - sentences.length;
  return more > 0 ? [...sentences, `And ${plural(more, "more waiver")}.`] : sentences;
}

/** For example "11 regressed, 2 suspect, 51 unchanged". */
export function countsOf(comparison: Pick<Comparison, "rows">): string {
  const rows = withoutUnreached(comparison.rows);
  const counts = countStandings(rows);
  return STANDINGS.filter((verdict) => counts[verdict] > 0)
    .map((verdict) => `${grouped(counts[verdict])} ${verdict}`)
    .join(", ");
}

/** The text after the outcome. A missing baseline is stated first, so that the counts are not mistaken for a result. */
export function headlineOf(comparison: Comparison): string {
  // Side figures can outnumber the benchmarks many times over, so they get a sentence of their own.
  const judged = keep(comparison.rows, (row) => standingOf(row) !== "ungated" && !row.follows);
  const counts = countsOf({ rows: judged.length > 0 ? judged : countedRows(comparison.rows) });
  if (comparison.base?.absent && !comparison.rows.every(({ verdict }) => verdict === "failed"))
    return `no baseline, so nothing was compared; ${counts}`;
  const verdict = standingOf(comparison.overall);
  const onlySuite =
    ["regressed", "suspect", "waived"].includes(verdict) && !comparison.rows.some((row) => standingOf(row) === verdict);
  const suite = onlySuite ? `the suite as a whole ${verdict === "regressed" ? "" : "is "}${verdict}; ` : "";
  return suite + counts;
}

/** Sentences on the rows that the headline does not count. `format` writes a metric's name, and `hint` ends the last. */
export function uncountedOf({ rows }: Comparison, format: Escape = String, hint = ""): string[] {
  const metricsOf = (some: Row[]) => listed([...new Set(some.map(({ metric }) => metric))].map(format));
  const uncounted = rows.filter((row) => row.follows || standingOf(row) === "ungated");
  const rates = uncounted.filter(({ follows }) => follows);
  const ungated = uncounted.filter(({ follows }) => !follows);
  const times = rates.length > 1 ? "they repeat" : "it repeats";
  return [
    rates.length > 0
      ? `Counted with the time that ${times}: ${plural(rates.length, "row")} of ${metricsOf(rates)}.`
      : [],
    ungated.length > 0 ? `Ungated: ${plural(ungated.length, "row")} of ${metricsOf(ungated)}${hint}.` : [],
  ].flat();
}

/**
 * The mean change. If that is no slowdown but a row fails, it also names the worst such row, with the report's `quote`.
 * A figure that fell to zero or rose from it has no ratio and is not in the mean, so it comes first.
 */
export function overallOf({ overall: { worse }, rows, failOn }: Comparison, quote = quotedName): string | undefined {
  if (worse === null) return undefined;
  const failing = countedRows(
    rows.filter(
      ({ verdict, waived }) =>
        (verdict === "regressed" && !waived) ||
        verdict === "failed" ||
        (verdict === "removed" && failOn.includes(verdict)),
    ),
  );
  const others =
    failing.length > 1 ? `, and ${plural(failing.length - 1, "other row fails", "other rows fail")} too` : "";
  const slower = worse >= LEAST_SHOWN_CHANGE ? `${formatWorse(worse)} worse overall` : undefined;
  const regressed = failing.filter(({ verdict }) => verdict === "regressed");
  const zero =
    regressed.find(({ current, better }) => current === 0 && better === "higher") ??
    regressed.find(({ baseline, better }) => baseline === 0 && better === "lower");
  if (zero) {
    const how = zero.current === 0 ? "fell to" : "rose from";
    return `${quote(zero.metric)} of ${quote(zero.benchmark)} ${how} zero${slower ? `; the rest is ${slower}` : others}`;
  }
  if (slower) return slower;
  const mean = worse > -LEAST_SHOWN_CHANGE ? "no change overall" : `${formatWorse(-worse)} better overall`;
  const worst =
    failing.find(({ verdict }) => verdict === "failed") ??
    failing.reduce((a, b) => (distanceOf(b) > distanceOf(a) ? b : a), failing[0] as Row);
  if (!worst) return mean;
  return `${mean}, but ${quote(worst.benchmark)} ${worst.verdict === "removed" ? "was " : ""}${worst.verdict}${others}`;
}

/** What the rows that moved share. `code` writes a condition, which is the user's text. */
export function patternOf(
  { conditions, regressed, others, suspect }: Pattern,
  code: Escape = String,
  moved = "regressed",
): string {
  const rest =
    others.matching === 0
      ? `none of the other ${grouped(others.total)} does`
      : `only ${grouped(others.matching)} of the other ${grouped(others.total)} ${others.matching === 1 ? "does" : "do"}`;
  const shared = conditions.map(({ param, operator, value }) => code(`${param}${operator}${value}`)).join(" and ");
  return `Of the ${suspect ? "suspects" : moved}, ${grouped(regressed.matching)} of ${grouped(regressed.total)} have ${shared}; ${rest}.`;
}

/** A sentence for each fact in which the two machines differ. */
export function environmentOf({ environment = [] }: Comparison, code: Escape = String): string[] {
  return environment.map(
    ({ name, baseline, current }) => `The ${code(name)} was ${code(baseline ?? "")} and is ${code(current ?? "")}.`,
  );
}

/** Why there is no baseline, or why the suite as a whole has its verdict, if that needs saying. */
export function explanationOf({ base, overall: { verdict, reason } }: Comparison): string[] {
  if (base?.absent) return [capitalised(base.absent)];
  return reason && verdict !== "unchanged" ? [`As a whole, ${reason}.`] : [];
}

/** Says how many warm-up steps a training log's figures omit. Rows with a golden limit state their own rule. */
export function warmupOf({ baseline, current, pull }: ComparisonReport): string[] {
  if (baseline.at(-1)?.measurements.some(({ limit }) => limit)) return [];
  const dropped = new Set<number>();
  for (const { side, steps, warmup } of current[0]?.measurements ?? [])
    if (!side && steps && warmup) dropped.add(warmup);
  if (dropped.size === 0) return [];
  const most = plural(Math.max(...dropped), "warm-up step");
  return [
    `Each value is a median over the steps, with ${dropped.size > 1 ? "up to " : ""}${most} dropped; ${pull ? "`warmup` in pacegate.yml" : "--warmup"} sets how many.`,
  ];
}

/** Whether the row is unchanged only thanks to learned noise or a second run, though it moved far or was slow once. */
export function isExcusedChange(row: Row): boolean {
  return row.verdict === "unchanged" && row.method === "learned" && (row.cleared || distanceOf(row) > NOTABLE_SLOWDOWN);
}

export function valueCell(value: number | null, unit: string): string {
  return value === null ? "-" : formatValue(value, unit);
}

export function changeCell({ change }: Row): string {
  return change === null ? "-" : formatChange(change);
}

export function intervalCell({ interval }: Row): string {
  return interval ? `${formatChange(interval[0])} to ${formatChange(interval[1])}` : "";
}

/** For sorting: how far a row moved, for better or worse. */
export function distanceOf(row: Row): number {
  return Math.min(Math.abs(worseOf(row)), Number.MAX_VALUE);
}

/** The warnings, without the one that says why a history has no baseline, since a report opens with that. */
export function otherWarnings({ notices, base }: Comparison): string[] {
  return notices.filter(({ kind }) => !(kind === "no-baseline" && base?.absent)).map(({ message }) => message);
}
