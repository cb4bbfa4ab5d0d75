// Which cases to run, from the config's suites or from one command.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hideFromGit } from "../../disk/hidden.js";
import { lockFolder, unlockFolder } from "../../disk/lock.js";
import { casesOf, selectCases, shardOf } from "../../measure/cases.js";
import { Gpus } from "../../measure/gpu/gpus.js";
import type { CaseRunner, RunContext } from "../../measure/runner.js";
import { type CaseResult, type RunOptions, runCases } from "../../measure/suites.js";
import { withoutPasswordVariables, withoutTokens } from "../../measure/tokens.js";
import { validateCases } from "../../measure/validate.js";
import { PacegateError } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import { DEFAULT_NAMES } from "../../model/history.js";
import { failureOf } from "../../model/run.js";
import type { Shard } from "../../model/shard.js";
import { DEFAULT_FOLDER } from "../../model/store-address.js";
import type { Case, Suite } from "../../model/suite.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import { plural } from "../../model/text/words.js";
import { goldenBaselines, goldenFilesOf } from "../judging/baselines.js";
import { type Project, pick, type ResolvedSuite } from "../project.js";

export { casesOf, selectSuites } from "../../measure/cases.js";

/** `setup`, `results`, `timeout` and `repeat` override each suite's keys of those names. */
export interface CaseOptions extends Pick<Suite, "setup" | "results" | "timeout" | "repeat"> {
  /** Patterns for the suites' names. With neither these nor tags, every suite runs. */
  suites?: string[];
  tag?: string[];
  /** Patterns for a part of a case's name, such as `tp=2`. */
  case?: string[];
  /** A program and its arguments, to run in place of the suites. */
  command?: string[];
  /** One job's share of the cases. */
  shard?: Shard;
  /** Overrides each suite's `warmup`. */
  warmupRuns?: number;
  /** Runs the set-ups, and measures nothing. */
  setupOnly?: boolean;
  /** The folder for each case's log and result files. The default is .pacegate/logs. */
  logs?: string;
}

interface SuitePlan {
  suite: ResolvedSuite;
  cases: Case[];
  /** Some of the suite's cases are left out, or belong to other shards. */
  subset: boolean;
  /** Some are left out of every shard, since the patterns do not select them. */
  narrowed: boolean;
  shard?: Shard;
}

export interface CasePlan {
  cases: Case[];
  /** By the cases' `suiteName`. */
  suites: Map<string, SuitePlan>;
  /** The folder that the cases' paths are relative to. */
  root: string;
  logs: string;
  /** How many cases all the shards have together. */
  total: number;
}

function commandCase(project: Project, command: string[]): Case {
  const [program = "", ...rest] = command;
  const name =
    project.readOptions().name ??
    withoutSecrets([rest.length > 0 ? basename(program) : program, ...rest].join(" ")).slice(0, 200);
  // One word with a space in it is a shell command in quotes, unless it is a path such as C:\Program Files\….
  const inShell = rest.length === 0 && /\s/.test(program) && !existsSync(project.path(program));
  return { name, suiteName: name, suite: { command: inShell ? program : command }, params: {} };
}

function declaredCases({ config: { suites = {} }, root, settings }: Project, options: CaseOptions): Case[] {
  if (Object.keys(suites).length === 0) {
    throw new PacegateError(
      "there are no suites. Declare some under `suites` in pacegate.yml, or give a command after --.",
    );
  }
  const names = [...(options.suites ?? []), ...(settings.suite === undefined ? [] : [settings.suite])];
  return selectCases(suites, root, { suites: names, tags: options.tag, cases: options.case });
}

export function planCases(project: Project, options: CaseOptions): CasePlan {
  const command = options.command?.length ? options.command : undefined;
  if (command && (options.suites?.length || options.tag))
    throw new PacegateError("name suites, or give a command after --, but not both.");
  const suiteOf = (name: string): ResolvedSuite =>
    command
      ? {
          ...project.suite(project.chosen.suite ?? DEFAULT_NAMES.suite),
          definition: undefined,
          read: project.readOptions(),
        }
      : project.suite(name);
  const overrides = {
    ...pick({ ...options, warmup: options.warmupRuns }, ["setup", "results", "timeout", "repeat", "warmup"]),
    ...(options.setupOnly && { warmup: 0, repeat: 0 }),
  };
  const all = (command ? [commandCase(project, command)] : declaredCases(project, options)).map((one) => ({
    ...one,
    suite: { ...one.suite, ...overrides, read: { name: one.suiteName, ...suiteOf(one.suiteName).read } },
  }));
  const { cases, shards } = options.shard ? shardOf(all, options.shard) : { cases: all, shards: undefined };
  const suites: CasePlan["suites"] = new Map();
  for (const [name, own] of groupBy(cases, ({ suiteName }) => suiteName)) {
    const suite = suiteOf(name);
    const declared = suite.definition ? casesOf(name, suite.definition, project.root).length : 0;
    const narrowed = all.filter(({ suiteName }) => suiteName === name).length < declared;
    suites.set(name, { suite, cases: own, subset: own.length < declared, narrowed, shard: shards?.get(name) });
  }
  const logs = project.path(options.logs ?? join(project.root, DEFAULT_FOLDER, "logs"));
  return { cases, suites, root: command ? project.cwd : project.root, logs, total: all.length };
}

/** Finds the mistakes in the cases and their golden files before any of them has used a GPU's time. */
export async function validate(project: Project, { cases, suites, root, total }: CasePlan): Promise<void> {
  if (cases.length === 0)
    throw new PacegateError(`this shard has no case, as there are only ${plural(total, "case")}. Use fewer shards.`);
  await validateCases(cases, root, async (one) => {
    const { suite } = suites.get(one.suiteName) ?? {};
    if (suite) await goldenBaselines(project, suite, goldenFilesOf(project, suite, [one]));
  });
}

/** Holds the folder for the logs during the work. Results pass through it, so a second run at the same time gets another. */
export async function withLogs<T>(
  { env, signal, storeAddress }: Project,
  { root, logs }: CasePlan,
  work: (context: RunContext) => Promise<T>,
): Promise<T> {
  const output = lockFolder(logs);
  try {
    if (basename(dirname(logs)) === DEFAULT_FOLDER) hideFromGit(dirname(logs));
    const own = withoutPasswordVariables(withoutTokens(env), storeAddress);
    return await work({ root, output, env: own, gpus: await Gpus.find(own), signal });
  } finally {
    unlockFolder(output);
  }
}

/** Runs cases one after another, and reports each. */
export function measureCases(
  project: Project,
  cases: Case[],
  runner: CaseRunner,
  options: Pick<RunOptions, "failFast" | "measure" | "checkpoints"> = {},
): Promise<CaseResult[]> {
  return runCases(cases, runner, {
    ...options,
    onStart: ({ name }, index, left) => project.report({ type: "case-start", name, index, total: cases.length, left }),
    onEnd: ({ one: { name }, run, seconds, log, resumed }) =>
      project.report({ type: "case-end", name, seconds, log, failure: failureOf(run), resumed }),
  });
}
