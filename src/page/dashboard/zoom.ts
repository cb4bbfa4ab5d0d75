// Which commits are in view, and the ways to change that.

import type { Suite } from "../../reports/dashboard/data.js";
import { hashAt } from "./history.js";
import { go, type View } from "./view.js";

export type Range = [first: number, last: number];

const LEAST_SPAN = 4;

export const within = (value: number, [low, high]: Range): number => Math.max(low, Math.min(high, value));

/** A commit that is no longer in the history leaves that end open. */
export function rangeOf({ commits }: Suite, { from, to }: View): Range {
  const placeOf = (hash?: string) => (hash ? commits.findIndex(({ commit }) => commit.startsWith(hash)) : -1);
  const [first, last] = [Math.max(0, placeOf(from)), placeOf(to)];
  return [first, last > first ? last : commits.length - 1];
}

/** The range keeps its length at either end of the history. */
export function zoomTo(suite: Suite, [start, end]: Range, options?: { small: boolean }): void {
  const newest = suite.commits.length - 1;
  const span = Math.min(newest, Math.max(LEAST_SPAN, Math.round(end - start)));
  const first = within(Math.round((start + end - span) / 2), [0, newest - span]);
  const whole = span === newest;
  go({ from: whole ? undefined : hashAt(suite, first), to: whole ? undefined : hashAt(suite, first + span) }, options);
}

export function scaled([first, last]: Range, factor: number, around: number): Range {
  return [around - (around - first) * factor, around + (last - around) * factor];
}

export const shifted = ([first, last]: Range, by: number): Range => [first + by, last + by];
