// What the dashboard shows, kept in the URL's hash, and the ways to change it.
// The hash holds names and commit hashes instead of indexes, so a link stays valid when runs are added.

import { type Entry, hashAt, measuredRange } from "./history.js";

export interface View {
  /** The text in the overview's search box. */
  q?: string;
  /** The name of the order that the overview's benchmarks are in. */
  sort?: string;
  /** The key of the series that is open. */
  series?: string;
  /** The first and last commit in view. */
  from?: string;
  to?: string;
  /** The commit that the chart holds. */
  at?: string;
  /** Machines that are switched off. */
  hide?: string[];
}

export interface Screen {
  root: HTMLElement;
  /** Called once the root is in the page, and whenever the view or the window changes. */
  update(view: View): void;
}

export function currentView(): View {
  const params = new URLSearchParams(location.hash.slice(1));
  const names = ["q", "sort", "series", "from", "to", "at"];
  const [q, sort, series, from, to, at] = names.map((name) => params.get(name) ?? undefined);
  return { q, sort, series, from, to, at, hide: params.getAll("hide") };
}

function linkTo(view: View): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    for (const each of [value].flat()) if (each) params.append(name, each);
  }
  return `#${params}`;
}

/** A link to a series, or else to the overview. It keeps the search and the order, for the way back. */
export function linkToSeries(entry?: Entry): string {
  const { q, sort } = currentView();
  return linkTo({ q, sort, series: entry?.key });
}

/** Changes the view. A `small` change, such as one more letter of a search, adds no entry to the browser's history. */
export function navigate(change: View, { small = false } = {}): void {
  const link = linkTo({ ...currentView(), ...change });
  if (link === linkTo(currentView())) return;
  history[small ? "replaceState" : "pushState"](null, "", link);
  dispatchEvent(new Event("hashchange"));
}

export type Range = [first: number, last: number];

const MIN_SPAN = 4;

export const clamp = (value: number, [low, high]: Range): number => Math.max(low, Math.min(high, value));

/** The index of the commit that a link names, or -1. */
export function placeOf({ suite }: Entry, hash?: string): number {
  return hash ? suite.commits.findIndex(({ commit }) => commit.startsWith(hash)) : -1;
}

/** The commits in view. If a linked commit is no longer in the history, the range extends to that end. */
export function rangeOf(entry: Entry, { from, to }: View): Range {
  const measured = measuredRange(entry);
  const [first, last] = [clamp(placeOf(entry, from), measured), placeOf(entry, to)];
  return [first, last > first ? clamp(last, measured) : measured[1]];
}

/** Shows `range`, or else the whole series. A range that passes an end is shifted back, keeping its length. */
export function zoomTo(entry: Entry, range?: Range, options?: { small: boolean }): void {
  const [oldest, newest] = measuredRange(entry);
  const [start, end] = range ?? [oldest, newest];
  const span = Math.min(newest - oldest, Math.max(MIN_SPAN, Math.round(end - start)));
  const first = clamp(Math.round((start + end - span) / 2), [oldest, newest - span]);
  const [from, to] = span < newest - oldest ? [first, first + span].map((at) => hashAt(entry.suite, at)) : [];
  navigate({ from, to }, options);
}

export function scaled([first, last]: Range, factor: number, around: number): Range {
  return [around - (around - first) * factor, around + (last - around) * factor];
}

export const shifted = ([first, last]: Range, by: number): Range => [first + by, last + by];
