// The values that a training run logged at each step, in bounded memory.

import { ALWAYS_KEPT } from "../../../model/size-limits.js";
import { firstWhere } from "../../../stats/search.js";
import type { Figure } from "../../figure.js";
import type { Results } from "../../results.js";

/** Compiling and growing the allocator's pools take the first two or three steps of real runs. */
const WARMUP_STEPS = 5;
/** One rank's output may trail another's by this many steps. A larger step back means that the run restarted. */
const MAX_LAG = 2;
/** Past this many steps only a sample is kept, which holds at least a third as many. */
const MAX_STEPS = 200_000;

export interface StepFigure extends Pick<Figure, "metric" | "unit" | "better" | "side" | "quality"> {
  /** If several ranks report a step, the largest value is kept rather than the latest. */
  peak?: true;
}

/** The index of the first element that is at least `number`, in an ascending array. */
function placeOf(ascending: number[], number: number): number {
  if (!(number <= (ascending.at(-1) ?? Number.NaN))) return ascending.length;
  return firstWhere(ascending.length, (at) => (ascending[at] as number) >= number);
}

/**
 * Whether a step is in a sample of this share. Multiples of the golden ratio spread evenly, and do not fall in step
 * with periodic work such as checkpoints. Two runs get the same steps, and a smaller sample is part of a larger one.
 */
function isSampled(step: number, share: number): boolean {
  return (step * 0.6180339887498949) % 1 < share;
}

/** The figures of each step. A step that is logged twice is stored once. */
export class StepSeries {
  readonly steps: number[] = [];
  /** One column for each figure. A column ends at its last value, so a figure that the log lacks takes no memory. */
  private readonly columns: number[][];
  /** The share of the later steps that is kept. */
  private share = 1;

  constructor(private readonly figures: StepFigure[]) {
    this.columns = figures.map(() => []);
  }

  /** Takes a value or NaN for each figure. After a restart, the steps that are to be run again are forgotten. */
  record(step: number, values: number[]): "new" | "repeat" | "restart" {
    const { steps, columns } = this;
    // Only at a multiple, so that steps which the sample cannot thin are not searched again for each new one.
    if (steps.length > 0 && steps.length % MAX_STEPS === 0 && step > (steps.at(-1) as number)) this.makeRoom();
    const at = placeOf(steps, step);
    const seen = steps[at] === step;
    const same = seen && columns[0]?.[at] === values[0];
    const restart = !same && steps.length - at - Number(seen) > MAX_LAG;
    if (restart) for (const list of [steps, ...columns]) list.splice(at);
    if (restart && at <= ALWAYS_KEPT.first) this.share = 1;
    if (at === steps.length) steps.push(step);
    else if (!seen) {
      steps.splice(at, 0, step);
      for (const column of columns) if (at < column.length) column.splice(at, 0, Number.NaN);
    }
    this.fill(at, values);
    return restart ? "restart" : seen ? "repeat" : "new";
  }

  private fill(at: number, values: number[]): void {
    for (let index = 0; index < values.length; index++) {
      const [column, value] = [this.columns[index] as number[], values[index] as number];
      if (Number.isNaN(value)) continue;
      while (column.length <= at) column.push(Number.NaN);
      if (!(this.figures[index]?.peak && (column[at] as number) > value)) column[at] = value;
    }
  }

  private makeRoom(): void {
    this.thin();
    if (this.steps.length < 0.75 * MAX_STEPS) return;
    this.share /= 2;
    this.thin();
  }

  /** Drops the steps that are not in the sample. It works in place, since copies would double the memory. */
  private thin(): void {
    const { steps, share } = this;
    const end = steps.length - ALWAYS_KEPT.last;
    // The steps come last, because they decide which values stay.
    for (const list of [...this.columns, steps]) {
      let kept = Math.min(list.length, ALWAYS_KEPT.first);
      for (let at = kept; at < list.length; at++)
        if (at >= end || isSampled(steps[at] as number, share)) list[kept++] = list[at] as number;
      list.length = kept;
    }
  }

  /** About how many values a column had before it was thinned. Undefined if it has them all. */
  private countOf({ length }: number[]): number | undefined {
    const sampled = length - ALWAYS_KEPT.first - ALWAYS_KEPT.last;
    return this.share < 1 && sampled > 0 ? length - sampled + sampled / this.share : undefined;
  }

  /** Adds each figure that has a sample. Warm-up never takes more than half of them. */
  addTo(results: Results, shared: Partial<Figure>, maxWarmup = WARMUP_STEPS): void {
    if (this.share < 1) this.thin();
    for (const [index, figure] of this.figures.entries()) {
      const samples = this.columns[index] ?? [];
      if (samples.length === 0) continue;
      const steps = samples.length < this.steps.length ? this.steps.slice(0, samples.length) : this.steps;
      const warmup = Math.min(maxWarmup, samples.length >> 1);
      results.add({ ...shared, ...figure, samples, steps, warmup, sampleCount: this.countOf(samples) });
    }
  }
}
