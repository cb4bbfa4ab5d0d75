// The options for reading result files, and the summary of how they were read.

import { messageOf, PacegateError } from "./error.js";
import type { Direction, Run } from "./run.js";

/** Options that override or supplement format detection. Most are also a flag and a config key of the same name. */
export interface ReadOptions {
  format?: string;
  /** The columns that identify a row. */
  key?: string | string[];
  /** The columns, or in other formats the metrics, to take as figures. */
  metric?: string | string[];
  /** Columns that are shown when they change. */
  note?: string | string[];
  /** `ms`, or `COLUMN=ms`. */
  unit?: string | string[];
  /** `higher` or `lower`, or `COLUMN=higher`. */
  better?: string | string[];
  /** A table's decimal mark, for numbers such as 1,200. */
  decimal?: "point" | "comma";
  /** How many leading samples of each figure to skip. Only training logs skip any by default. */
  warmup?: number;
  /** How many ranks a model's experts are spread over. */
  ranks?: number;
  /** The name for results that have none of their own. */
  name?: string;
  /** The platform or device to take from a golden file that holds several. */
  machine?: string;
  /** Says that a file in a golden format holds results. This one has no flag. */
  side?: "current";
  /** Shards may be missing, even if the results declare them. */
  partial?: boolean;
  /** Facts about the machine that ran the benchmarks. */
  env?: Record<string, string>;
  /** Regular expressions that read any log. This one has no flag. */
  extract?: ExtractRule[];
  /** The user's own formats, which are tried before the built-in ones. This one has no flag. */
  formats?: CustomFormat[];
  /** The folder that relative paths and globs are resolved against. The default is the process's. */
  cwd?: string;
  /** What the path `-` reads. The default is the process's standard input. */
  stdin?: AsyncIterable<Uint8Array>;
  /** Checked before each file. Once it is aborted, reading rejects with its reason. */
  signal?: AbortSignal;
}

/** Where input comes from. Every function that opens the user's paths takes these. */
export type InputOptions = Pick<ReadOptions, "cwd" | "stdin" | "signal">;

/** Reads figures from any log, with a regular expression. */
export interface ExtractRule {
  /**
   * The group `value` captures the figure. `name`, `metric`, `unit`, `step` and `failure` are optional, and any other
   * group is a parameter.
   */
  regex: string;
  /** These three are used if the regex has no group of the same name. */
  name?: string;
  metric?: string;
  unit?: string;
  better?: "lower" | "higher";
}

export function compileExtract(regex: string): RegExp {
  // Python spells a named group (?P<name>…).
  const source = regex.replaceAll("(?P<", "(?<");
  if (!/\(\?<(value|failure)>/.test(source)) {
    throw new PacegateError(String.raw`the regex has no group called value. Mark the value with (?<value>\S+).`);
  }
  try {
    return new RegExp(source, "g");
  } catch (error) {
    throw new PacegateError(`${messageOf(error)}. Write it in JavaScript's syntax, within single quotes.`);
  }
}

/** One figure, as a user's own format reports it. */
export interface CustomFigure {
  benchmark: string;
  /** The default follows from the unit: "time" for "ms", "bandwidth" for "GB/s". */
  metric?: string;
  /** Used when there are no samples. Null says that the benchmark gave no figure. */
  value?: number | null;
  samples?: number[];
  /** As written: "ms", "GB/s", or "" for none. The value and the samples are converted from it. */
  unit: string;
  /** The default follows from the unit. */
  better?: "lower" | "higher";
  /** Added to the benchmark's name, as in `gemm size=32`. */
  params?: Record<string, string | number | boolean>;
  /** Shown when they change, but not part of the name. */
  notes?: Record<string, string | number | boolean>;
  /** Why this benchmark failed, if it did. */
  failure?: string;
}

/** A user's own result format. `file` is the path as the user wrote it, or "standard input". */
export interface CustomFormat {
  /** What `--format` takes. It must differ from the names of the built-in formats. */
  name: string;
  /** Whether a file is in this format. `head` is about its first 64 KiB, unpacked and decoded. */
  detect(head: string, file: string): boolean;
  /** `text` is the whole file, unpacked and decoded. */
  read(text: string, file: string): CustomFigure[] | Promise<CustomFigure[]>;
}

/** `metric`, `unit`, `direction` and `status` columns describe the figures in their row. */
export type ColumnRole = "key" | "figure" | "note" | "ignored" | "metric" | "unit" | "direction" | "status";

/** How one column of a table was read. */
export interface ColumnChoice {
  header: string;
  role: ColumnRole;
  /** These four are set only for a figure's column. The unit is as the file wrote it. */
  metric?: string;
  unit?: string;
  better?: Direction;
  side?: true;
  /** Only some of the tables in its file have it. */
  sometimes?: true;
}

/** How one file was read. */
export interface SourceSummary {
  file: string;
  format: string;
  measurements: number;
  columns?: ColumnChoice[];
  /** A golden file that was read as results. */
  golden?: true;
}

/** A run, with a summary of how each of its files was read. */
export interface ReadResult extends Run {
  sources: SourceSummary[];
  warnings: string[];
}
