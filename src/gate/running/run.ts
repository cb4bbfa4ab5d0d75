// Running suites: measuring or racing them, and then recording or judging what they measured.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileNameFor } from "../../disk/paths.js";
import { replaceFile } from "../../disk/whole-file.js";
import { foldRepeats } from "../../formats/repeats.js";
import { listRuns } from "../../history/load.js";
import { commitOf } from "../../history/record.js";
import { sloFault, withSloFigures } from "../../judge/slo.js";
import { Checkpoints } from "../../measure/checkpoints.js";
import { commitNamed } from "../../measure/race/worktrees.js";
import type { RunContext } from "../../measure/runner.js";
import type { CaseResult } from "../../measure/suites.js";
import { noticesOf, withNotices } from "../../model/comparison.js";
import { withOwnKeys } from "../../model/environment.js";
import { PacegateError } from "../../model/error.js";
import { type SuiteOnMachine, shortCommit } from "../../model/history.js";
import { IdentityMap } from "../../model/names.js";
import { failureOf, isMeasured, type Pairs, type Run } from "../../model/run.js";
import type { Case } from "../../model/suite.js";
import { jsonDocument } from "../../model/text/output.js";
import { listed, plural } from "../../model/text/words.js";
import { recordSuite } from "../check.js";
import { goldenBaselines, goldenFilesOf, hasRuns, historyBaseline } from "../judging/baselines.js";
import {
  type Baseline,
  combine,
  type Evidence,
  type Judgement,
  judge,
  judgementOf,
  withProfiles,
} from "../judging/judge.js";
import { compareRace, whatBaseLacks } from "../judging/race-verdict.js";
import { trailersSince } from "../judging/trailers.js";
import type { Project } from "../project.js";
import { type CaseOptions, type CasePlan, planCases, validate, withLogs } from "./cases.js";
import { type Measured, type MeasuringOptions, measure, measureFirst, raceOrMeasure } from "./measuring.js";
import { raceCases } from "./paired.js";

export interface RunOptions extends CaseOptions, MeasuringOptions {
  /** Judges the results against their golden files, the history or a race, as each suite's `paired` says. */
  check?: boolean;
  record?: boolean;
  /** Races the work tree against this commit, and judges by that alone. */
  against?: string;
  /** The commit that is being measured. The default is HEAD. */
  commit?: string;
  /** Uses the cases that an earlier run finished, if nothing that they depend on has changed. Races start afresh. */
  resume?: boolean;
}

export interface RunResult {
  /** What all the suites measured, as one run. */
  run: Run;
  /** The same for each suite by itself, as `record` and `check` take them. */
  suites: Run[];
  /** With `check` or `against`, unless the signal ended the run first. */
  judgement?: Judgement;
  /** The judgement's, or else 1 if a case failed. 130 if the signal ended the run. */
  exitCode: number;
  warnings: string[];
}

export const INTERRUPTED = 130;

const runOf = (results: CaseResult[]) => foldRepeats(results.map(({ run }) => run));

function sickGpuWarning({ one, run }: CaseResult): string[] {
  const fault = run.measurements.find(({ gpu }) => gpu?.fault)?.gpu?.fault;
  return fault ? [`${one.name}: ${fault}. Measure it again.`] : [];
}

/** All suites as one run. A benchmark that two of them have gets its suite's name in front. */
function asOneRun(runs: Map<string, Run>): Run {
  const counts = new IdentityMap<number>();
  for (const run of runs.values()) for (const m of run.measurements) counts.set(m, (counts.get(m) ?? 0) + 1);
  return foldRepeats(
    [...runs].map(([suite, run]) => ({
      ...run,
      measurements: run.measurements.map((m) =>
        counts.get(m) === 1 ? m : { ...m, benchmark: `${suite}: ${m.benchmark}`, params: { ...m.params, suite } },
      ),
    })),
  );
}

async function baselinesOf(project: Project, plan: CasePlan, commit?: string): Promise<Map<string, Baseline[]>> {
  const all = new Map<string, Baseline[]>();
  for (const [name, { suite, cases }] of plan.suites) {
    const golden = await goldenBaselines(project, suite, goldenFilesOf(project, suite, cases));
    all.set(name, golden.length > 0 ? golden : [await historyBaseline(project, suite, { commit, running: true })]);
  }
  return all;
}

