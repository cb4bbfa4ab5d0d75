// Corrects the roles in the tables of known tools, whose headers alone would mislead.

import type { Column } from "./column.js";

/** What aiter's tuner chose for a shape. These are notes, so that a retuned row still matches its baseline. */
const TUNER_CHOICE = /^(kernel_?name|kernel_?id|block_m|ksplit|split_?k|run_1stage|libtype|solidx)$/;
const HYPERFINE_TIMES = ["mean", "stddev", "median", "user", "system", "min", "max"];

/** In the tuner's file `us` is the only speed that is gated. The stage times and rates follow from it, and so are side figures. */
function aiterTuner(columns: Column[]): void {
  for (const column of columns) {
    if (TUNER_CHOICE.test(column.param)) column.role = "note";
    else if (column.role === "figure") column.side = column.param !== "us";
    // The tuner takes any kernel that gets under 5% of the elements wrong, so retuning moves these that far.
    if (/^err(\d|_?ratio)$/.test(column.param))
      column.minChange = column.sample.some((cell) => cell.endsWith("%")) ? 5 : 0.05;
    if (column.param === "bw") column.unit = "GB/s";
  }
}

function hyperfine(columns: Column[]): void {
  for (const column of columns.filter(({ param }) => HYPERFINE_TIMES.includes(param))) {
    const gated = column.param === "median";
    Object.assign(column, { role: "figure", unit: "s", side: !gated, metric: gated ? "time" : `time.${column.param}` });
  }
}

/** `Relative` depends on the other commands, and the unit in the header changes from run to run. */
function hyperfineMarkdown(columns: Column[]): void {
  for (const column of columns) {
    if (column.param === "command") column.param = "name";
    else if (column.param === "relative") column.role = "ignored";
    else if (column.role === "figure") column.metric = column.label === "mean" ? "time" : `time.${column.label}`;
  }
}

/** The columns left of `Mean` are keys. Those right of it are derived, and are ignored except for `Allocated`. */
function benchmarkDotNet(columns: Column[]): void {
  const mean = columns.findIndex(({ param }) => param === "mean");
  const figure = { role: "figure", better: "lower" } as const;
  for (const column of columns) {
    column.role = column.index < mean ? "key" : "ignored";
    if (column.param === "method") column.param = "name";
    else if (column.index === mean) {
      const respell = (cell: string) => (cell.trim() === "NA" ? "NA (failed)" : cell);
      Object.assign(column, figure, { metric: "time", unit: "ns", respell });
    } else if (column.index > mean && column.param === "allocated") {
      const respell = (cell: string) => (cell.trim() === "-" ? "0" : cell.replace(/([KMG])B/, "$1iB"));
      Object.assign(column, figure, { metric: "memory", unit: "B", respell });
    }
  }
}

export function applyKnownLayout(columns: Column[]): void {
  const has = (...patterns: RegExp[]) => patterns.every((pattern) => columns.some(({ param }) => pattern.test(param)));
  if (has(/^us$/, /^kernel_?name\d*$/, /^(us1|bw|tflops)$/, /^(cu_num|us1|kernel_?id)$/)) aiterTuner(columns);
  if (has(/^command$/, /^median$/, /^user$/, /^system$/)) hyperfine(columns);
  if (has(/^command$/, /^mean_\[/, /^min_\[/, /^max_\[/)) hyperfineMarkdown(columns);
  const timed = (cell: string) => /\d\s[nuµμm]?s$|^NA$/.test(cell);
  const means = columns.find(({ param }) => param === "mean")?.sample;
  if (has(/^method$/, /^(error|stddev|ratio|allocated)$/) && means?.every(timed)) benchmarkDotNet(columns);
}
