import type { Line } from "./history.js";
import type { Identity } from "./names.js";
import type { Measurement } from "./run.js";

/** A benchmark that cannot show this slowdown is too noisy to rely on. */
export const NOTABLE_SLOWDOWN = 0.15;

/** What came of an alarm: a lasting step, none, or too few runs since to know. */
export type AlarmOutcome = "step" | "false" | "recent";

/** On how many of the replayed commits a rule fired. */
export type AlarmCounts = Record<AlarmOutcome | "fired", number>;

/** A commit on which the gate would have fired. */
export interface Alarm {
  commit: string;
  date?: string;
  sequel: AlarmOutcome;
  /** The suite as a whole was slower. */
  overall: boolean;
  /** Those that stepped come first, then the worst. */
  benchmarks: (Identity & { change: number | null; stepped: boolean })[];
}

/** What a gated benchmark can show today. All but `level` need a past long enough to learn from. */
export interface Detectability extends Pick<Measurement, "benchmark" | "metric" | "unit" | "better" | "params"> {
  /** Its usual value. */
  level: number;
  /** The usual change from run to run: 0.03 is 3%. */
  noise?: number;
  /** The smallest slowdown that the gate would flag. */
  detectable?: number;
  /** A fixed limit that its noise stays within, for a golden file. */
  limit?: number;
}

export interface Replay {
  /** The commits in the history. */
  runs: number;
  /** Those of them that were judged. */
  replayed: number;
  /** Those of the replayed that are old enough to tell a false alarm from a step. */
  settled: number;
  oneRun: AlarmCounts;
  /** With the next commit's run as the second run, where the gate asked for one. */
  secondRun: AlarmCounts;
  /** How often it asked. */
  reruns: number;
  /** Fixed limits against the run before. */
  fixed: (AlarmCounts & { limit: number })[];
  /** With a second run, oldest first. */
  alarms: Alarm[];
  /** The noisiest first. */
  benchmarks: Detectability[];
}

export interface Advice {
  /** The gate can block merges. */
  safe: boolean;
  /** The share of settled commits with a false alarm, given a second run, and its 90% interval. */
  falseAlarms: { rate: number; interval: [number, number] } | null;
  reasons: string[];
  actions: string[];
}

export interface Calibration extends Replay {
  advice: Advice;
}

export type LineCalibration = Line & Calibration;
