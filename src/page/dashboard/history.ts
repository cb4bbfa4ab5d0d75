// Look-ups and links into the history that the page embeds.

import { shortCommit } from "../../model/history.js";
import { dayOf } from "../../model/text/duration.js";
import type { Curve } from "../../reports/charts/timeline.js";
import {
  bandOf,
  type Context,
  type Dashboard,
  type Move,
  type Series,
  type Suite,
  type Trace,
  unpacked,
} from "../../reports/dashboard/data.js";
import { element, pageData } from "../dom.js";
import { type Searchable, searchable } from "../search.js";

export interface Entry extends Series, Searchable {
  suite: Suite;
  key: string;
  /** The worst figures of the machines that still measure it, or of all if none does. */
  noise?: number;
  detectable?: number;
  state?: Trace["state"];
}

export interface SeriesMove {
  entry: Entry;
  machine: string;
  move: Move;
  context: Context;
}

export const dashboard = pageData<Dashboard>();

/** Joins the parts with `|`, escaping any `|` or backslash inside a part. */
const keyOf = (parts: string[]) => parts.map((part) => part.replace(/[|\\]/g, "\\$&")).join("|");

function healthOf({ traces }: Series): Pick<Entry, "noise" | "detectable" | "state"> {
  const live = traces.filter(({ state }) => state !== "stopped");
  const worst = (figure: "noise" | "detectable") => {
    const known = (live.length > 0 ? live : traces).flatMap((trace) => trace[figure] ?? []);
    return known.length > 0 ? Math.max(...known) : undefined;
  };
  const constant = live.every(({ state }) => state === "constant");
  const state = live.length === 0 ? "stopped" : constant ? "constant" : undefined;
  return { noise: worst("noise"), detectable: worst("detectable"), state };
}

export const entries: Entry[] = dashboard.suites.flatMap((suite) =>
  suite.series.map((series) => {
    const { benchmark, metric, unit, traces } = series;
    const words = searchable([benchmark], [metric, suite.name, ...traces.map(({ machine }) => machine)]);
    return { ...series, ...healthOf(series), suite, key: keyOf([suite.name, benchmark, metric, unit]), ...words };
  }),
);

export function movesOf(entry: Entry): SeriesMove[] {
  return entry.traces.flatMap(({ machine, moves }) =>
    moves.map((move) => ({ entry, machine, move, context: entry.suite.contexts[move.context] as Context })),
  );
}

/** The index of the last commit at which one machine has a value. */
export const lastOf = ({ start, figures }: Trace): number => start + figures.split(",").length - 1;

/** The indexes of the first and last commit at which a series has a value. */
export function measuredRange({ traces }: Entry): [number, number] {
  return [Math.min(...traces.map(({ start }) => start)), Math.max(...traces.map(lastOf))];
}

/** The newest value on one machine. */
export function newestOf({ figures, exponent }: Trace): number | undefined {
  return figures === "" ? undefined : Number(figures.slice(figures.lastIndexOf(",") + 1)) * 10 ** exponent;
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

/** The metric's name, with its unit if that is too long for the axis labels. */
export const metricOf = ({ metric, unit }: Entry): string => (unit.length > 10 ? `${metric} (${unit})` : metric);

/** Describes what is measured. */
export function captionOf(entry: Entry): string {
  const { suite, better } = entry;
  const parts = [
    dashboard.suites.length > 1 && suite.name,
    metricOf(entry),
    better !== "unknown" && `${better} is better`,
  ];
  return parts.filter(Boolean).join(" · ");
}

type Span = Pick<Move, "from" | "to">;

export function rangeUrl({ commits }: Suite, { from, to }: Span): string | undefined {
  return dashboard.links && `${dashboard.links.range}${commits[from]?.commit}...${commits[to]?.commit}`;
}

function linked(text: string, href: string | undefined): HTMLElement {
  const code = element("code", {}, text);
  return href ? element("a", { href, rel: "noreferrer" }, code) : code;
}

export const hashAt = ({ commits }: Suite, at: number): string => shortCommit(commits[at]?.commit ?? "");
export const dayAt = ({ commits }: Suite, at: number): string => dayOf(commits[at]?.date ?? "");

export function commitLink(commit: string): HTMLElement {
  return linked(shortCommit(commit), dashboard.links && dashboard.links.commit + commit);
}

export function rangeLink(suite: Suite, move: Span): HTMLElement {
  return linked(`${hashAt(suite, move.from)}..${hashAt(suite, move.to)}`, rangeUrl(suite, move));
}
