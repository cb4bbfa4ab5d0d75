import type { Measurement } from "../run.js";

/** Why a file has no value for a row. */
export type Gap = "missing" | "failed" | "in another unit";

/** One benchmark's metric across several files. */
export interface SideBySideRow extends Pick<Measurement, "benchmark" | "metric" | "unit" | "better" | "params"> {
  /** One value per file. */
  figures: (number | Gap)[];
}

export interface SideBySide {
  /** The paths as the user gave them. */
  files: string[];
  rows: SideBySideRow[];
  /** How many GPUs the machine of each file has, where it says. */
  gpus?: (number | undefined)[];
}
