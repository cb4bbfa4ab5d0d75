import type { Line } from "./history.js";
import type { Measurement } from "./run.js";

/** One benchmark's metric over a timeline's commits. */
export interface Track extends Pick<Measurement, "benchmark" | "metric" | "unit" | "better" | "params" | "side"> {
  /** One for each commit; null where it has no figure. */
  values: (number | null)[];
}

/** One line of history, oldest commit first. */
export interface Timeline extends Line {
  commits: { commit: string; date: string }[];
  tracks: Track[];
}

/** A stored run, as `history` lists it. */
export interface RunSummary extends Line {
  id: string;
  commit: string;
  date: string;
  /** Absent for a run that is dropped or damaged, which is not read. */
  measurements?: number;
  shard?: string;
  state: "kept" | "dropped" | "damaged";
}
