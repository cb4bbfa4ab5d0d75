// `ci`: judges an event's results, reports, and on the default branch records.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { mergeComparisons } from "../judge/merge.js";
import { messageOf, PacegateError } from "../model/error.js";
import { listed, quoted } from "../model/words.js";
import { artifactNameOf } from "../stores/artifacts-spec.js";
import type { Store } from "../stores/store.js";
import { replyAtEnd } from "./commands/obey.js";
import { githubOf } from "./event.js";
import { blocks, describeOverride } from "./gate.js";
import { openCiStore, outboxOf, recordMain, storeSpecOf } from "./history.js";
import { jobsOf, standing } from "./plan.js";
import {
  type Outcome,
  reportArtifact,
  saveReports,
  setStatuses,
  showInJob,
  showOnPull,
  stateOf,
  tryEach,
} from "./publish.js";
import { type Gathered, loneSuite, resultsInArtifacts, resultsInFiles, showsFailure } from "./results.js";
import { expectedSuites, gateOf, ifAllowed, type Session, setOutputs, suiteOf } from "./session.js";
import { inheritedOverride, type Target, targetOf } from "./target.js";
import type { GateState, Job, Override } from "./types.js";
import { type SuiteVerdict, verdictOn } from "./verdict.js";

export type ExitCode = 0 | 1 | 2;

function idle({ tell }: Session): ExitCode {
  tell("There is nothing to judge for this event.");
  setOutputs({ outcome: "skipped", rerun: false, again: [] });
  return 0;
}

async function skip(session: Session, target: Target, override: Override): Promise<ExitCode> {
  const { forge, run } = session.event;
  const expected = expectedSuites(session, target.labels);
  await ifAllowed(session, "write checks", async () => {
    await gateOf(session, target.head)?.update((state) => ({ ...state, expected, override }));
    for (const suite of expected.length > 0 ? expected : [loneSuite(session)]) {
      await forge?.setStatus?.(target.head, {
        context: `pacegate/${suite}`,
        state: "success",
        description: "Skipped",
        url: run.url,
      });
    }
  });
  if (process.env.GITHUB_STEP_SUMMARY)
    appendFileSync(process.env.GITHUB_STEP_SUMMARY, `${describeOverride(override)}\n`);
  session.tell(`Skipped by ${override.by}: ${override.reason}`);
  setOutputs({ outcome: "skipped", rerun: false, again: [] });
  return 0;
}

/** The suites that this step answers for. A fork's results cannot add to those that the default branch declares. */
function suitesDue(
  session: Session,
  target: Target,
  { shards }: Gathered,
  fromFiles: boolean,
  known?: GateState,
): string[] {
  const { event, flags, config } = session;
  const arrived = [...new Set(shards.map(({ suite }) => suite))];
  if (flags.plan) return flags.plan.suites;
  const declared = flags.expect ?? (config.suites && Object.keys(config.suites));
  const stray = fromFiles && declared && arrived.find((suite) => !declared.includes(suite) && !suiteOf(session, suite));
  if (stray)
    throw new PacegateError(
      `the results are for the suite ${quoted(stray)}, but the suites are ${listed(declared, 20)}. Check --suite.`,
    );
  if (fromFiles) return arrived.length > 0 ? arrived : [loneSuite(session)];
  const expected = config.suites || flags.expect ? expectedSuites(session, target.labels) : [loneSuite(session)];
  const allowed =
    event.kind === "fork" ? arrived.filter((suite) => expected.includes(suite) || suiteOf(session, suite)) : arrived;
  // A run that a label started measures only its own suites, and the others have reported before.
  const owed = expected.filter(
    (suite) => !Object.hasOwn(known?.suites ?? {}, suite) || known?.suites[suite]?.outcome === "pending",
  );
  const due = [...new Set([...allowed, ...owed])];
  return due.length > 0 || event.kind === "fork" ? due : [loneSuite(session)];
}

function secondJobs(session: Session, { head }: Target, { suite, again, measureBase }: SuiteVerdict): Job[] {
  const plan = { ...session.flags.plan, suites: [suite] };
  const ref = session.event.kind === "comment" ? head : session.event.commit;
  return [
    ...(again ? jobsOf(session, plan, "again", ref) : []),
    ...(measureBase ? jobsOf(session, plan, "base", measureBase) : []),
  ];
}

async function conclude(session: Session, target: Target, outcomes: Outcome[], override?: Override): Promise<void> {
  const { event, flags } = session;
  const states = Object.fromEntries(outcomes.map(({ verdict, state }) => [verdict.suite, state]));
  const attempts = Object.fromEntries(
    outcomes.flatMap(({ verdict }) => (verdict.attempts?.length ? [[verdict.suite, verdict.attempts]] : [])),
  );
  const gate = flags.plan?.narrowed || event.kind === "main" ? undefined : gateOf(session, target.head);
  const concluded = (old: GateState): GateState => ({
    ...old,
    expected: expectedSuites(session, target.labels),
    suites: { ...old.suites, ...states },
    attempts: { ...old.attempts, ...attempts },
    override: standing(old, Object.keys(states)) ?? override,
  });
  const ended = event.kind === "comment" && outcomes.every(({ state }) => state.outcome !== "pending");
  await tryEach([
    () => ifAllowed(session, "write checks", () => gate?.update(concluded)),
    () => ifAllowed(session, "set statuses", () => setStatuses(session, target, outcomes, override)),
    () => ifAllowed(session, "comment", () => showOnPull(session, target, outcomes, override)),
    () => ended && flags.plan && replyAtEnd(githubOf(event), flags.plan, event.run.url ?? "", states),
  ]);
}

