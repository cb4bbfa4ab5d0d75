import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { decimalMarkOf } from "../../table/decimal.js";
import { dataRows, hasColumns, type Table } from "../../table/table.js";
import { ServingRun } from "../inference/serving-run.js";

const TOTAL = "Aggregated";

interface Endpoint {
  name: string;
  requests?: number;
  failures?: number;
  rate?: number;
  /** In milliseconds, by statistic. */
  latencies: [string, number | undefined][];
}

/** "Total" is the last row's name before version 0.13, and its method is then "None". */
function nameOf(written: string): string {
  return written
    .trim()
    .replace(/\s+/, " ")
    .replace(/^(?:None )?(?:Total|Aggregated)$/, TOTAL);
}

function report(
  { name, requests = 0, failures = 0, rate, latencies }: Endpoint,
  results: Results,
  failure?: string,
): void {
  const run = new ServingRun();
  for (const [statistic, value] of latencies) run.latency("latency", statistic, value ?? null, "ms");
  // Locust rounds each response time to whole milliseconds, and from 100 on to two digits.
  const median = run.figures.get("latency.p50");
  if (median) median.minChange = 10 ** Math.max(0, Math.min(3, Math.floor(Math.log10(median.value ?? 1)) - 1));
  run.rate("throughput.requests", rate ?? null);
  // Users pick their tasks at random, so the rate of one endpoint is mostly chance.
  const gated = name === TOTAL ? [["throughput.requests"], ["latency.p50"]] : [["latency.p50"]];
  run.report(results, { name, completed: requests - failures, failed: failures, failure }, gated);
}

/** The statistic of a column such as `95%`. Of Locust's many percentiles, only three are kept. */
const percentileOf = (column: string) => (/^9[059]%$/.test(column) ? `p${column.slice(0, -1)}` : undefined);

function readCsv(table: Table, results: Results): void {
  const columns = table.header.map((column) => column.toLowerCase());
  const rows = dataRows(table, results.file);
  const fractional = ["average response time", "requests/s"].map((name) => columns.indexOf(name));
  const mark = decimalMarkOf(table, rows, fractional, results);
  let totalled = false;
  for (const row of rows) {
    const cell = (...names: string[]) => table.rows.at(row)?.[columns.findIndex((name) => names.includes(name))] ?? "";
    const number = (...names: string[]) => parseNumber(cell(...names).trim(), mark);
    const latencies = columns.flatMap((column): Endpoint["latencies"] => {
      const statistic = /^(\w+) response time$/.exec(column)?.[1] ?? percentileOf(column);
      return statistic ? [[statistic, number(column)]] : [];
    });
    const name = nameOf(`${cell("type", "method")} ${cell("name")}`);
    const [requests, failures] = [number("request count", "# requests"), number("failure count", "# failures")];
    // Locust ends with its total, and counts the requests of every row.
    if (totalled || requests === undefined) results.unreadable(name, table.lineOf(row));
    else report({ name, requests, failures, rate: number("requests/s"), latencies }, results);
    totalled ||= name === TOTAL;
  }
  if (!totalled) results.sign = "stops before Locust's total";
}

const HEADER = /\bName +# reqs +# fails\b/;
const ROW = /^(\S.*?)(?<! ) +(\d+) +(\d+) ?\([\d.]+%\)[ |]+(\d+) +(\d+) +(\d+)[ |]+(\d+)[ |]+(\d+\.\d\d)(?: |$)/;
const PERCENTILES = /Response time percentiles|Percentage of the requests completed/;

function start(results: Results): LineReader {
  /** The latest table. A running test prints one every two seconds, with the rate of the moment. */
  let table: Map<string, Endpoint> | undefined;
  let live = false;
  let ended = false;
  /** The columns of the percentiles, once their header has come. */
  let percentiles: string[] | undefined;
  let closed = false;

  function finish(): void {
    const whole = table?.has(TOTAL) && (ended || !live);
    if (table && (!whole || (ended && !closed))) results.sign = "stops before the end of Locust's summary";
    const failure = whole ? undefined : "the log stops before the test ended";
    for (const endpoint of table?.values() ?? []) report(endpoint, results, failure);
    [table, live, ended, percentiles, closed] = [undefined, false, false, undefined, false];
  }

  function readPercentiles(text: string, columns: string[]): void {
    const cells = text.split(/ +/);
    const values = cells.splice(-columns.length);
    const endpoint = table?.get(nameOf(cells.join(" ")));
    closed ||= endpoint?.name === TOTAL;
    for (const [at, statistic] of columns.map(percentileOf).entries())
      if (statistic) endpoint?.latencies.push([statistic, parseNumber(values[at] ?? "")]);
  }

  return {
    line(raw) {
      const text = raw.slice(0, 1000).trim();
      const row = table && text.includes("%)") ? ROW.exec(text) : null;
      if (text.includes("Starting Locust ")) {
        finish();
        live = true;
      } else if (HEADER.test(text)) {
        if (percentiles) finish();
        live ||= table !== undefined;
        table = new Map();
      } else if (text.includes("locust.main: Shutting down") || PERCENTILES.test(text)) ended = true;
      else if (ended && /\bName .* 50% /.test(text))
        percentiles = text
          .replace("# reqs", "reqs")
          .split(/\bName +/)[1]
          ?.split(/ +/);
      else if (row) {
        const [requests, failures, mean, min, max, median, rate] = row.slice(2).map(Number);
        const name = nameOf(row[1] ?? "");
        table?.set(name, { name, requests, failures, rate, latencies: Object.entries({ median, mean, min, max }) });
      } else if (percentiles && !closed) readPercentiles(text, percentiles);
    },
    found: () => Boolean(table?.size),
    end: finish,
  };
}

/** `--csv` also writes the test's course and its errors. */
function companions(paths: string[]): string[] {
  const given = new Set(paths);
  const statsOf = (path: string) => path.replace(/_(?:stats_history|failures|exceptions)\.csv$/, "_stats.csv");
  return paths.filter((path) => statsOf(path) !== path && given.has(statsOf(path)));
}

export const locust: Format = {
  name: "locust",
  title: "Locust: `_stats.csv` from `--csv`, and the console output",
  gated: "latency.p50 and requests.failed of each endpoint; throughput.requests of the whole",
  table: {
    recognises: (table) => hasColumns(table, "name", "median response time", "average content size", "requests/s"),
    read: readCsv,
  },
  log: { markers: ["# fails"], start },
  companions,
};
