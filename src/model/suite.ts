import { nameOf, type Params } from "./names.js";
import type { Slo } from "./policy.js";
import type { ReadOptions } from "./reading.js";
import type { Measurement } from "./run.js";
import { parseSeconds } from "./text/duration.js";

/** Text for a shell, or a program and its arguments. `{name}` stands for a parameter. */
export type CommandLine = string | string[];

export interface Server {
  command: CommandLine;
  /** An http(s) address that answers once it is ready, or else text that it prints. */
  ready: string;
  /** In seconds. */
  timeout?: number;
  /** Starts it for every case, even where cases could share it. */
  restart?: boolean;
}

export const PAIRED_MODES = ["always", "doubt", "never"] as const;

/** How long a race may measure for: in seconds, or in plain runs of the suite. */
export type Budget = number | { runs: number };

/** Reads `3x`, `90s`, `5m`, or a bare number of seconds. */
export function parseBudget(written: string): Budget | undefined {
  const runs = Number(/^(\d+(?:\.\d+)?) ?[x×]$/i.exec(written.trim())?.[1]);
  return runs > 0 ? { runs } : parseSeconds(written);
}

/** A suite of pacegate.yml. Its paths are relative to `cwd`, and that to the config. */
export interface Suite {
  command: CommandLine;
  setup?: CommandLine;
  teardown?: CommandLine;
  server?: Server;
  cwd?: string;
  env?: Record<string, string>;
  /** Every combination of lists; the cases one by one; or a path with a case for each file that fits. */
  matrix?: Record<string, string[]> | Params[] | string;
  tags?: string[];
  /** In seconds, for each command. */
  timeout?: number;
  /** How many runs to throw away, and how many to keep. */
  warmup?: number;
  repeat?: number;
  /** Globs, "stdout", or "none" to time the command. Unless told: standard output if it holds results. */
  results?: string | string[];
  golden?: string;
  /** Overrides the config's top-level `slo`. */
  slo?: Slo;
  /** What to add to the command to run only some benchmarks. `{pattern}` is a regular expression of their names. */
  filter?: CommandLine;
  /** Writes profiles into `{profile_dir}` when a race ends red. The filter is added to it. */
  profile?: CommandLine;
  /** When to race the two commits, in place of trusting the history. The default is "doubt". */
  paired?: (typeof PAIRED_MODES)[number];
  budget?: Budget;
  /** The machine's name in the history, and under `ci.runners`. */
  machine?: string;
  /** When a pull request runs it: "always", "command" or "label:NAME". */
  when?: string;
  /** The default branch records it on a schedule, and not on each push. */
  nightly?: boolean;
  /** In CI, a change that touches none of these is not measured. They are globs, relative to the config. */
  paths?: string[];
  /** How many jobs share its cases. */
  shards?: number;
  read?: ReadOptions;
}

/** One point of a suite's matrix. */
export interface Case {
  /** `train model=aquila tp=2` */
  name: string;
  suiteName: string;
  suite: Suite;
  params: Params;
}

/** The parameter of a `profile` command that names the empty folder to write into. */
export const PROFILE_DIR = "profile_dir";

/** `{name}`, but not `${name}`, which belongs to the shell. */
export const PLACEHOLDER = /(?<!\$)\{([A-Za-z_][\w-]*)\}/g;

export function placeholdersIn(template: CommandLine | undefined): string[] {
  return [template ?? []].flat().flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name ?? ""));
}

/** Replaces each `{name}` by that parameter. Braces around any other word are left as they are. */
export function fill(template: string, params: Params, escaped = (text: string) => text): string {
  return template.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(params, name) ? escaped(params[name] ?? "") : whole,
  );
}

/** What a case's parameters add to a name: ` model=aquila tp=2`. */
export function suffixOf(params: Params): string {
  return Object.keys(params).length > 0 ? ` ${nameOf(params)}` : "";
}

/** A harness uses the same names in every case, so the case's parameters are added to tell them apart. */
export function withCaseParams<Named extends Pick<Measurement, "benchmark" | "params">>(
  { params }: Case,
  measurement: Named,
): Named {
  const suffix = suffixOf(params);
  if (measurement.benchmark.endsWith(suffix)) return measurement;
  const own = measurement.params ?? { name: measurement.benchmark };
  return { ...measurement, benchmark: measurement.benchmark + suffix, params: { ...params, ...own } };
}

export const COMMENT_MODES = ["always", "moved", "never"] as const;

/** The `ci` of pacegate.yml. */
export interface CiSettings {
  prefix?: string;
  comment?: (typeof COMMENT_MODES)[number];
  /** The name of the check run. */
  check?: string;
  /** The labels of each machine's runners. */
  runners?: Record<string, string[]>;
}
