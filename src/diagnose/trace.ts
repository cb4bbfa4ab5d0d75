// What the diagnosis keeps of one rank's profiler trace. Times are in seconds.

import type { Activity } from "../model/analyses/ranks.js";
import { firstWhere } from "../stats/search.js";

export interface Group {
  /** Identifies the process group. Every rank in the group has the same id. */
  id: string;
  ranks?: number[];
}

export interface Collective {
  /** For example "all_reduce", "send" or "barrier". */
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
  /** Whether any process group of the job holds only some of its ranks. */
  subgroups: boolean;
  device: "gpu" | "cpu";
  activity: Activity;
  /** Sorted by start time. */
  collectives: Collective[];
  /** Each step's duration, by its number. */
  steps: Map<number, number>;
  /** The total time of each GPU kernel or CPU operator, excluding collectives. */
  kernels: Map<string, number>;
}

/** A union of time intervals, added in any order. Overlaps are merged as it grows, so millions take little memory. */
export class Intervals {
  private starts = new Float64Array(1024);
  private ends = new Float64Array(1024);
  private count = 0;

  add(start: number, end: number): void {
    if (this.count === this.starts.length) this.makeRoom();
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }

  /** The total time that at least one interval covers. */
  covered(): number {
    this.merge();
    let total = 0;
    for (let at = 0; at < this.count; at++) total += (this.ends[at] as number) - (this.starts[at] as number);
    return total;
  }

  /** A function that gives the time covered up to any moment. Call it after the last `add`. */
  clock(): (time: number) => number {
    this.merge();
    const { starts, ends, count } = this;
    const earlier = new Float64Array(count + 1);
    for (let at = 0; at < count; at++)
      earlier[at + 1] = (earlier[at] as number) + ((ends[at] as number) - (starts[at] as number));
    return (time) => {
      const at = firstWhere(count, (index) => (ends[index] as number) > time);
      return (earlier[at] as number) + (at < count ? Math.max(0, time - (starts[at] as number)) : 0);
    };
  }

  /** From the first start to the last end. */
  span(): number {
    this.merge();
    return (this.ends[this.count - 1] ?? 0) - (this.starts[0] ?? 0);
  }

  /** The union does not depend on which end belongs to which start, so starts and ends are sorted separately. */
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
