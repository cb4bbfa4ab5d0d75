// What is kept of one rank's trace. Times are in seconds.

import type { Activity } from "../model/ranks.js";

export interface Group {
  /** The same on each of its ranks. */
  id: string;
  ranks?: number[];
}

export interface Collective {
  /** "all_reduce", "send", "barrier". */
  kind: string;
  duration: number;
  /** The step that issued it. */
  step?: number;
  group?: Group;
  sequence?: number;
  /** The other end of a send or a recv. */
  peer?: number;
}

export interface Trace {
  rank: number;
  worldSize?: number;
  /** Whether the job has process groups of only some of its ranks. */
  subgroups: boolean;
  device: "gpu" | "cpu";
  activity: Activity;
  /** In order of start. */
  collectives: Collective[];
  /** Each step's duration, by its number. */
  steps: Map<number, number>;
  /** The time in each kernel, or on a CPU in each operator, apart from collectives. */
  kernels: Map<string, number>;
}
