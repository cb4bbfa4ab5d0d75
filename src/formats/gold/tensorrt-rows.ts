// The rows of TensorRT-LLM's base_perf.csv and perf_script_test_results.csv, for reading and for editing.

import { PacegateError } from "../../model/error.js";
import type { Direction } from "../../model/run.js";
import { listed, quoted } from "../../model/words.js";
import { recordsOf, type Table } from "../table/table.js";

export interface PerfRow {
  row: number;
  cells: Record<string, string>;
  benchmark: string;
  metric: string;
  /** The device subtype, or "" for a row that holds for all. */
  device: string;
}

/** What a metric type's name says. Memory and sizes have no fixed unit, and a KV cache no fixed direction. */
const METRIC_TYPES: [RegExp, unit: string, better: Direction][] = [
  [/^build_time$/, "s", "lower"],
  [/(time|latency|ttft|tpot|itl|e2el)$/, "ms", "lower"],
  [/token_throughput$/, "tokens/s", "higher"],
  [/seq_throughput$/, "seq/s", "higher"],
  [/throughput/, "", "higher"],
  [/memory|engine_size/, "", "lower"],
];

export function kindOf(metric: string): { unit: string; better: Direction } {
  const [, unit = "", better = "unknown"] = METRIC_TYPES.find(([pattern]) => pattern.test(metric)) ?? [];
  return { unit, better };
}

export function keyOf({ benchmark, metric }: PerfRow): string {
  return `${benchmark}\n${metric}`;
}

export function perfRows(table: Table, file: string): PerfRow[] {
  return recordsOf(table, file).map(({ row, cells }) => {
    const benchmark = cells.perf_case_name?.normalize();
    if (!benchmark)
      throw new PacegateError("this row has no perf_case_name. Give it one.", { file, line: table.lineOf(row) });
    return {
      row,
      cells,
      benchmark,
      metric: (cells.metric_type || "perf_metric").toLowerCase(),
      device: cells.device_subtype ?? "",
    };
  });
}

/** The baseline's rows for a device: its own, and those for all that it has none of its own for. */
export function rowsForDevice(table: Table, file: string, device: string | undefined): PerfRow[] {
  const rows = perfRows(table, file);
  const chosen = new Map<string, PerfRow>();
  for (const row of rows) {
    if (device && row.device && row.device !== device) continue;
    const key = keyOf(row);
    const earlier = chosen.get(key);
    if (earlier && (earlier.device === row.device || !device)) {
      const devices = listed([...new Set(rows.map((one) => one.device).filter(Boolean))], 50);
      const advice = earlier.device === row.device ? "Take one out." : `Pass --machine with one of ${devices}.`;
      const message = `${quoted(row.benchmark)} stands on line ${table.lineOf(earlier.row)} too. ${advice}`;
      throw new PacegateError(message, { file, line: table.lineOf(row.row) });
    }
    if (!earlier?.device) chosen.set(key, row);
  }
  return [...chosen.values()];
}
