// What the diagnosis keeps of one rank's profiler trace. Times are in seconds.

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

/** A union of intervals, in any order. Overlapping ones are merged as it fills, so millions take little memory. */
export class Intervals {
  private starts = new Float64Array(1024);
  private ends = new Float64Array(1024);
  private count = 0;

  add(start: number, end: number): void {
    if (this.count === this.starts.length) this.makeRoom();
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }

  /** The time that at least one of them covers. */
  covered(): number {
    this.merge();
    let total = 0;
    for (let at = 0; at < this.count; at++) total += (this.ends[at] as number) - (this.starts[at] as number);
    return total;
  }

  /** From the first start to the last end. */
  span(): number {
    this.merge();
    return (this.ends[this.count - 1] ?? 0) - (this.starts[0] ?? 0);
  }

  /** A union does not depend on which end belongs to which start, so each is sorted by itself. */
  private merge(): void {
    const starts = this.starts.subarray(0, this.count).sort();
    const ends = this.ends.subarray(0, this.count).sort();
    this.count = 0;
    for (let at = 0; at < starts.length; at++) {
      const start = starts[at] as number;
      if (at === 0 || start > (ends[this.count - 1] as number)) starts[this.count++] = start;
      ends[this.count - 1] = ends[at] as number;
    }
  }

  private makeRoom(): void {
    this.merge();
    if (this.count < this.starts.length / 2) return;
    const doubled = (values: Float64Array) => {
      const larger = new Float64Array(values.length * 2);
      larger.set(values);
      return larger;
    };
    [this.starts, this.ends] = [doubled(this.starts), doubled(this.ends)];
  }
}
