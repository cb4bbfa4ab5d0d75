import type { CustomFormat } from "./custom-format.js";
import type { ExtractRule } from "./extract.js";

/** Help for reading, where detection needs it. Each is a flag and a config key of the same name. */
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
  /** How many samples at the start of each figure to pass over. Training logs have a default; others have none. */
  warmup?: number;
  /** How many ranks a model's experts are spread over. */
  ranks?: number;
  /** The name for results that have none of their own. */
  name?: string;
  /** The platform or device to take from a golden file that holds several. */
  machine?: string;
  /** Says that a file in a golden format holds results. This one has no flag. */
  side?: "current";
  /** Shards that were declared may be absent. */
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