function exitCodeOf(outcomes: Outcome[], override?: Override): ExitCode {
  const blocking = outcomes.filter(({ state }) => blocks(state, override));
  return blocking.some(({ state }) => state.outcome === "error") ? 2 : blocking.length > 0 ? 1 : 0;
}

async function afterBuild(session: Session, { jobsFailed }: Target): Promise<ExitCode> {
  const { event, flags } = session;
  const state = {
    outcome: jobsFailed ? "fail" : "pass",
    headline: jobsFailed ? "a set-up failed" : "built, and not measured",
  } as const;
  const states = Object.fromEntries(flags.plan?.suites.map((suite) => [suite, state]) ?? []);
  if (flags.plan) await replyAtEnd(githubOf(event), flags.plan, event.run.url ?? "", states);
  setOutputs({ outcome: "skipped", rerun: false, again: [] });
  return jobsFailed ? 1 : 0;
}

const reportFolder = ({ flags }: Session) => join(flags.output, "report");

function announce(session: Session, outcomes: Outcome[], again: Job[], code: ExitCode): void {
  const comparisons = outcomes.flatMap(({ verdict }) => verdict.report?.comparison ?? []);
  const has = (wanted: string) => comparisons.some(({ outcome }) => outcome === wanted);
  setOutputs({
    outcome: code === 2 ? "error" : code === 1 ? "fail" : has("warn") || has("fail") ? "warn" : "pass",
    rerun: again.length > 0 || outcomes.some(({ verdict }) => verdict.again),
    again,
    regressed: comparisons.flatMap(({ rows }) => rows).filter(({ verdict }) => verdict === "regressed").length,
    baseline: comparisons.find(({ base }) => base?.commit)?.base?.commit,
    report: reportFolder(session),
    artifact: reportArtifact(session, outcomes),
  });
}

export async function judge(session: Session, paths: string[]): Promise<ExitCode> {
  const { event, flags } = session;
  const target = await targetOf(session);
  if (!target) return idle(session);
  if (flags.skip !== undefined)
    return skip(session, target, { kind: "skip", by: process.env.GITHUB_ACTOR ?? "the workflow", reason: flags.skip });
  if (flags.plan?.buildOnly) return afterBuild(session, target);
  const known =
    event.kind === "main"
      ? undefined
      : await ifAllowed(session, "read checks", () => gateOf(session, target.head)?.read());
  // A command cancelled that run, and has spoken for the commit since.
  if (known && event.payload.workflow_run?.conclusion === "cancelled") return idle(session);
  const given = (await inheritedOverride(session)) ?? known?.override;
  const override = given?.kind === "reuse" ? undefined : given;
  if (override?.kind === "skip" && event.kind !== "comment") return skip(session, target, override);

  const gathered =
    paths.length > 0
      ? await resultsInFiles(session, paths, target.jobsFailed)
      : await resultsInArtifacts(session, target);
  let opened: Promise<Store> | undefined;
  const store = () => {
    opened ??= openCiStore(session);
    return opened;
  };
  const suites = suitesDue(session, target, gathered, paths.length > 0, known);
  // A fork's run also ends in failure when only its own verdict was red.
  if (event.payload.workflow_run?.conclusion === "failure") target.jobsFailed = showsFailure(gathered, suites);
  const [outcomes, again]: [Outcome[], Job[]] = [[], []];
  for (const suite of suites) {
    const earlier = Object.hasOwn(known?.attempts ?? {}, suite) ? (known?.attempts[suite] ?? []) : [];
    const verdict = await verdictOn(session, suite, { target, gathered, earlier, store });
    const jobs = override ? [] : secondJobs(session, target, verdict);
    again.push(...jobs);
    outcomes.push({ verdict, state: stateOf(verdict, Boolean(flags.secondRun) && jobs.length > 0, suites.length) });
  }

  const spec = storeSpecOf(session);
  await saveReports(reportFolder(session), outcomes);
  const reports = outcomes.flatMap(({ verdict: { suite, report } }) => (report ? { suite, ...report } : []));
  if (reports[0]) await session.save({ ...reports[0], comparison: mergeComparisons(reports) });
  await showInJob(session, outcomes, override);
  const code = exitCodeOf(outcomes, override);
  announce(session, outcomes, again, code);
  if (event.kind === "main" && flags.record !== false && spec !== undefined) {
    const recorded = await recordMain(session, await store(), gathered, override);
    if (recorded && artifactNameOf(spec))
      setOutputs({ "store-name": artifactNameOf(spec), "store-path": outboxOf(session) });
  }
  try {
    await conclude(session, target, outcomes, override);
  } catch (error) {
    // The gate's own failure says more than the forge's.
    if (code === 0 || !(error instanceof PacegateError)) throw error;
    session.tell(`warning: the verdict could not be posted: ${messageOf(error)}`);
  }
  return code;
}