/** Judges one suite, and measures again for as long as the judgement asks for that. */
async function checkCases(
  project: Project,
  baselines: Baseline[],
  results: CaseResult[],
  context: RunContext,
  evidence: Evidence,
  options: RunOptions,
): Promise<Judgement> {
  const first = judge(project, baselines, evidence);
  const step = first.next.find(({ measure }) => measure !== "base");
  if (!step) return first;
  const wanted = step.benchmarks && new Set(step.benchmarks);
  const inDoubt = ({ run }: CaseResult) => !wanted || run.measurements.some(({ benchmark }) => wanted.has(benchmark));
  const cases = results.filter(inDoubt).map(({ one }) => one);
  const again = { ...context, output: join(context.output, "again") };
  const commit = step.measure === "pairs" ? step.commit : undefined;
  if (!commit) project.report({ type: "repeat", cases: cases.length });
  const more = await (commit ? raceOrMeasure(project, cases, again, commit, options) : measure(project, cases, again));
  if (more.results.length === 0) return first;
  const message = `${listed(cases.map(({ name }) => name))} ran again. A repeat on the same machine is weaker evidence than one on a fresh runner, since whatever disturbed the first run may disturb it too.`;
  const notices = [...noticesOf("run", more.warnings), ...noticesOf("repeat", commit ? [] : [message])];
  const repeats = [...(evidence.repeats ?? []), runOf(more.results)];
  const next = { ...evidence, repeats, pairs: more.pairs, profiled: more.profiled, notices };
  return checkCases(project, baselines, results, context, next, options);
}

/** With no history to fall back on, a base that cannot be measured leaves no verdict. */
async function judgeAgainst(
  project: Project,
  cases: Case[],
  pairs: Pairs,
  evidence: Evidence,
  ref: string,
  shares: number,
): Promise<Judgement> {
  const [failure, commit] = [failureOf(pairs.base), shortCommit(pairs.base.commit ?? "")];
  if (failure && !pairs.base.measurements.some(isMeasured)) {
    throw new PacegateError(
      `${cases[0]?.suiteName} cannot be measured at ${commit}: ${failure}\n` +
        (failureOf(pairs.head)
          ? "The work tree fails too. Check the suite's commands, and try them with `pacegate run`."
          : "If it needs a file that is not committed, give the suite a setup command that builds it."),
    );
  }
  const trailers = await trailersSince(project, pairs.base.commit ?? ref);
  const policy = { ...project.policyFor(evidence.suite), shares, waivers: trailers.own };
  const race = compareRace(project, pairs, policy, cases[0]?.suite);
  const comparison = withNotices(race, [...trailers.notices, ...race.notices, ...whatBaseLacks(pairs.base, race)]);
  const labels = { baseline: `${ref} (${commit})`, current: "the work tree" };
  const judgement = judgementOf(project, comparison, {
    suite: evidence.suite,
    waivable: trailers.enabled,
    baseline: [pairs.base],
    current: [pairs.head],
    labels,
  });
  return withProfiles(judgement, evidence.profiled);
}

async function recordCases(
  project: Project,
  name: string,
  suite: SuiteOnMachine,
  run: Run,
  results: CaseResult[],
  commit?: string,
): Promise<void> {
  if (!run.measurements.some(isMeasured)) return project.warn([`${name} measured nothing, and is not recorded.`]);
  const seconds = Math.max(...results.map((result) => result.seconds));
  const { warnings, summary } = await recordSuite(project, suite, [{ ...run, seconds }], { commit });
  project.warn(warnings);
  project.report({ type: "recorded", summary });
}

/** `record`, `check` and `ci` read these files. */
function saveSuite(
  { output }: RunContext,
  folder: string,
  run: Run,
  { pairs, profiled }: Partial<Measured> = {},
): void {
  for (const [name, saved] of Object.entries({ results: run, "race-base": pairs?.base, "race-head": pairs?.head })) {
    const file = join(output, fileNameFor(folder), `${name}.json`);
    if (saved?.measurements.length || name === "results")
      replaceFile(file, jsonDocument(withOwnKeys({ suite: run.suite, ...saved })));
    else rmSync(file, { force: true });
  }
  const file = join(output, fileNameFor(folder), "race-profiled.json");
  if (profiled?.failure || profiled?.explanations.length)
    replaceFile(file, JSON.stringify({ suite: run.suite, ...profiled }));
  else rmSync(file, { force: true });
}

/** Runs suites, or a command. After the signal, the cases that had finished are returned and nothing is recorded. */
export async function run(project: Project, options: RunOptions = {}): Promise<RunResult> {
  const plan = planCases(project, options);
  await validate(project, plan);
  return withLogs(project, plan, (context) => runSuites(project, plan, context, options));
}

