// What `run` and `bisect` share: which cases, where their logs go, and how they are interrupted.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Config } from "../../config/load.js";
import { STOP_SIGNALS } from "../../disk/temporary.js";
import type { Site } from "../../measure/bench.js";
import { selectCases } from "../../measure/cases.js";
import { parseDuration } from "../../model/age.js";
import { PacegateError } from "../../model/error.js";
import type { ReadOptions } from "../../model/options.js";
import { withoutSecrets } from "../../model/secrets.js";
import type { Case, Suite } from "../../model/suite.js";
import { DEFAULT_FOLDER } from "../../stores/folder.js";
import { collect, given, whole } from "../flags.js";
import { tell } from "../output.js";

export interface PlanFlags {
  tag?: string[];
  case?: string[];
  setup?: string;
  results?: string[];
  timeout?: number;
  repeat?: number;
  warmupRuns?: number;
  logs?: string;
  budget?: number;
}

export interface Plan {
  cases: Case[];
  site: Site;
  /** The one case is a command from the command line. */
  adHoc: boolean;
}

export const INTERRUPTED = 130;

function seconds(written: string): number {
  const duration = parseDuration(/^[\d.]+$/.test(written) ? `${written}s` : written);
  if (!duration) throw new InvalidArgumentError("Write a time such as 90s, 5m or 2h.");
  return duration;
}

export function addPlanFlags(command: Command, budget: string): void {
  command
    .optionsGroup("Running:")
    .option("--tag <tag>", "the suites that have this tag (repeatable)", collect)
    .option("--case <pattern>", "only the cases that fit, such as tp=2 (repeatable)", collect)
    .option("--setup <command>", "a shell command that builds the benchmark")
    .option("--results <glob>", "where the results land: a glob, stdout, or none to time the command", collect)
    .option("--timeout <time>", "how long each command may take: 90s, 30m", seconds)
    .option("--repeat <n>", "how many runs to keep", whole(1))
    .option("--warmup-runs <n>", "how many runs to throw away first", whole(0))
    .option("--budget <time>", budget, seconds)
    .option("--logs <folder>", "where to keep each case's log and result files (default: .pacegate/logs)");
}

/** Splits the arguments at `--`, which commander drops. */
export function splitCommand(args: string[]): { names: string[]; command: string[] } {
  const at = process.argv.indexOf("--");
  const command = at < 0 ? [] : process.argv.slice(at + 1);
  return { names: args.slice(0, args.length - command.length), command };
}

/** The first signal lets the work tidy up. Cases run in groups of their own, so a second must not cut that short. */
function onInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      tell(controller.signal.aborted ? "Still stopping." : "Stopping.");
      controller.abort();
    });
  }
  return controller.signal;
}

export function planOf(args: string[], flags: PlanFlags, config: Config, options: ReadOptions): Plan {
  const { names, command } = splitCommand(args);
  const { setup, results, timeout, repeat, warmupRuns: warmup } = flags;
  const overrides = given({ setup, results, timeout, repeat, warmup });
  const adHoc = command.length > 0;
  const root = resolve(adHoc ? "." : dirname(config.file ?? "."));
  const site = { root, output: flags.logs ?? join(dirname(config.file ?? "."), DEFAULT_FOLDER, "logs"), options };
  if (adHoc && (names.length > 0 || flags.tag))
    throw new PacegateError("name suites, or give a command after --, but not both.");
  if (adHoc) {
    const [program = "", ...rest] = command;
    const name =
      options.name ?? withoutSecrets([rest.length > 0 ? basename(program) : program, ...rest].join(" ")).slice(0, 200);
    // One word with a space in it is a shell command in quotes, unless it is a path such as C:\Program Files\….
    const inShell = rest.length === 0 && /\s/.test(program) && !existsSync(program);
    const suite: Suite = { command: inShell ? program : command, ...overrides };
    return { cases: [{ name, suiteName: name, suite, params: {} }], site, adHoc };
  }
  const declared = Object.entries(config.suites ?? {});
  if (declared.length === 0) {
    throw new PacegateError(
      "there are no suites. Declare some under `suites` in pacegate.yml, or give a command after --.",
    );
  }
  const suites = Object.fromEntries(declared.map(([name, suite]) => [name, { ...suite, ...overrides }]));
  return { cases: selectCases(suites, root, { suites: names, tags: flags.tag, cases: flags.case }), site, adHoc };
}

/** The site, once work is about to start. */
export function opened(site: Site): Site {
  mkdirSync(site.output, { recursive: true });
  // The default folder must not show in `git status`.
  if (basename(dirname(site.output)) === DEFAULT_FOLDER) writeFileSync(join(dirname(site.output), ".gitignore"), "*\n");
  return { ...site, output: resolve(site.output), signal: onInterrupt() };
}
