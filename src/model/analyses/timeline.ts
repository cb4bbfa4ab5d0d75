import type { Difference, Pattern } from "../comparison.js";
import type { StoredRun, SuiteOnMachine } from "../history.js";
import type { Measurement } from "../run.js";
import type { Waiver } from "../waiver.js";
import type { LearnedNoise } from "./calibration.js";

/** One benchmark's metric over a timeline's commits. */
export interface Track
  extends Pick<
    Measurement,
    "benchmark" | "metric" | "unit" | "better" | "params" | "side" | "minChange" | "quality" | "standardError"
  > {
  /** One value per commit, or null if the commit has none. */
  values: (number | null)[];
}

/** The history of one suite on one machine, oldest commit first. */
export interface Timeline extends SuiteOnMachine {
  commits: { commit: string; date: string }[];
  tracks: Track[];
}

/** A stored run, as `history` lists it. */
export interface RunSummary extends SuiteOnMachine {
  id: string;
  commit: string;
  date: string;
  /** Absent for a run that is dropped or damaged, which is not read. */
  measurements?: number;
  shard?: string;
  state: "kept" | "dropped" | "damaged";
}

/** A lasting change of level in a track. */
export interface Step {
  /** Indexes in the track's values: the first run at the new level, and the last at the old. */
  at: number;
  after: number;
  /** now / before - 1, or null from a level of zero. */
  change: number | null;
  before: number;
  now: number;
  /** The values on both sides are so close to their levels that the step's position is certain. */
  exact?: boolean;
}

/** A step or a drift in the history of a suite on a machine, with its verdict. */
export interface Change
  extends SuiteOnMachine,
    Pick<Track, "benchmark" | "metric" | "unit">,
    Pick<Step, "change" | "before" | "now" | "exact"> {
  kind: "step" | "drift";
  /** The first commit at the new level, and its run's date. */
  commit: string;
  date: string;
  /** The last commit at the old level. */
  from: string;
  verdict: "regressed" | "improved" | "ungated";
  waived?: Waiver;
  /** The metric of the time that this rate only repeats. */
  follows?: string;
  /** Only in a group: a jump in the newest runs, which is too recent to be a step. */
  unconfirmed?: true;
  /** Only in a group: the first commit at which a regressed series was back at its old level. */
  recovered?: string;
}

export interface CommitSummary {
  commit: string;
  subject: string;
  author: string;
}

/** The series of one suite and machine that moved together: one change to tell people of. */
export interface ChangeGroup extends SuiteOnMachine, Pick<Change, "kind" | "from" | "commit" | "date" | "exact"> {
  /** It stays the same as runs are added, and when the change becomes confirmed. */
  id: string;
  /** The worst of its series' verdicts. */
  verdict: Change["verdict"];
  /** Worst first. A rate that only repeats its time is left out. */
  changes: Change[];
  /** A jump in the newest runs, which is too recent to be a step. */
  unconfirmed?: true;
  /** Every regressed series in it is waived. */
  waived?: Waiver;
  /** The commit at which the last of its regressed series, waived ones aside, was back at the old level. */
  recovered?: string;
  /** The newest commits of `from..commit`, newest first. */
  commits: CommitSummary[];
  /** How many commits the range has. Absent if the checkout lacks some of them. */
  commitCount?: number;
  environment: Difference[];
  notes: (Difference & { benchmark: string })[];
  /** What the benchmarks that moved share, and the others lack. */
  pattern?: Pattern;
}

/** A suite that no longer reports, with the commit and date of its last run. */
export interface StoppedSuite extends SuiteOnMachine {
  commit: string;
  date: string;
  /** How many commits the base branch has gained, as far as the checkout and the store show. */
  commitsSince: number;
  /** The checkout lacks some of those commits, so there may be more. */
  atLeast?: true;
}

/** A stored history and what was found in it. */
export interface HistoryReport {
  kind: "history";
  /** The store, as messages name it. */
  location: string;
  /** The steps and drift of all the timelines, oldest first. */
  changes: Change[];
  /** The changes with their context, those that moved together as one, oldest first. */
  groups: ChangeGroup[];
  stopped: StoppedSuite[];
  /** One for each suite and machine. */
  timelines: (Timeline & { changes: Change[]; noise: LearnedNoise[] })[];
  /** The commits of all the timelines, oldest first. */
  commits: string[];
  /** One run per commit of each timeline, with its shards and repeats merged. */
  runs: StoredRun[];
  /** Every stored run, dropped and damaged ones included. */
  stored: RunSummary[];
  waivers: Waiver[];
  /** How many commits a baseline holds. */
  window: number;
  warnings: string[];
}

/** A change for the worse that nobody has accepted. */
export function isAlarm({ verdict, waived }: { verdict: Change["verdict"]; waived?: unknown }): boolean {
  return verdict === "regressed" && !waived;
}
