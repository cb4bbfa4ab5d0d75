import type { Direction, Run } from "./run.js";

/** `metric`, `unit`, `direction` and `status` columns describe the figures in their row. */
export type ColumnRole = "key" | "figure" | "note" | "ignored" | "metric" | "unit" | "direction" | "status";

/** How one column of a table was read. */
export interface ColumnChoice {
  header: string;
  role: ColumnRole;
  /** These four are for a figure. The unit is as written. */
  metric?: string;
  unit?: string;
  better?: Direction;
  side?: true;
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

/** A run, and how it came to be read that way. */
export interface ReadResult extends Run {
  sources: SourceSummary[];
  warnings: string[];
}
