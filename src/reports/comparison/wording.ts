// The sentences that every report of a comparison shares.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import { type Comparison, countVerdicts, type Pattern, type Row, VERDICTS, worseBy } from "../../model/comparison.js";
import {
  capitalised,
  formatChange,
  formatValue,
  formatWorse,
  grouped,
  listed,
  plural,
  quoted,
} from "../../model/words.js";
import type { ComparisonReport } from "../report.js";

const MAX_NAMED = 5;

/** For example "11 regressed, 2 suspect, 51 unchanged". */
export function countsOf({ rows }: Pick<Comparison, "rows">): string {
  const counts = countVerdicts(rows);
  return VERDICTS.filter((verdict) => counts[verdict] > 0)
    .map((verdict) => `${grouped(counts[verdict])} ${verdict}`)
    .join(", ");
}

/** The text after the outcome. A missing baseline is stated first, so that the counts are not mistaken for a result. */
export function headlineOf(comparison: Comparison): string {
  if (comparison.base?.absent) return `no baseline, so nothing was compared; ${countsOf(comparison)}`;
  const { verdict } = comparison.overall;
  const onlySuite =
    (verdict === "regressed" || verdict === "suspect") && !comparison.rows.some((row) => row.verdict === verdict);
  const suite = onlySuite ? `the suite as a whole ${verdict === "suspect" ? "is " : ""}${verdict}; ` : "";
  return suite + countsOf(comparison);
}

/** The mean change. One that sounds harmless names the worst row that is not, with the report's own `quote`. */
export function overallOf(
  { overall: { worse }, rows, failOn }: Comparison,
  quote = (name: string) => quoted(name),
): string | undefined {
  if (worse === null) return undefined;
  if (worse >= 0.0005) return `${formatWorse(worse)} worse overall`;
  const mean = worse > -0.0005 ? "no change overall" : `${formatWorse(-worse)} better overall`;
  const failing = rows.filter(
    ({ verdict }) =>
      verdict === "regressed" || verdict === "failed" || (verdict === "removed" && failOn.includes(verdict)),
  );
  const worst =
    failing.find(({ verdict }) => verdict === "failed") ??
    failing.reduce((a, b) => (distanceOf(b) > distanceOf(a) ? b : a), failing[0] as Row);
  if (!worst) return mean;
  const others =
    failing.length > 1 ? `, and ${plural(failing.length - 1, "other row fails", "other rows fail")} too` : "";
  return `${mean}, but ${quote(worst.benchmark)} ${worst.verdict === "removed" ? "was " : ""}${worst.verdict}${others}`;
}

/** The pattern's sentence in three parts, so that each report can escape the conditions, which are the user's text. */
export function patternOf({ conditions, regressed, others, suspect }: Pattern): [string, string[], string] {
  const rest =
    others.matching === 0
      ? `none of the other ${grouped(others.total)} does`
      : `only ${grouped(others.matching)} of the other ${grouped(others.total)} ${others.matching === 1 ? "does" : "do"}`;
  return [
    `Of the ${suspect ? "suspects" : "regressed"}, ${grouped(regressed.matching)} of ${grouped(regressed.total)} have`,
    conditions.map(({ param, operator, value }) => `${param}${operator}${value}`),
    `; ${rest}.`,
  ];
}

/** Why there is no baseline, or why the suite as a whole has its verdict, if that needs saying. */
export function explanationOf({ base, overall: { verdict, reason } }: Comparison): string | undefined {
  if (base?.absent) return capitalised(base.absent);
  return reason && verdict !== "unchanged" ? `As a whole, ${reason}.` : undefined;
}

/** Says how many benchmarks are too noisy to show a notable slowdown, so that a pass is not trusted too far. */
function tooNoisyNote({ rows }: Comparison): string | undefined {
  const learned = rows.filter(({ detectable }) => detectable !== undefined);
  const noisy = learned.filter(({ detectable = 0 }) => detectable > NOTABLE_SLOWDOWN).length;
  if (noisy === 0) return undefined;
  const limit = formatWorse(NOTABLE_SLOWDOWN);
  return `${grouped(noisy)} of ${plural(learned.length, new Set(learned.map(({ metric }) => metric)).size > 1 ? "row" : "benchmark")} ${noisy === 1 ? "is" : "are"} too noisy to show a ${limit} change; \`pacegate calibrate\` names them.`;
}

/** What a race cost and how small a slowdown it could have seen, so that a pass is not trusted too far. */
function raceNote({ race, outcome }: Comparison): string | undefined {
  if (!race) return undefined;
  const cost = `took up to ${plural(race.pairs, "pair")} a benchmark, and cost ${race.cost.toFixed(1)} plain runs.`;
  if (outcome === "fail") return `The race ${cost}`;
  const seen = race.detectable
    ? `could have seen a slowdown of about ${formatWorse(Number(race.detectable.toPrecision(1)))} in one benchmark`
    : "had too few pairs to learn its noise, and could have seen only a large slowdown";
  return `The race ${seen}. It ${cost}`;
}

