// What to do next. A pull request's author can change commits and pacegate.yml, but not the command line.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import { type Comparison, countVerdicts, standingOf } from "../../model/comparison.js";
import { formatWorse, grouped, listed, plural } from "../../model/text/words.js";
import type { ComparisonReport } from "../report.js";
import { hasLog } from "./logs.js";
import { trailersFor } from "./snippets.js";
import { isWaivedByCommand } from "./wording.js";

const MAX_NAMED = 5;

/** Says how many benchmarks are too noisy to show a notable slowdown, so that a pass is not trusted too far. */
function tooNoisyNote({ rows }: Comparison): string[] {
  const learned = rows.filter(({ detectable }) => detectable !== undefined);
  const noisy = learned.filter(({ detectable = 0 }) => detectable > NOTABLE_SLOWDOWN).length;
  if (noisy === 0) return [];
  const limit = formatWorse(NOTABLE_SLOWDOWN);
  const all = plural(learned.length, new Set(learned.map(({ metric }) => metric)).size > 1 ? "row" : "benchmark");
  return [
    `${grouped(noisy)} of ${all} ${noisy === 1 ? "is" : "are"} too noisy to show a ${limit} change; \`pacegate calibrate\` names them.`,
  ];
}

/** What a race cost and how small a slowdown it could have seen, so that a pass is not trusted too far. */
function raceNote({ race, outcome }: Comparison): string[] {
  if (!race) return [];
  const cost = `took up to ${plural(race.pairs, "pair")} per benchmark, and cost ${race.cost.toFixed(1)} plain runs.`;
  if (outcome === "fail") return [`The race ${cost}`];
  const seen = race.detectable
    ? `could have seen a slowdown of about ${formatWorse(Number(race.detectable.toPrecision(1)))} in one benchmark`
    : "had too few pairs to learn its noise, and could have seen only a large slowdown";
  return [`The race ${seen}. It ${cost}`];
}

/** What the regressed rows show. */
function faultIn(rows: Comparison["rows"]): string {
  const red = rows.filter(({ verdict }) => verdict === "regressed");
  if (!red.some(({ quality }) => quality)) return "the slowdown";
  return red.every(({ quality }) => quality) ? "the wrong results" : "the wrong results and the slowdown";
}

/** Advises whether to fix the branch or to update the golden file, and how. */
function goldenAdvice({ comparison: { rows, failOn, patch }, pull }: ComparisonReport): string[] {
  const counts = countVerdicts(rows);
  const how = patch
    ? `run \`git apply ${patch}\` from the repository's root`
    : `run \`pacegate accept\` with ${pull ? "that file and the new results" : "the same files and flags"}`;
  const partial = pull ? "set `partial: true`" : "pass --partial";
  const stale = (["improved", "added", "removed"] as const).filter((verdict) => counts[verdict] > 0);
  if (counts.regressed > 0) {
    const kept = counts.removed > 0 ? ` That also deletes the removed rows, unless you ${partial}.` : "";
    return [`Fix ${faultIn(rows)} in the branch. If it is intended, update the golden file: ${how}.${kept}`];
  }
  // A failed run loses rows and its other figures are unreliable, so updating the golden file is not suggested.
  if (counts.failed > 0 || stale.length === 0) return [];
  const must = stale.some((verdict) => failOn.includes(verdict));
  const update = `${must ? "update" : "you may update"} the golden file for the ${listed(stale)} rows: ${how}.`;
  if (counts.removed === 0) return [`Nothing got slower; ${update}`];
  return [
    `If the removed rows should have been measured, fix the branch; if they were not run, ${partial}. Otherwise ${update}`,
  ];
}

function slowdownAdvice(report: ComparisonReport): string[] {
  const { comparison, pull } = report;
  const { rows, failOn, base, race } = comparison;
  if (!failOn.includes("regressed")) {
    const setting = pull ? "`failOn` in pacegate.yml" : "--fail-on regressed";
    return [`The gate is set not to fail on regressed rows; ${setting} turns it on.`];
  }
  // On a pull request, the snippets give the text to paste.
  if (pull) return [];
  const rule = "give those rows a rule in pacegate.yml";
  const trailers = trailersFor(report).map((trailer) => `\`${trailer}\``);
  // A waiver of a slowdown does not cover wrong results.
  const accept =
    trailers.length > 0 && !rows.some(({ quality, verdict }) => quality && verdict === "regressed")
      ? `say so in a commit's message: ${trailers.join(" and, on a line of its own, ")}`
      : `${base || race ? "" : "update the baseline, or "}${rule}`;
  return [`Fix ${faultIn(rows)}. If it is intended, ${accept}.`];
}

function doubtAdvice({ comparison: { rows, runAgain }, pull }: ComparisonReport): string {
  const names = runAgain?.map((name) => `\`${name.replaceAll("`", "'")}\``);
  let what = "the suite";
  if (names)
    what = names.length <= MAX_NAMED ? listed(names, MAX_NAMED) : `the ${plural(names.length, "suspect benchmark")}`;
  if (pull) return `To settle ${what}, run the job again.`;
  return rows.some(({ method }) => method === "paired")
    ? `To settle this, run more pairs of ${what}, with a larger --budget or on a quieter machine.`
    : `To settle this, run ${what} again, on a fresh runner if you can, and add --rerun FILE.`;
}

function removedAdvice({ comparison: { failOn, base }, pull }: ComparisonReport): string {
  const otherwise = "look for a missing shard or a run that crashed";
  if (pull) return `If the removed rows were not deleted or renamed on purpose, ${otherwise}.`;
  const strict = failOn.includes("removed") ? "" : `: --fail-on ${[...failOn, "removed"].join(",")} fails on that`;
  return `If the removed rows were left out on purpose, pass --partial${base ? ", or --shard for one shard" : ""}. If not, ${otherwise}${strict}.`;
}

/** Sentences, with commands in backticks. */
export function adviceOf(report: ComparisonReport): string[] {
  const { comparison, pull } = report;
  const { rows, rerun, outcome, learning, overall } = comparison;
  const counts = countVerdicts(rows);
  const accepted = isWaivedByCommand(comparison, pull);
  const advice: string[] = [];
  if (counts.failed > 0 && rows.some((row) => row.verdict === "failed" && !hasLog(row)))
    advice.push("Read the benchmark's own output to see what went wrong with the failed rows.");
  if (report.baseline.at(-1)?.golden) return [...advice, ...goldenAdvice(report)];
  const isRegressed = (one: Parameters<typeof standingOf>[0]) => standingOf(one) === "regressed";
  const regressed = !accepted && (isRegressed(overall) || rows.some(isRegressed));
  if (regressed) advice.push(...slowdownAdvice(report));
  if (rerun && outcome !== "fail") advice.push(doubtAdvice(report));
  if (outcome === "fail" && regressed && overall.verdict !== "ungated" && report.current.length === 1) {
    const again = pull ? "run the job again" : "run the suite again on another runner and add --rerun FILE";
    advice.push(`If you suspect the runner, ${again}. The gate then fails only if both runs are slow.`);
  }
  advice.push(...raceNote(comparison), ...tooNoisyNote(comparison));
  if (learning) {
    const setting = pull ? "`fail` in pacegate.yml" : "--fail";
    advice.push(
      `Still learning the noise of ${plural(learning, "row")}: until a row has 10 runs, it fails only at 2x. ${setting} sets another limit.`,
    );
  }
  if (counts.removed > 0 && counts.failed === 0) advice.push(removedAdvice(report));
  return advice;
}
