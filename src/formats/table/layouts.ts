// Tables whose writer is known by its columns, and whose headers alone would mislead.

import type { Column } from "./columns.js";

/** What aiter's tuner chose for a shape. A retuned row must still meet its old self. */
const TUNER_CHOICE = /^(kernel_?name|kernel_?id|block_m|ksplit|split_?k|run_1stage|libtype|solidx)$/;
const HYPERFINE_TIMES = ["mean", "stddev", "median", "user", "system", "min", "max"];

/** In a tuner's file `us` is the result. The stages and rates follow from it, and the rest is how it got there. */
function aiterTuner(columns: Column[]): void {
  for (const column of columns) {
    if (TUNER_CHOICE.test(column.param)) column.role = "note";
    else if (column.role === "figure") column.side = column.param !== "us";
    if (column.param === "bw") column.unit = "GB/s";
  }
}

function hyperfine(columns: Column[]): void {
  for (const column of columns.filter(({ param }) => HYPERFINE_TIMES.includes(param))) {
    const gated = column.param === "median";
    Object.assign(column, { role: "figure", unit: "s", side: !gated, metric: gated ? "time" : `time.${column.param}` });
  }
}

export function applyKnownLayout(columns: Column[]): void {
  const has = (...patterns: RegExp[]) => patterns.every((pattern) => columns.some(({ param }) => pattern.test(param)));
  if (has(/^us$/, /^kernel_?name\d*$/, /^(us1|bw|tflops)$/, /^(cu_num|us1|kernel_?id)$/)) aiterTuner(columns);
  if (has(/^command$/, /^median$/, /^user$/, /^system$/)) hyperfine(columns);
}