/** Says how many warm-up steps a training log's figures omit. Rows with a golden limit state their own rule. */
export function warmupOf({ baseline, current }: ComparisonReport): string | undefined {
  if (baseline.at(-1)?.measurements.some(({ limit }) => limit)) return undefined;
  const dropped = new Set<number>();
  for (const { side, steps, warmup } of current[0]?.measurements ?? [])
    if (!side && steps && warmup) dropped.add(warmup);
  if (dropped.size === 0) return undefined;
  const most = plural(Math.max(...dropped), "warm-up step");
  return `Each figure is a median over the steps, with ${dropped.size > 1 ? "up to " : ""}${most} dropped; --warmup sets how many.`;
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
export function distanceOf({ baseline, current, better }: Row): number {
  return baseline === null || current === null
    ? 0
    : Math.min(Math.abs(worseBy(baseline, current, better)), Number.MAX_VALUE);
}

/** Advises whether to fix the branch or to update the golden file, and how. */
function goldenAdvice({ comparison: { rows, failOn, patch } }: ComparisonReport): string[] {
  const counts = countVerdicts(rows);
  const how = patch
    ? `run \`git apply ${patch}\` from the repository's root`
    : "run `pacegate accept` with the same files and flags";
  const stale = (["improved", "added", "removed"] as const).filter((verdict) => counts[verdict] > 0);
  if (counts.regressed > 0) {
    const kept = counts.removed > 0 ? " That also deletes the removed rows, unless you pass --partial." : "";
    return [`Fix the slowdown in the branch. If it is meant, update the golden file: ${how}.${kept}`];
  }
  // A failed run loses rows and its other figures are unreliable, so updating the golden file is not suggested.
  if (counts.failed > 0 || stale.length === 0) return [];
  const must = stale.some((verdict) => failOn.includes(verdict));
  const update = `${must ? "update" : "you may update"} the golden file for the ${listed(stale)} rows: ${how}.`;
  if (counts.removed === 0) return [`Nothing got slower; ${update}`];
  return [
    `If the removed rows should have been measured, fix the branch; if they were not run, pass --partial. Otherwise ${update}`,
  ];
}

/** What to do next. */
export function adviceOf(report: ComparisonReport): string[] {
  const { rows, failOn, rerun, outcome, base, learning, overall, runAgain } = report.comparison;
  const counts = countVerdicts(rows);
  const advice: string[] = [];
  if (counts.failed > 0) advice.push("Read the benchmark's own output to see what went wrong with the failed rows.");
  if (report.baseline.at(-1)?.golden) return [...advice, ...goldenAdvice(report)];
  const regressed = counts.regressed > 0 || overall.verdict === "regressed";
  if (regressed && failOn.includes("regressed")) {
    const accept = base
      ? "merge it: the baseline follows the base branch"
      : `${report.comparison.race ? "" : "update the baseline, or "}give those rows a rule in pacegate.yml`;
    advice.push(`Fix the slowdown. If it is meant, ${accept}.`);
  } else if (regressed) advice.push("The gate is set not to fail on regressed rows; --fail-on regressed turns it on.");
  if (rerun && outcome !== "fail") {
    const names = runAgain?.map((name) => `\`${name.replaceAll("`", "'")}\``);
    const what =
      names && names.length <= MAX_NAMED
        ? listed(names, MAX_NAMED)
        : names
          ? `the ${plural(names.length, "suspect benchmark")}`
          : "the suite";
    advice.push(
      rows.some(({ method }) => method === "paired")
        ? `To settle this, run more pairs of ${what}, with a larger --budget or on a quieter machine.`
        : `To settle this, run ${what} again, on a fresh runner if you can, and add --rerun FILE.`,
    );
  }
  if (outcome === "fail" && regressed && overall.verdict !== "ungated" && report.current.length === 1) {
    advice.push(
      "If you blame the runner, run the suite again on another and add --rerun FILE: both must then be slow.",
    );
  }
  advice.push(...[raceNote(report.comparison) ?? [], tooNoisyNote(report.comparison) ?? []].flat());
  if (learning) {
    advice.push(
      `Still learning the noise of ${plural(learning, "row")}: until a row has 10 runs, it fails only at 2x. --fail sets another limit.`,
    );
  }
  if (counts.removed > 0 && counts.failed === 0) {
    const strict = failOn.includes("removed") ? "" : `: --fail-on ${[...failOn, "removed"].join(",")} fails on that`;
    advice.push(
      `If the removed rows were left out on purpose, pass --partial${base ? ", or --shard for one shard" : ""}. If not, look for a lost shard or a run that died${strict}.`,
    );
  }
  return advice;
}

/** The warnings, without the one that says why a history has no baseline, since a report opens with that. */
export function otherWarnings({ notices, base }: Comparison): string[] {
  return notices.filter(({ kind }) => !(kind === "no-baseline" && base?.absent)).map(({ message }) => message);
}
