import type { Probe } from "../measure/race/bisect.js";
import type { SuiteOnMachine } from "../model/history.js";

/** What the gate reports while it works. Times are in seconds. */
export type Progress =
  /** A warning that belongs to no comparison. */
  | { type: "warning"; message: string }
  /** A slow store has read or written this many runs. */
  | { type: "transfer"; done: number; total: number }
  /** `left` estimates the time that this case and the later ones will take. */
  | { type: "case-start"; name: string; index: number; total: number; left?: number }
  /** A `resumed` case was measured by an earlier run. */
  | { type: "case-end"; name: string; seconds: number; log: string; failure?: string; resumed?: true }
  /** This many cases are run a second time, to settle a doubt. */
  | { type: "repeat"; cases: number }
  | { type: "recorded"; summary: string }
  /** Two commits are about to be measured in turn. */
  | { type: "pairing"; baseline: string; current: string }
  /** `open` benchmarks are still to be settled. `left` is the time until the budget ends, and is negative in overtime. */
  | { type: "pair"; name: string; pairs: number; open: number; left: number }
  /** A race has ended red, and both sides are about to be profiled. */
  | { type: "profiling"; benchmark: string }
  /** A bisection has measured one commit, and has `left` to choose from. */
  | { type: "probe"; probe: Probe; left: number }
  /** Calibration has replayed this many commits. */
  | ({ type: "replay"; done: number; total: number } & SuiteOnMachine);
