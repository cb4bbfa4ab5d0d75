// The second step of `ci`: hands an event's results to the gate, suite by suite.

import { checkSuite, type SuiteJudgement } from "../gate/check.js";
import { hasRuns } from "../gate/judging/baselines.js";
import { untouchedSuites } from "../gate/paths.js";
import type { Project } from "../gate/project.js";
import { noticesOf } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import type { Run } from "../model/run.js";
import { missingShards } from "../model/shard.js";
import { listed, quoted } from "../model/text/words.js";
import { expectedSuites, type Job, jobsOf, type Plan } from "./jobs.js";
import { type Gathered, pairsOf, profiledOf, runsOf } from "./results.js";
import { type Attempt, earlierRuns, redBefore, remembered, withEarlierPairs } from "./state/attempts.js";
import { openTrustedStore } from "./store.js";
import { goldenVersions, mergeBaseOf, type Target } from "./target.js";

export interface JudgeOptions {
  /** The results. Without any, those that the run's jobs uploaded are judged. */
  files: string[];
  plan?: Plan;
  /** The suites that the check waits for, in place of the config's. */
  expect?: string[];
  /** A golden file to judge against, in place of the history. */
  golden?: string;
  /** The workflow runs the jobs of the output `again`, so a doubtful verdict waits for them. */
  secondRun?: boolean;
  /** The folder for reports and uploads. */
  output: string;
}

export interface SuiteVerdict {
  suite: string;
  judgement?: SuiteJudgement;
  /** Why there is no judgement. */
  error?: string;
  /** It passes with no judgement, since the change touches none of its `paths`. */
  untouched?: boolean;
  /** The jobs that would measure what the judgement asks for. */
  again: Job[];
  /** The workflow runs those jobs, and the verdict waits for them. */
  pending?: boolean;
  attempts?: Attempt[];
}

/** What the state calls a suite. Jobs that are told their machine may judge one suite on several. */
export function stateKey({ settings }: Project, suite: string): string {
  return settings.machine === undefined ? suite : `${suite} on ${settings.machine}`;
}

async function isRecorded(project: Project, target: Target, suite: string, output: string): Promise<boolean> {
  return openTrustedStore(project, target, output).then(
    () => hasRuns(project, [project.suite(suite)]),
    () => false,
  );
}

/** The suites that this step answers for. A fork's results cannot add to those that the default branch declares. */
async function suitesDue(
  project: Project,
  target: Target,
  { shards }: Gathered,
  { files, plan, expect, output }: JudgeOptions,
): Promise<string[]> {
  if (plan) return plan.suites;
  const { config, defaultSuite } = project;
  const arrived = [...new Set(shards.map(({ suite }) => suite))];
  const declared = expect ?? (config.suites && Object.keys(config.suites));
  const isKnown = (suite: string, among: string[]) => among.includes(suite) || project.suite(suite).definition;
  if (files.length > 0) {
    // Refusing here keeps a misspelt suite out of the check run, and out of the store.
    for (const unknown of declared ? arrived.filter((suite) => !isKnown(suite, declared)) : []) {
      if (!expect && (unknown === config.suite || (await isRecorded(project, target, unknown, output)))) continue;
      throw new PacegateError(
        `the results are for the suite ${quoted(unknown)}, but the suites are ${listed(declared ?? [], 20)}. Check --suite.`,
      );
    }
    return arrived.length > 0 ? arrived : [defaultSuite];
  }
  const expected = declared ? expectedSuites(project, target.labels, expect) : [defaultSuite];
  const allowed = arrived.filter((suite) => target.kind !== "fork" || isKnown(suite, expected));
  // A run that a label started measures only its own suites, and the others have reported before.
  const reported = new Map(Object.entries(target.state?.suites ?? {}));
  const owed = expected.filter((suite) => (reported.get(suite)?.outcome ?? "pending") === "pending");
  const due = [...new Set([...allowed, ...owed])];
  return due.length > 0 || target.kind === "fork" ? due : [defaultSuite];
}

