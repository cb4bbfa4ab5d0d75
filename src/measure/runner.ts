// Runs cases in one checkout: set-up, server, command, results and tear-down.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hideFromGit } from "../disk/hidden.js";
import { fileNameFor } from "../disk/paths.js";
import { read } from "../formats/read.js";
import { foldRepeats } from "../formats/repeats.js";
import { NoResults } from "../formats/results.js";
import { PacegateError } from "../model/error.js";
import { endingOf, FAILED_METRIC, type Measurement, type Run } from "../model/run.js";
import { DEFAULT_FOLDER } from "../model/store-address.js";
import { type Case, placeholdersIn, type Server, withCaseParams } from "../model/suite.js";
import { plural } from "../model/text/words.js";
import type { Variables } from "../model/workspace.js";
import type { Gpus } from "./gpu/gpus.js";
import { checkIsolated, isolate, type Side } from "./isolation/isolate.js";
import {
  logHeading,
  type ProcessOptions,
  runProcess,
  type Subprocess,
  startProcess,
  tailOf,
  withTail,
} from "./process.js";
import type { Catalog, filteredCase } from "./race/filter.js";
import { FreshFiles, Leftovers, resultGlobs } from "./result-files.js";
import { clientParams, type RunningServer, serverKey, startServer } from "./server.js";
import { cwdOf, invocationOf, variableFor, variablesOf } from "./template.js";

export interface RunContext {
  /** The folder that the config's paths are relative to. */
  root: string;
  /** Where each case's log and result files are kept. */
  output: string;
  env: Variables;
  gpus: Gpus;
  signal?: AbortSignal;
  /** Set in a race, where each side gets an environment of its own. */
  side?: Side;
}

interface MeasureOptions {
  warmup?: number;
  repeat?: number;
  /** Runs this in place of the case's command. */
  filtered?: ReturnType<typeof filteredCase>;
  /** Ends the command as hung after this many seconds, unless the suite has a timeout of its own. */
  hangsAfter?: number;
  /** The command is a profiler, whose output is only logged. */
  profiling?: boolean;
}

/** A compiler's error takes many lines, and the build tool adds its own after them. */
const SET_UP_TAIL = { lines: 30, length: 3000 };

const HUNG = "far beyond the base's time; the suite's `timeout` sets another limit";

/** The head is taken to hang after ten times the base's seconds, and some more for a slow start. */
export const hangLimit = (seconds?: number) => (seconds ? Math.ceil(10 * seconds + 15) : undefined);

/** A case that went wrong, with the end of its log. */
class CaseFailure extends Error {}
class Hang extends CaseFailure {}

function timeOf(one: Case, fields: Partial<Measurement>): Measurement {
  const time = { benchmark: one.suiteName, metric: "time", unit: "s", better: "lower", value: null } as const;
  return withCaseParams(one, { ...time, ...fields });
}

export function failedRun(one: Case, failure: string): Run {
  return { measurements: [timeOf(one, { metric: FAILED_METRIC, side: true, failure })] };
}

export class CaseRunner {
  readonly warnings = new Set<string>();
  /** The cases that were timed because they printed no results. */
  readonly silent = new Set<Case>();
  /** Whether a case was ended as hung. */
  hung = false;
  /** What each case printed when it last ran whole, by the case's name. */
  readonly catalogs = new Map<string, Catalog>();
  /** The set-up that ran last, by its suite or case, with what it may have left running and the variables that this side changes. */
  private prepared?: { scope: string; one: Case; child?: Subprocess; fault?: string; own?: Variables };
  /** The server that the last case used, or why it would not start. */
  private server?: { key: string; state: RunningServer | string };
  private readonly started = new Set<string>();
  private readonly leftovers = new Leftovers();

  constructor(readonly context: RunContext) {}

  folderOf({ suiteName, name }: Case): string {
    return join(this.context.output, fileNameFor(suiteName), fileNameFor(name));
  }

  logOf(one: Case): string {
    return join(this.folderOf(one), "log.txt");
  }

