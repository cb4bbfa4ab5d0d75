import type { ReadOptions } from "./options.js";

/** Text for a shell, or a program and its arguments. `{name}` stands for a parameter. */
export type CommandLine = string | string[];
export type Params = Record<string, string>;

export interface Server {
  command: CommandLine;
  /** An http(s) address that answers once it is ready, or else text that it prints. */
  ready: string;
  /** In seconds. */
  timeout?: number;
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
