import type { SuiteOnMachine } from "../history.js";
import type { Identity } from "../names.js";
import type { Measurement } from "../run.js";

/** How many of the newest commits are replayed. */
export const DEFAULT_LAST = 200;

/** A benchmark that cannot detect a slowdown of this size is too noisy to rely on. */
export const NOTABLE_SLOWDOWN = 0.15;

/** What followed an alarm: a lasting step, no step (a false alarm), or too few runs to know yet. */
export type AlarmOutcome = "step" | "false" | "recent";

/** On how many of the replayed commits a rule fired, in all and by outcome. */
export type AlarmCounts = Record<AlarmOutcome | "fired", number>;

/** A commit on which the gate would have fired. */
export interface Alarm {
  commit: string;
  date?: string;
  sequel: AlarmOutcome;
  /** The suite as a whole was slower. */
  overall: boolean;
  /** The benchmarks that fired. Those with a lasting step come first, and then the largest changes. */
  benchmarks: (Identity & { change: number | null; stepped: boolean })[];
}

/** How small a slowdown a gated benchmark can detect. The optional figures are set only if noise was learned. */
export interface Detectability extends Pick<Measurement, "benchmark" | "metric" | "unit" | "better" | "params"> {
  /** Its usual value. */
  level: number;
  /** The usual change from run to run: 0.03 is 3%. */
  noise?: number;
  /** The smallest slowdown that the gate would flag. */
  detectable?: number;
  /** A suggested limit for a golden file, wide enough for the benchmark's noise. */
  limit?: number;
}

/** What the gate has learned of a series that the newest run holds. */
export type LearnedNoise = Required<Pick<Detectability, "benchmark" | "metric" | "noise" | "detectable">>;

export interface Replay {
  /** The number of commits in the history. */
  runs: number;
  /** How many of them were judged. */
  replayed: number;
  /** How many of the judged commits are old enough to tell a false alarm from a step. */
  settled: number;
  oneRun: AlarmCounts;
  /** The alarms when the next commit's run serves as the second run, wherever the gate asked for one. */
  secondRun: AlarmCounts;
  /** How often the gate asked for a second run. */
  reruns: number;
  /** For comparison, the alarms that fixed limits against the previous run would have raised. */
  fixed: (AlarmCounts & { limit: number })[];
  /** The alarms counted in `secondRun`, oldest first. */
  alarms: Alarm[];
  /** The noisiest first. */
  benchmarks: Detectability[];
}

export interface Advice {
  /** The gate is reliable enough to block merges. */
  safe: boolean;
  /** The share of settled commits with a false alarm, given a second run, and its 90% interval. */
  falseAlarms: { rate: number; interval: [number, number] } | null;
  reasons: string[];
  actions: string[];
}

export interface Calibration extends Replay {
  advice: Advice;
}

export type SuiteCalibration = SuiteOnMachine & Calibration;