  private optionsOf(one: Case): ProcessOptions {
    if (!this.started.has(one.name)) rmSync(this.folderOf(one), { recursive: true, force: true });
    this.started.add(one.name);
    mkdirSync(this.folderOf(one), { recursive: true });
    return {
      cwd: cwdOf(one, this.context.root),
      env: { ...this.context.env, ...variablesOf(one), ...this.prepared?.own },
      log: this.logOf(one),
      timeout: one.suite.timeout,
      signal: this.context.signal,
    };
  }

  /** A set-up or tear-down that names a parameter belongs to one case, and any other to its whole suite. */
  private scopeOf({ name, suiteName, suite: { setup, teardown, cwd, env = {} }, params }: Case): string {
    const named = [setup, teardown, cwd, Object.values(env)].flatMap(placeholdersIn);
    return named.some((param) => Object.hasOwn(params, param)) ? name : suiteName;
  }

  /** Tears down what the case before needed, unless this one shares it. */
  private async setUp(one: Case): Promise<void> {
    const scope = this.scopeOf(one);
    if (this.prepared?.scope !== scope) {
      await this.tearDown();
      const [{ side }, { cwd, env, log }] = [this.context, this.optionsOf(one)];
      const isolated = side ? await isolate(side, one, cwd, env) : env;
      const own = Object.keys({ ...env, ...isolated }).flatMap((name) =>
        isolated[name] === env[name] ? [] : [[name, isolated[name]]],
      );
      this.prepared = { scope, one, own: Object.fromEntries(own) };
      if (one.suite.setup !== undefined) {
        logHeading(log, "setup");
        this.prepared.child = startProcess(invocationOf(one.suite.setup, one.params), this.optionsOf(one));
        const { fault } = await this.prepared.child.ended;
        if (fault) this.prepared.fault = withTail(`its set-up ${fault}`, log, SET_UP_TAIL);
      }
      if (side && !this.prepared.fault) await checkIsolated(side, one, cwd, isolated);
    }
    if (this.prepared.fault) throw new CaseFailure(this.prepared.fault);
  }

  /** Starts the case's server, unless the one that is running will do. One that would not start is not tried again. */
  private async serve(one: Case, server: Server): Promise<RunningServer> {
    const key = serverKey(one, this.context.root);
    let state = this.server?.key === key ? this.server.state : undefined;
    if (typeof state === "object" && !(await state.isUp())) {
      this.warnings.add(`the server was gone before ${one.name}, and was started again.`);
      state = undefined;
    }
    if (!state) {
      await this.stopServer();
      const options = this.optionsOf(one);
      // A shared server must not be set up by the first case's values.
      const withheld = clientParams(one, this.context.root).map((name) => [variableFor(name), undefined]);
      const env = { ...options.env, ...Object.fromEntries(withheld) };
      state = await startServer(server, one.params, { ...options, env, log: join(this.folderOf(one), "server.txt") });
      this.server = { key, state };
    }
    if (typeof state === "string") throw new CaseFailure(state);
    return state;
  }

  private async stopServer(): Promise<void> {
    const state = this.server?.state;
    this.server = undefined;
    if (typeof state === "object") await state.stop();
  }

  /** Runs even after an interruption. */
  async tearDown(): Promise<void> {
    await this.stopServer();
    const { one, child } = this.prepared ?? {};
    if (one?.suite.teardown !== undefined) {
      const options = { ...this.optionsOf(one), signal: undefined };
      logHeading(options.log, "teardown");
      const { fault } = await runProcess(invocationOf(one.suite.teardown, one.params), options);
      if (fault) this.warnings.add(`${one.name}: ${withTail(`its tear-down ${fault}`, options.log)}`);
    }
    await child?.stop();
    this.leftovers.remove();
    // A suite may build in this folder.
    if (one) hideFromGit(join(this.optionsOf(one).cwd, DEFAULT_FOLDER));
    this.prepared = undefined;
  }

  private async readResults(one: Case, files: string[], whole: boolean): Promise<Run> {
    const found = await read(files, { ...one.suite.read, side: "current" });
    const { measurements, environment, warnings, sources, closed } = found;
    const ending = endingOf([{ closed, incomplete: found.incomplete?.map((sign) => `in ${one.name}, ${sign}`) }]);
    for (const warning of whole ? warnings : []) this.warnings.add(warning);
    if (whole) this.catalogs.set(one.name, { format: sources[0]?.format ?? "", measurements });
    return {
      measurements: measurements.map((measurement) => withCaseParams(one, measurement)),
      environment,
      ...ending,
    };
  }

