// Keeps each finished case of a sweep beside its log, so that `run --resume` need not measure it again.

import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { delimiter, join, resolve, sep } from "node:path";
import { replaceFile } from "../disk/whole-file.js";
import { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { failureOf, type Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { sha256 } from "../model/text/digest.js";
import { listed, plural } from "../model/text/words.js";
import { fileAt } from "./files.js";
import { describeMachine, describeSoftware } from "./machine.js";
import { findResults, resultGlobs } from "./result-files.js";
import type { CaseRunner, RunContext } from "./runner.js";
import { scriptsOf, wordsOf } from "./scripts.js";
import { cwdOf, variablesOf } from "./template.js";

const FILE = ".finished";
/** A larger file, such as a model's weights, is known by its size and time. */
const MAX_HASHED = 2 ** 24;
/** Variables that choose or tune what runs. Most others, such as a job's number, differ between any two shells. */
const TUNING = /^(PATH$|PYTHON|LD_|OMP_|CUDA_|HIP_|ROCR_|HSA_|[NR]CCL_|(PY)?TORCH|TRITON_|VLLM_|SGLANG_|TR?T?LLM_)/;

/** A digest of each thing that a result depends on, under the name that a message gives it. */
type Conditions = Record<string, string>;

export interface Finished {
  run: Run;
  seconds: number;
  /** The case was timed because it printed no results. */
  silent: boolean;
  resumed?: true;
}

const changesSince = (before: Conditions | undefined, now: Conditions) =>
  Object.keys(now).filter((name) => before?.[name] !== now[name]);

/** A digest of all that differs from HEAD and that git does not ignore, in submodules too. */
async function uncommitted(git: Git, isOutput: (path: string) => boolean): Promise<string> {
  const top = await git.topLevel();
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  const parts: unknown[] = [];
  for (const entry of (await git.output(["--no-optional-locks", "status", ...flags])).split("\0").filter(Boolean)) {
    const path = resolve(top, entry.replace(/^ ?\S+ +/, ""));
    if (entry.startsWith("??") && isOutput(path)) continue;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() && existsSync(join(path, ".git"))) {
      const inner = new Git(path, git.env);
      parts.push(path, await inner.resolveCommit("HEAD"), await uncommitted(inner, isOutput));
    } else if (stats?.isSymbolicLink()) parts.push(path, readlinkSync(path));
    else if (stats?.isFile() && stats.size <= MAX_HASHED) parts.push(path, stats.mode, sha256(readFileSync(path)));
    else parts.push(path, stats?.size, stats?.mtimeMs);
  }
  return sha256(JSON.stringify(parts));
}

/** The executables that a case names. git does not see a build that it ignores, or a package that was installed again. */
function programsOf({ suite, params }: Case, cwd: string, searchPath = ""): unknown[] {
  // A set-up builds or installs them anew in every run.
  if (suite.setup !== undefined) return [];
  const words = [suite.command, suite.server?.command ?? []].flatMap((command) => wordsOf(command, params));
  const executable = (path: string) => {
    const stats = fileAt(path);
    return stats && (stats.mode & 0o111 || path.endsWith(".exe")) ? stats : undefined;
  };
  const folders = searchPath.split(delimiter).filter(Boolean);
  return words.map((word) => {
    const local = executable(resolve(cwd, word));
    // The command may build it again, unchanged. An installed launcher, in contrast, changes only its time.
    if (local && local.size <= MAX_HASHED) return sha256(readFileSync(resolve(cwd, word)));
    const stats = local ?? folders.map((folder) => executable(resolve(cwd, folder, word))).find(Boolean);
    return [stats?.size, stats?.mtimeMs];
  });
}

/** The words of the case's scripts, among which are the names of the variables that they read. */
function wordsInScripts({ suite: { command, server, setup }, params }: Case, cwd: string): Set<string> {
  const scripts = [command, server?.command ?? [], setup ?? []].flatMap((line) => scriptsOf(line, params, cwd));
  return new Set(scripts.flatMap((text) => text.match(/\b[A-Za-z]\w*/g) ?? []));
}

export class Checkpoints {
  private resumed = 0;
  private kept = 0;
  /** What changed while a case was running. */
  private readonly unsteady = new Set<string>();
  private readonly changed = new Set<string>();

  constructor(
    private readonly git: Git,
    private readonly context: RunContext,
    private readonly cases: Case[],
    private readonly resume: boolean,
  ) {}

  /** The files that the cases name as their results, which are no part of the work tree's state. */
  private resultFiles(): Set<string> {
    const root = realpathSync(this.context.root);
    const found = [...groupBy(this.cases, (one) => cwdOf(one, root))].flatMap(([cwd, cases]) =>
      findResults([...new Set(cases.flatMap(resultGlobs))], cwd),
    );
    return new Set(found.map((path) => resolve(path)));
  }

  /** Undefined if the work tree cannot be read, in which case nothing is kept or used. */
  private async conditionsOf(one: Case): Promise<Conditions | undefined> {
    const { gpus, output } = this.context;
    const env = { ...this.context.env, ...variablesOf(one) };
    const read = { ...one.suite.read, stdin: undefined, signal: undefined };
    const config = JSON.stringify([{ ...one.suite, read }, one.params]);
    const cwd = cwdOf(one, this.context.root);
    const inScripts = wordsInScripts(one, cwd);
    const variables = Object.entries(env).filter(
      ([name]) =>
        TUNING.test(name) || inScripts.has(name) || config.includes(`$${name}`) || config.includes(`\${${name}`),
    );
    let results: Set<string> | undefined;
    const isOutput = (path: string) => {
      results ??= this.resultFiles();
      return path.startsWith(realpathSync(output) + sep) || results.has(path);
    };
    try {
      return {
        "the commit": (await this.git.resolveCommit("HEAD")) ?? "",
        "the work tree": await uncommitted(this.git, isOutput),
        "a program": sha256(JSON.stringify(programsOf(one, cwd, env.PATH))),
        "the config": sha256(config),
        "the environment": sha256(JSON.stringify(variables.sort())),
        "the machine": sha256(JSON.stringify([describeMachine(gpus, env), await describeSoftware(gpus, env)])),
      };
    } catch (error) {
      if (error instanceof PacegateError || (error instanceof Error && "errno" in error)) return undefined;
      throw error;
    }
  }

  private saved(file: string): (Finished & { conditions?: Conditions }) | undefined {
    try {
      const saved = JSON.parse(readFileSync(file, "utf8"));
      return Array.isArray(saved.run.measurements) ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  /** The case's kept result if it may be used, and otherwise what `measure` gives, which is kept in its turn. */
  async orMeasure(one: Case, runner: CaseRunner, measure: () => Promise<Finished>): Promise<Finished> {
    const file = join(runner.folderOf(one), FILE);
    const conditions = await this.conditionsOf(one);
    const saved = this.resume && conditions ? this.saved(file) : undefined;
    if (saved && conditions) {
      const changed = changesSince(saved.conditions, conditions);
      for (const name of changed) this.changed.add(name);
      if (changed.length === 0) {
        this.resumed++;
        return { ...saved, resumed: true };
      }
    }
    const finished = await measure();
    const { run } = finished;
    const sound =
      !failureOf(run) && !run.incomplete && !run.measurements.some(({ gpu, failure }) => failure ?? gpu?.fault);
    if (!conditions || !sound || this.context.signal?.aborted) return finished;
    // If something changed while the case ran, it is not known which state was measured.
    const changed = changesSince(await this.conditionsOf(one), conditions);
    for (const name of changed) this.unsteady.add(name);
    if (changed.length > 0) return finished;
    replaceFile(file, JSON.stringify({ conditions, ...finished }));
    this.kept++;
    return finished;
  }

  /** What `--resume` did, and after an interruption what it can do. */
  get warnings(): string[] {
    const warnings: string[] = [];
    if (this.resume) {
      const why = this.changed.size > 0 ? `: ${listed([...this.changed])} changed since then` : "";
      warnings.push(`${this.resumed} of ${plural(this.cases.length, "case")} came from an earlier run${why}.`);
    }
    if (!this.context.signal?.aborted) return warnings;
    if (this.kept + this.resumed > 0) warnings.push(`--resume would keep ${plural(this.kept + this.resumed, "case")}.`);
    if (this.unsteady.size > 0) {
      warnings.push(
        `--resume cannot keep a case during which ${listed([...this.unsteady])} changed. Have git ignore what the suite writes.`,
      );
    }
    return warnings;
  }
}
