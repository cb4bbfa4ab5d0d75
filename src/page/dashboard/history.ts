// Look-ups and links into the history that the page embeds.

import { shortCommit } from "../../model/history.js";
import type { Curve } from "../../reports/charts/timeline.js";
import {
  bandOf,
  type Dashboard,
  isUndone,
  type Move,
  type Series,
  type Suite,
  unpacked,
} from "../../reports/dashboard/data.js";
import { element, pageData } from "../dom.js";

export interface Entry extends Series {
  suite: Suite;
  key: string;
  /** The lower-case text that the search box matches against. */
  text: string;
}

export interface SeriesMove {
  entry: Entry;
  machine: string;
  move: Move;
  undone: boolean;
}

export const dashboard = pageData<Dashboard>();

/** Joins the parts with `|`, escaping any `|` or backslash inside a part. */
const keyOf = (parts: string[]) => parts.map((part) => part.replace(/[|\\]/g, "\\$&")).join("|");

export const entries: Entry[] = dashboard.suites.flatMap((suite) =>
  suite.series.map((series) => {
    const { benchmark, metric, unit, traces } = series;
    const text = [suite.name, benchmark, metric, ...traces.map(({ machine }) => machine)].join(" ").toLowerCase();
    return { ...series, suite, key: keyOf([suite.name, benchmark, metric, unit]), text };
  }),
);

export function movesOf(entry: Entry): SeriesMove[] {
  return entry.traces.flatMap(({ machine, moves }) =>
    moves.map((move) => ({ entry, machine, move, undone: isUndone(move, moves.at(-1)) })),
  );
}

/** The indexes of the first and last commit at which a series has a value. */
export function measuredRange({ traces }: Entry): [number, number] {
  const ends = traces.map(({ start, figures }) => start + figures.split(",").length - 1);
  return [Math.min(...traces.map(({ start }) => start)), Math.max(...ends)];
}

export function curvesOf({ suite, traces }: Entry): (Curve & { machine: string })[] {
  return traces.map((trace) => {
    const { machine, moves } = trace;
    const values = unpacked(trace, suite.commits.length);
    return {
      machine,
      moves,
      values,
      style: dashboard.machines.indexOf(machine),
      band: bandOf(values, dashboard.window),
    };
  });
}

/** Describes what is measured. It names the unit if that is too long for the axis labels. */
export function captionOf({ suite, metric, unit, better }: Entry): string {
  const parts = [
    dashboard.suites.length > 1 && suite.name,
    unit.length > 10 ? `${metric} (${unit})` : metric,
    better !== "unknown" && `${better} is better`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function rangeUrl({ commits }: Suite, { from, to }: Move): string | undefined {
  return dashboard.links && `${dashboard.links.range}${commits[from]?.commit}...${commits[to]?.commit}`;
}

function linked(text: string, href: string | undefined): HTMLElement {
  const code = element("code", {}, text);
  return href ? element("a", { href, rel: "noreferrer" }, code) : code;
}

export const hashAt = ({ commits }: Suite, at: number): string => shortCommit(commits[at]?.commit ?? "");
export const dayAt = ({ commits }: Suite, at: number): string => commits[at]?.date.slice(0, 10) ?? "";

export function commitLink(suite: Suite, at: number): HTMLElement {
  return linked(hashAt(suite, at), dashboard.links && dashboard.links.commit + suite.commits[at]?.commit);
}

export function rangeLink(suite: Suite, move: Move): HTMLElement {
  return linked(`${hashAt(suite, move.from)}..${hashAt(suite, move.to)}`, rangeUrl(suite, move));
}