async function runSuites(project: Project, plan: CasePlan, context: RunContext, given: RunOptions): Promise<RunResult> {
  const { git, signal } = project;
  const budget = given.budget ?? project.settings.budget;
  const options = { ...given, budget: typeof budget === "number" ? budget / plan.suites.size : budget };
  const against = options.against === undefined ? undefined : await commitNamed(git, options.against);
  // The store is read before anything runs, so that one that cannot be reached costs no GPU's time.
  if (options.record) await listRuns(await project.store({ writing: true }), [...plan.suites.values()][0]?.suite);
  const baselines = options.check ? await baselinesOf(project, plan, options.commit) : undefined;
  const recordAs = options.record ? await commitOf(git, options.commit) : undefined;
  const inRepository = await git.inRepository();
  const commit = options.commit ?? (inRepository ? await git.resolveCommit("HEAD") : undefined);
  if (options.resume && !inRepository)
    throw new PacegateError(
      "--resume needs a git repository, to tell whether the code has changed. Run this in a checkout.",
    );
  const isSweep = inRepository && (plan.total > 1 || options.resume);
  const checkpoints = isSweep ? new Checkpoints(git, context, plan.cases, Boolean(options.resume)) : undefined;

  const measured = new Map<string, Measured & { run: Run }>();
  for (const [name, { suite, cases, narrowed, shard }] of plan.suites) {
    const found = await (against
      ? raceCases(project, cases, context, against, options)
      : measureFirst(project, cases, context, baselines?.get(name)?.[0], options, checkpoints));
    const run: Run = { ...runOf(found.results), suite: suite.suite, commit, shard };
    // In a run that stopped early, the mark would also excuse the cases that were selected and never measured.
    if (narrowed && found.results.length === cases.length) run.subset = true;
    if (found.results.length > 0) {
      measured.set(name, { ...found, run });
      saveSuite(context, name, run, options.race ? found : undefined);
    }
    if (signal?.aborted || (options.failFast && failureOf(run))) break;
  }
  const warnings = [...measured.values()].flatMap((one) => one.warnings);
  warnings.push(...(checkpoints?.warnings ?? []), ...context.gpus.warnings);
  const results = [...measured.values()].flatMap((one) => one.results);
  // A comparison names a sick GPU itself, and so does recording.
  if (!options.check && !against && !options.record) warnings.push(...results.flatMap(sickGpuWarning));
  const finished = results.length;
  const whole = finished === plan.cases.length && !signal?.aborted;
  if (finished < plan.cases.length) {
    warnings.push(
      `stopped after ${finished} of ${plural(plan.cases.length, "case")}${options.record ? ", so nothing is recorded" : ""}.`,
    );
  }

  const judgements: Judgement[] = [];
  for (const [name, { suite, cases, subset }] of plan.suites) {
    const { run, results = [], pairs, profiled } = measured.get(name) ?? {};
    if (!run) continue;
    const evidence = {
      suite: suite.suite,
      label: "this run",
      runs: [run],
      pairs,
      profiled,
      subset: subset || results.length < cases.length,
    };
    try {
      if (options.record && whole) await recordCases(project, name, suite, run, results, recordAs);
      if (options.against && pairs)
        judgements.push(await judgeAgainst(project, cases, pairs, evidence, options.against, plan.suites.size));
      else if (baselines && !signal?.aborted) {
        // Whether runs kept under a former name are this suite's shows only from what it measured.
        const former = !suite.definition?.golden && (await hasRuns(project, suite.formerly));
        const own = former
          ? [await historyBaseline(project, suite, { commit: options.commit, running: true }, [run])]
          : baselines.get(name);
        judgements.push(await checkCases(project, own ?? [], results, context, evidence, options));
      }
    } catch (error) {
      // The signal has ended a request to the store. What was measured is still returned.
      if (!signal?.aborted || error !== signal.reason) throw error;
      if (options.record) warnings.push(`stopped while the store was in use, so ${name} may not be recorded.`);
    }
  }
  // Only a whole sweep has a best point. A judgement has already said what is wrong with an objective.
  const withSlo = (name: string, own: Run) => {
    const { suite, subset, shard } = plan.suites.get(name) ?? {};
    const { slo } = project.policyFor(suite?.suite);
    const fault = sloFault(own, slo);
    if (fault && judgements.length === 0) warnings.push(fault);
    return whole && !subset && !shard && !fault ? withSloFigures(own, slo) : own;
  };
  const run = {
    ...asOneRun(new Map([...measured].map(([name, one]) => [name, withSlo(name, one.run)]))),
    suite: measured.size === 1 ? [...measured.values()][0]?.run.suite : undefined,
    commit,
    shard: options.shard,
  };
  const judgement = judgements.length > 0 ? combine(judgements) : undefined;
  if (judgement)
    judgement.comparison = withNotices(judgement.comparison, [
      ...noticesOf("run", warnings),
      ...judgement.comparison.notices,
    ]);
  const exitCode = judgement?.exitCode ?? (run.measurements.some(({ failure }) => failure) ? 1 : 0);
  return {
    run,
    suites: [...measured.values()].map((one) => one.run),
    judgement,
    warnings,
    exitCode: signal?.aborted ? INTERRUPTED : exitCode,
  };
}
