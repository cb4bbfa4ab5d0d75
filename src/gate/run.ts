// Running suites: measuring them, and then recording or judging what they measured.

import { join } from "node:path";
import { fileNameFor } from "../disk/names.js";
import { replaceFile } from "../disk/whole-file.js";
import { foldRepeats } from "../formats/repeats.js";
import { listRuns } from "../history/load.js";
import { commitOf } from "../history/record.js";
import { failureOf, type RunContext } from "../measure/runner.js";
import { type CaseResult, runCases } from "../measure/suites.js";
import { noticesOf, withNotices } from "../model/comparison.js";
import { groupBy } from "../model/group.js";
import { IdentityMap } from "../model/names.js";
import { jsonDocument } from "../model/output.js";
import { isMeasured, type Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { listed, plural } from "../model/words.js";
import { goldenBaseline, goldenFilesOf, historyBaseline } from "./baselines.js";
import { type CaseOptions, type CasePlan, planCases, startRun, validate } from "./cases.js";
import { recordSuite } from "./check.js";
import { type Baseline, combine, type Evidence, type Judgement, judge } from "./judge.js";
import { runAgainst } from "./paired.js";
import type { Project } from "./project.js";

export interface RunOptions extends CaseOptions {
  /** Judges the results against their golden files or the history. */
  check?: boolean;
  record?: boolean;
  /** Measures HEAD and this commit in turn, and judges one against the other. */
  against?: string;
  /** How many seconds paired runs may measure for. */
  budget?: number;
  /** The commit that is being measured. The default is HEAD. */
  commit?: string;
  failFast?: boolean;
}

export interface RunResult {
  /** What all the suites measured. */
  run: Run;
  /** With `check` or `against`, unless the signal ended the run first. */
  judgement?: Judgement;
  /** The judgement's, or else 1 if a case failed. 130 if the signal ended the run. */
  exitCode: number;
  warnings: string[];
}

export const INTERRUPTED = 130;

const runOf = (results: CaseResult[]) => foldRepeats(results.map(({ run }) => run));

function measure(project: Project, cases: Case[], context: RunContext, failFast?: boolean) {
  return runCases(cases, context, {
    failFast,
    onStart: ({ name }, index, left) => project.report({ type: "case-start", name, index, total: cases.length, left }),
    onEnd: ({ one: { name }, run, seconds, log }) =>
      project.report({ type: "case-end", name, seconds, log, failure: failureOf(run) }),
  });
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
    const baselines: Baseline[] = [];
    for (const file of goldenFilesOf(project, suite, cases)) baselines.push(await goldenBaseline(project, suite, file));
    all.set(name, baselines.length > 0 ? baselines : [await historyBaseline(project, suite, { commit })]);
  }
  return all;
}

/** Judges one suite, and runs the cases that are in doubt a second time if the judgement asks for that. */
async function checkCases(
  project: Project,
  baselines: Baseline[],
  results: CaseResult[],
  context: RunContext,
  evidence: Evidence,
): Promise<Judgement> {
  const first = judge(project, baselines, evidence);
  const repeat = first.next.find(({ measure }) => measure === "repeat");
  if (!repeat) return first;
  const wanted = repeat.benchmarks && new Set(repeat.benchmarks);
  const inDoubt = ({ run }: CaseResult) => !wanted || run.measurements.some(({ benchmark }) => wanted.has(benchmark));
  const cases = results.filter(inDoubt).map(({ one }) => one);
  project.report({ type: "repeat", cases: cases.length });
  const again = await measure(project, cases, { ...context, output: join(context.output, "again") });
  if (again.results.length === 0) return first;
  const message = `${listed(cases.map(({ name }) => name))} ran twice. A repeat on the same machine is weaker evidence than one on a fresh runner, since it shares the first run's luck.`;
  const notices = [...noticesOf("run", again.warnings), ...noticesOf("repeat", [message])];
  return judge(project, baselines, { ...evidence, repeats: [runOf(again.results)], notices });
}

async function runSuites(project: Project, plan: CasePlan, options: RunOptions): Promise<RunResult> {
  const { git } = project;
  // The store is read before anything runs, so that one that is out of reach costs no GPU's time.
  if (options.record) await listRuns(await project.store({ writing: true }), [...plan.suites.values()][0]?.suite);
  const baselines = options.check ? await baselinesOf(project, plan, options.commit) : undefined;
  const recordAs = options.record ? await commitOf(git, options.commit) : undefined;
  const commit = options.commit ?? ((await git.inRepository()) ? await git.resolveCommit("HEAD") : undefined);

  const context = startRun(project, plan);
  const { results, warnings } = await measure(project, plan.cases, context, options.failFast);
  const bySuite = groupBy(results, ({ one }) => one.suiteName);
  const runs = new Map(
    [...bySuite].map(([name, own]) => [name, { ...runOf(own), commit, shard: plan.suites.get(name)?.shard }]),
  );
  // `record`, `check` and `ci` read these files.
  for (const [suite, run] of runs)
    replaceFile(join(context.output, fileNameFor(suite), "results.json"), jsonDocument({ suite, ...run }));
  const finished = results.length === plan.cases.length;
  if (!finished) {
    warnings.push(
      `stopped after ${results.length} of ${plural(plan.cases.length, "case")}${options.record ? ", so nothing is recorded" : ""}.`,
    );
  }

  const judgements: Judgement[] = [];
  for (const [name, { suite, cases, subset }] of plan.suites) {
    const [run, own = []] = [runs.get(name), bySuite.get(name)];
    if (!run) continue;
    if (options.record && finished && run.measurements.some(isMeasured)) {
      const recorded = await recordSuite(project, suite, [run], { commit: recordAs });
      project.warn(recorded.warnings);
      project.report({ type: "recorded", summary: recorded.summary });
    } else if (options.record && finished) project.warn([`${name} measured nothing, and is not recorded.`]);
    if (!baselines || project.signal?.aborted) continue;
    const evidence = {
      suite: suite.suite,
      label: "this run",
      runs: [run],
      subset: subset || own.length < cases.length,
    };
    judgements.push(await checkCases(project, baselines.get(name) ?? [], own, context, evidence));
  }
  const run = { ...asOneRun(runs), commit, shard: options.shard };
  const exitCode = run.measurements.some(({ failure }) => failure) ? 1 : 0;
  return { run, warnings, exitCode, judgement: judgements.length > 0 ? combine(judgements) : undefined };
}

/** Runs suites, or a command. After the signal, the cases that had finished are returned and nothing is recorded. */
export async function run(project: Project, options: RunOptions = {}): Promise<RunResult> {
  const plan = planCases(project, options);
  await validate(project, plan);
  const { against } = options;
  const result =
    against === undefined ? await runSuites(project, plan, options) : await runAgainst(project, plan, against, options);
  const { judgement, warnings } = result;
  if (judgement)
    judgement.comparison = withNotices(judgement.comparison, [
      ...noticesOf("run", warnings),
      ...judgement.comparison.notices,
    ]);
  return { ...result, exitCode: project.signal?.aborted ? INTERRUPTED : (judgement?.exitCode ?? result.exitCode) };
}
