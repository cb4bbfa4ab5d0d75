// Finds the load sweeps among benchmarks: one service, measured at several rates of requests or numbers of users.

import { groupBy } from "./group.js";
import { nameOf, type Params } from "./names.js";
import type { Measurement } from "./run.js";

/** The metric of a sweep's best throughput within its service level objective. */
export const SLO_METRIC = "throughput.slo";

/** The parameters that set the load, and those that are usually raised along with it. */
const LOAD =
  /^((max|num|n)[-_]?)?(con|conc|concurrency|(request[-_]?)?rate|qps|rps|load|users|vus|clients|connections|bs|batch([-_]?size)?)$/i;
const DURATION = /^((num|n)[-_]?)?(prompts|requests)$/i;
/** Numbers that say what is served, and so are never the load. */
const SERVICE = /^(tp|pp|ep|dp|gpus|input|output|isl|osl)$/i;
const THROUGHPUTS = ["throughput", "throughput.total", "throughput.requests", "throughput.samples"];

type Figure = Pick<Measurement, "benchmark" | "metric" | "unit" | "better" | "params">;

export interface LoadPoint<T> {
  benchmark: string;
  /** What tells it from the sweep's other points: `rate=8`. */
  load: string;
  /** By `metricKey`. */
  figures: Map<string, T>;
  throughput: T;
}

export interface LoadSweep<T> {
  name: string;
  params: Params;
  /** In the natural order of their loads. */
  points: LoadPoint<T>[];
}

/** One spelling for `ttft.p50`, `TTFT_p50` and `median_ttft`, since a table names its columns as it likes. */
export function metricKey(metric: string): string {
  const words = metric.toLowerCase().replace(/[-_ ]/g, ".").replace("median", "p50");
  return words.replace(/^(p\d+|mean)\.(\D.*)/, "$2.$1");
}

function throughputIn<T extends Figure>(figures: Map<string, T>): T | undefined {
  const rates = [...figures.values()].filter(({ better, metric }) => better === "higher" && metric !== SLO_METRIC);
  return (
    THROUGHPUTS.flatMap((metric) => figures.get(metric) ?? [])[0] ??
    rates.find(({ metric }) => /throughput|tput/i.test(metric)) ??
    rates.find(({ unit }) => unit.endsWith("/s"))
  );
}

const varies = (all: Params[], key: string) => all.some((params) => params[key] !== all[0]?.[key]);
const only = (params: Params, holds: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(params).filter(([key]) => holds(key)));

/** The parameters in which the points of one sweep may differ. */
function loadKeys(all: Params[]): Set<string> {
  const keys = [...new Set(all.flatMap((params) => Object.keys(params)))];
  const known = keys.filter((key) => LOAD.test(key) || DURATION.test(key));
  const others = keys.filter((key) => !known.includes(key) && !SERVICE.test(key) && key !== "model");
  // Some harnesses do not record the load, and then only a file's name or a number of the user's own tells it.
  if (!known.some((key) => LOAD.test(key))) {
    const isNumber = (key: string) => all.every((params) => Number.isFinite(Number(params[key])));
    return new Set([...known, ...others.filter((key) => varies(all, key) && (key === "name" || isNumber(key)))]);
  }
  // A suite's matrix or a label may repeat the load under another name, as in `c=16` or `label=c16`.
  const repeats = (key: string) => (load: string) =>
    varies(all, load) &&
    all.every((params) => params[key]?.match(/[\d.]*\d|inf/g)?.some((part) => isSame(part, params[load])));
  return new Set([...known, ...others.filter((key) => varies(all, key) && known.some(repeats(key)))]);
}

const isSame = (a: string, b?: string) => a === b || Number(a) === Number(b);

/** The sweeps of the benchmarks that have a throughput and one of these metrics, given by their `metricKey`. */
export function loadSweeps<T extends Figure>(items: T[], metrics: string[]): LoadSweep<T>[] {
  const present = new Set<string>();
  for (const { metric } of items) present.add(metric);
  const spellings = [...present].filter((metric) => metrics.includes(metricKey(metric)));
  if (spellings.length === 0) return [];
  const wanted = new Set(items.filter(({ metric }) => spellings.includes(metric)).map((one) => one.benchmark));
  const benchmarks = groupBy(
    items.filter(({ benchmark }) => wanted.has(benchmark)),
    ({ benchmark }) => benchmark,
  );
  const points = [...benchmarks].flatMap(([benchmark, own]) => {
    const figures = new Map(own.map((figure) => [metricKey(figure.metric), figure]));
    const throughput = throughputIn(figures);
    return throughput ? { benchmark, figures, throughput, params: throughput.params ?? { name: benchmark } } : [];
  });
  const load = loadKeys(points.map(({ params }) => params));
  const serviceOf = ({ params }: { params: Params }) => only(params, (key) => !load.has(key));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...groupBy(points, (point) => nameOf(serviceOf(point)) || "sweep")].map(([name, own]) => {
    const all = own.map(({ params }) => params);
    const varying = [...load].filter((key) => varies(all, key));
    const telling = [varying.filter((key) => LOAD.test(key)), varying, [...load]].find(({ length }) => length > 0);
    const loadOf = (params: Params) => nameOf(only(params, (key) => telling?.includes(key) ?? true));
    return {
      name,
      params: serviceOf({ params: all[0] ?? {} }),
      points: own
        .map(({ params, ...point }) => ({ ...point, load: loadOf(params) }))
        .sort((a, b) => compare(a.load, b.load)),
    };
  });
}
