// Which commits are in view, and the ways to change that.

import { type Entry, hashAt, lifeOf } from "./history.js";
import { go, type View } from "./view.js";

export type Range = [first: number, last: number];

const LEAST_SPAN = 4;

export const within = (value: number, [low, high]: Range): number => Math.max(low, Math.min(high, value));

/** A commit that is no longer in the history leaves that end open. */
export function rangeOf(entry: Entry, { from, to }: View): Range {
  const life = lifeOf(entry);
  const placeOf = (hash?: string) =>
    hash ? entry.suite.commits.findIndex(({ commit }) => commit.startsWith(hash)) : -1;
  const [first, last] = [within(placeOf(from), life), placeOf(to)];
  return [first, last > first ? within(last, life) : life[1]];
}

/** The range keeps its length at either end of the series. Without one, all of it is in view. */
export function zoomTo(entry: Entry, range?: Range, options?: { small: boolean }): void {
  const [oldest, newest] = lifeOf(entry);
  const [start, end] = range ?? [oldest, newest];
  const span = Math.min(newest - oldest, Math.max(LEAST_SPAN, Math.round(end - start)));
  const first = within(Math.round((start + end - span) / 2), [oldest, newest - span]);
  const [from, to] = span < newest - oldest ? [first, first + span].map((at) => hashAt(entry.suite, at)) : [];
  go({ from, to }, options);
}

export function scaled([first, last]: Range, factor: number, around: number): Range {
  return [around - (around - first) * factor, around + (last - around) * factor];
}

export const shifted = ([first, last]: Range, by: number): Range => [first + by, last + by];
