// Decides whether a suite has stopped reporting, by its own habits.

import { DAY_MS } from "../../model/text/duration.js";
import { ascending, quantile } from "../../stats/quantiles.js";

/** Times are in milliseconds since 1970. */
interface Silence {
  /** When its recent runs were made, oldest first. */
  times: number[];
  /** How many commits it usually advances from one run to the next. */
  stride: number;
  /** How many commits came after its last run. If the checkout cannot count them, `atLeast` is set. */
  commitsSince: number;
  atLeast?: boolean;
  /** When the first of them was made, if that is known. */
  due?: number;
}

/** How many of the newest runs show a suite's habits, and how few can. */
export const HABIT_RUNS = { most: 20, least: 3 };
/** A suite has stopped after this many of its long gaps between runs. */
const GAPS = 3;
/** A suite that is this many commits and strides behind need not be a whole day late. */
const FAR_BEHIND = { commits: 30, strides: 10 };

export function hasStopped({ times, stride, commitsSince, atLeast, due = 0 }: Silence, now: number): boolean {
  if (times.length < HABIT_RUNS.least || commitsSince === 0) return false;
  const last = times.at(-1) ?? now;
  const gaps = times.slice(1).map((time, at) => time - (times[at] ?? time));
  const patience = GAPS * quantile(ascending(gaps), 0.8);
  if (commitsSince >= Math.max(FAR_BEHIND.commits, FAR_BEHIND.strides * stride)) return now - last > patience;
  // A quiet branch gives a suite nothing to measure, so the wait starts with the first commit that it has missed.
  return (atLeast || commitsSince >= stride) && now - Math.max(last, due) > Math.max(patience, DAY_MS);
}