async function judgeSuite(
  project: Project,
  target: Target,
  name: string,
  gathered: Gathered,
  options: JudgeOptions,
): Promise<SuiteVerdict> {
  if (gathered.error) throw new PacegateError(gathered.error);
  const [shards, repeats] = [runsOf(gathered, name, "first"), runsOf(gathered, name, "again")];
  const lost = target.jobsFailed
    ? "a job failed or was cancelled"
    : gathered.incomplete
      ? "its results cannot be read"
      : undefined;
  if (!lost && shards.length === 0) {
    throw new PacegateError(
      gathered.warnings[0] ?? "no results arrived. Check that the benchmark ran, and that they were uploaded.",
    );
  }
  const suite = project.suite(name);
  const mergeBase = await mergeBaseOf(target, shards[0]?.commit);
  if ((options.golden ?? suite.definition?.golden) === undefined)
    await openTrustedStore(project, target, options.output);
  const attempts = new Map(Object.entries(target.state?.attempts ?? {})).get(stateKey(project, name)) ?? [];
  const pairs = pairsOf(gathered, name);
  let measured: Run[] = [];
  const judgement = await checkSuite(
    project,
    suite,
    {
      shards,
      repeats,
      base: runsOf(gathered, name, "base"),
      pairs: pairs && withEarlierPairs(pairs, attempts),
      profiled: profiledOf(gathered, name),
      earlier(runs) {
        measured = runs;
        return earlierRuns(runs, attempts);
      },
      redBefore: redBefore(attempts),
      lost,
      names: options.files.length > 0 ? options.files : [name],
      label: shortCommit(target.head),
      notices: noticesOf("input", gathered.warnings),
    },
    {
      golden: options.golden,
      fetchGolden: (path) => goldenVersions(target, path, mergeBase),
      mergeBase,
      messages: target.messages,
      expected: options.expect,
      target: target.base,
      pull: target.kind !== "main" && target.kind !== "branch",
    },
  );
  const { comparison, next } = judgement;
  // A further run or a race can give the verdict that the history cannot.
  if (comparison.noVerdict && next.length === 0 && comparison.noVerdictCause !== "undecided")
    throw new PacegateError(comparison.noVerdict);
  const secondRunLost = target.againFailed && (repeats.length === 0 || missingShards(repeats).length > 0);
  if (secondRunLost && (comparison.rerun || next.length > 0) && comparison.outcome !== "fail") {
    throw new PacegateError("a row needs a second run, which did not report. Run the failed jobs again.");
  }
  const plan = { ...options.plan, suites: [name] };
  const ref = target.kind === "comment" ? target.head : target.commit;
  const again = next.flatMap((step) =>
    step.measure === "base"
      ? jobsOf(project, plan, "base", step.commit)
      : jobsOf(project, plan, "again", ref, step.measure === "pairs" ? step.commit : undefined),
  );
  const jobs = target.override ? [] : again;
  const pending = Boolean(options.secondRun) && jobs.length > 0;
  return {
    suite: name,
    ...(comparison.noVerdict && !pending ? { error: comparison.noVerdict } : { judgement }),
    again: jobs,
    pending,
    attempts: remembered(measured, pairs, attempts, comparison, !pending),
  };
}

export async function judgeSuites(
  project: Project,
  given: Target,
  gathered: Gathered,
  options: JudgeOptions,
): Promise<SuiteVerdict[]> {
  const due = await suitesDue(project, given, gathered, options);
  const absent = due.filter((suite) => runsOf(gathered, suite, "first").length === 0);
  // A fork's own plan cannot be trusted, so the suites that its change leaves untouched are worked out again.
  const untouched =
    given.kind === "fork" && absent.length > 0
      ? await untouchedSuites(project, absent, { from: await mergeBaseOf(given), head: given.head })
      : (options.plan?.untouched ?? []);
  // A fork's run that ended well and measured nothing was started by a label that no suite waits for.
  const idle = given.kind === "fork" && !given.jobsFailed && gathered.shards.length + gathered.warnings.length === 0;
  const suites = idle ? [] : due.filter((suite) => !untouched.includes(suite));
  // A fork's run also ends in failure if only its verdict was red. A failed job leaves a suite or shard missing, or a failed case.
  const showsFailure = (runs: Run[]) =>
    runs.length === 0 ||
    missingShards(runs).length > 0 ||
    runs.some(({ measurements }) => measurements.some(({ failure }) => failure));
  const target =
    given.payload.workflow_run?.conclusion === "failure"
      ? { ...given, jobsFailed: suites.some((suite) => showsFailure(runsOf(gathered, suite, "first"))) }
      : given;
  const verdicts: SuiteVerdict[] = [];
  for (const suite of suites) {
    // One suite's trouble must not keep the others from being reported, or main from being recorded.
    const withoutVerdict = (error: unknown): SuiteVerdict => {
      if (error instanceof PacegateError) return { suite, error: error.message, again: [] };
      throw error;
    };
    verdicts.push(await judgeSuite(project, target, suite, gathered, options).catch(withoutVerdict));
  }
  return [...verdicts, ...untouched.map((suite) => ({ suite, untouched: true, again: [] }))];
}
