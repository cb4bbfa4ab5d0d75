import { parseUnit } from "../../../model/units.js";
import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { namedEntries, occurrences, withParams } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asText, has, type JsonObject } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { decimalMarkOf } from "../../table/decimal.js";
import { dataRows, hasColumns, type Table } from "../../table/table.js";
import { JMH_MARKERS, JmhLog } from "./jmh-text.js";

/** The profiler reports these only in runs in which a collection happened. */
const SPORADIC = /^gc\.(churn\.|time$)/;
/** Smaller than any object. A benchmark that allocates nothing still reports a fraction of a byte. */
const MIN_BYTES = 8;
const PARAM = /^Param: */i;

/** `score` is the mean. Mode `sample` has a histogram in place of `rawData`. */
function scoreOf(metric: unknown): { unit: string; value: number | null; samples: number[] } {
  const { score, scoreUnit, scorePercentiles, rawData } = asObject(metric);
  const samples = asArray(rawData).flatMap(asNumbers).filter(Number.isFinite);
  const value = asNumber(asObject(scorePercentiles)["50.0"]) ?? asNumber(score);
  return { unit: asText(scoreUnit) ?? "", value: samples[0] ?? value, samples };
}

function secondaryFigures(entry: JsonObject, primary: { metric: string; unit: string }): Figure[] {
  return Object.entries(asObject(entry.secondaryMetrics)).flatMap(([written, secondary]): Figure[] => {
    // Before 1.37 a profiler's figure is "·gc.count", and a percentile "method·p0.99".
    const key = written.slice(written.lastIndexOf("·") + 1);
    const score = scoreOf(secondary);
    if (score.value === null || SPORADIC.test(key)) return [];
    if (key === "gc.alloc.rate.norm") return [{ ...score, metric: "memory", minChange: MIN_BYTES }];
    const owner = written.slice(0, Math.max(0, written.lastIndexOf("·")));
    const whole = owner === "" || String(entry.benchmark).endsWith(`.${owner}`) ? key : `${owner}.${key}`;
    const metric = [primary.metric, "memory"].includes(whole) ? `secondary.${whole}` : whole;
    // A profiler's rate is not a throughput: allocating faster is not better.
    const better = score.unit === primary.unit ? undefined : "unknown";
    return [{ ...score, metric, better, side: true, minChange: 0 }];
  });
}

function read(document: unknown, results: Results): void {
  const number = occurrences();
  for (const { name, entry } of namedEntries(document, (e) => e.benchmark, results, "result # names no benchmark")) {
    const version = asText(entry.jmhVersion);
    results.describe({
      runtime: [entry.vmName, entry.jdkVersion].map(asText).join(" "),
      framework: version && `JMH ${version}`,
    });
    const params = withParams(entry.params, { mode: entry.mode, threads: entry.threads });
    const jvm = JSON.stringify([entry.jdkVersion, entry.jvmArgs]);
    const origin = { occurrence: number(JSON.stringify([name, params]), jvm) };
    const score = scoreOf(entry.primaryMetric);
    const isRate = entry.mode === "thrpt" || parseUnit(score.unit).better === "higher";
    const metric = isRate ? "ops/s" : "time";
    const failure = asText(entry.failure) ?? (score.value === null ? "it has no score" : undefined);
    results.add({ name, params, origin, ...score, metric, better: isRate ? "higher" : "lower", failure });
    for (const figure of secondaryFigures(entry, { metric, unit: score.unit }))
      results.add({ name, params, origin, ...figure });
  }
}

/** The CSV holds only the means. A secondary result follows its benchmark, as "benchmark:gc.count". */
function entriesOf(table: Table, results: Results): JsonObject[] {
  const columns = table.header.map((column) => column.toLowerCase());
  const rows = dataRows(table, results.file);
  const mark = decimalMarkOf(table, rows, [columns.indexOf("score")], results);
  const entries: (JsonObject & { secondaryMetrics: JsonObject })[] = [];
  for (const row of rows) {
    const cells = (table.rows.at(row) ?? []).map((text) => text.trim());
    const cell = (column: string) => cells[columns.indexOf(column)] ?? "";
    const metric = { score: parseNumber(cell("score"), mark), scoreUnit: cell("unit") };
    const benchmark = cell("benchmark");
    const last = entries.at(-1);
    if (last && benchmark.startsWith(`${last.benchmark}:`)) {
      last.secondaryMetrics[benchmark.slice(`${last.benchmark}:`.length)] = metric;
      continue;
    }
    const own = table.header.flatMap((column, at) =>
      PARAM.test(column) ? [[column.replace(PARAM, ""), cells[at]]] : [],
    );
    const identity = { benchmark, mode: cell("mode"), threads: cell("threads"), params: Object.fromEntries(own) };
    entries.push({ ...identity, primaryMetric: metric, secondaryMetrics: Object.create(null) });
  }
  return entries;
}

export const jmh: Format = {
  name: "jmh",
  title: "JMH: `-rf json`, `-rf csv`, `-rf text` and the console output",
  gated: "the score; with `-prof gc`, bytes allocated",
  json: { recognises: (document) => asArray(document).some((entry) => has(entry, "benchmark", "primaryMetric")), read },
  log: { markers: JMH_MARKERS, start: (results) => new JmhLog(results, (entries) => read(entries, results)) },
  table: {
    // The JVM's locale decides the decimal mark, even in the header.
    recognises: (table) =>
      ["99.9", "99,9"].some((level) =>
        hasColumns(table, "benchmark", "mode", "threads", "samples", "score", `score error (${level}%)`, "unit"),
      ),
    read: (table, results) => read(entriesOf(table, results), results),
  },
};