  private async runOnce(one: Case, keep: boolean, { filtered, hangsAfter, profiling }: MeasureOptions): Promise<Run> {
    const options = this.optionsOf(one);
    const [first] = [one.suite.results ?? []].flat();
    const onStdout = first === undefined || first === "stdout" || first === "-";
    const globs = onStdout || first === "none" ? [] : resultGlobs(one);
    const files = globs.length > 0 && keep ? await FreshFiles.watch(globs, options.cwd) : undefined;
    const kept = join(this.folderOf(one), "results");
    const capture = onStdout && !profiling ? join(this.folderOf(one), "stdout.txt") : undefined;
    logHeading(options.log, profiling ? "profile" : keep ? "run" : "warm-up run");
    const { command, params } = filtered ?? { command: one.suite.command, params: one.params };
    const env = { ...options.env, ...(filtered && variablesOf({ ...one, suite: { command }, params })) };
    const timeout = options.timeout ?? hangsAfter;
    const work = () =>
      this.leftovers.of(globs, options.cwd, () =>
        runProcess(invocationOf(command, params), { ...options, env, timeout, capture }),
      );
    const [{ seconds, fault, timedOut }, gpu] = keep
      ? await this.context.gpus.watch(env, join(this.folderOf(one), "gpu.txt"), work)
      : [await work(), undefined];
    // A failed command's files are copied too, since the originals may be removed.
    if (files) rmSync(kept, { recursive: true, force: true });
    const written = files ? files.keep(kept) : [capture ?? ""];
    if (timedOut && options.timeout === undefined) throw new Hang(withTail(`${fault}, ${HUNG}`, options.log));
    if (fault) throw new CaseFailure(withTail(fault, options.log));
    const timed = { measurements: [timeOf(one, { value: seconds, ...(gpu && { gpu }) })] };
    if (!keep || first === "none") return timed;
    if (written.length === 0) {
      const stale = files?.stale ? ` (${plural(files.stale, "file")} there from before)` : "";
      throw new CaseFailure(withTail(`wrote nothing to ${globs.join(", ")}${stale}`, options.log));
    }
    try {
      const run = await this.readResults(one, written, !filtered);
      return gpu ? { ...run, measurements: run.measurements.map((m) => ({ ...m, gpu: { ...gpu, ...m.gpu } })) } : run;
    } catch (error) {
      if (first === undefined && !filtered && error instanceof NoResults) {
        this.silent.add(one);
        return timed;
      }
      if (!(error instanceof PacegateError)) throw error;
      const unread = tailOf(options.log) ? " that pacegate can read (`pacegate read` on its output says why)" : "";
      const what = error instanceof NoResults ? `wrote no results${unread}` : `wrote bad results (${error.message})`;
      throw new CaseFailure(withTail(what, options.log));
    }
  }

  /** The median of the case's repeats. A case that goes wrong gives one failed measurement. */
  async measure(one: Case, options: MeasureOptions = one.suite): Promise<Run> {
    const { warmup = 0, repeat = 1 } = options;
    let server: RunningServer | undefined;
    try {
      await this.setUp(one);
      if (one.suite.server && warmup + repeat > 0) server = await this.serve(one, one.suite.server);
      const runs: Run[] = [];
      for (let at = 0; at < warmup + repeat; at++) runs.push(await this.runOnce(one, at >= warmup, options));
      // A client may count refused connections as quick answers.
      const crash = server?.crash();
      if (crash) throw new CaseFailure(crash);
      return foldRepeats(runs.slice(warmup));
    } catch (error) {
      if (!(error instanceof CaseFailure)) throw error;
      const crash = !this.context.signal?.aborted && server?.crash();
      this.hung ||= error instanceof Hang && !crash;
      // A server may still be busy with the requests of a client that failed.
      if (server) await this.stopServer();
      return failedRun(one, crash || error.message);
    } finally {
      // The two sides of a race need the same port and GPU, and neither may have the warmer server.
      if (this.context.side) await this.stopServer();
    }
  }
}
