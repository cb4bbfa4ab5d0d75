// What `read` and `run` show: the values, and how each file was understood.

import type { ColumnChoice, ColumnRole, ReadResult, SourceSummary } from "../model/reading.js";
import type { Measurement } from "../model/run.js";
import { plural } from "../model/text/words.js";
import { valueCell } from "./comparison/wording.js";
import { logLine, visible } from "./escape.js";
import { namingOf } from "./naming.js";
import { pinningLines } from "./pinning.js";
import { grid, omittedLines, wrapped } from "./terminal-text.js";

const MAX_ROWS = 40;
const MAX_SOURCES = 20;
const ROLE_TITLES: Record<ColumnRole, string> = {
  key: "identity",
  figure: "metrics",
  note: "notes",
  metric: "metric from",
  unit: "unit from",
  direction: "direction from",
  status: "failure from",
  ignored: "ignored",
};

function describeColumn({ header, role, metric, unit, better, side }: ColumnChoice, described: boolean): string {
  if (role !== "figure" || described) return header || "(unnamed)";
  const direction = better === "unknown" ? "direction unknown" : `${better} is better`;
  return `${header} (${metric}${unit ? ` in ${unit}` : ""}, ${side ? "side figure" : direction})`;
}

function sourceLines({ file, format, measurements, columns = [] }: SourceSummary): string[] {
  const described = columns.some(({ role }) => role === "metric" || role === "unit");
  const roles = Object.entries(ROLE_TITLES).flatMap(([role, title]) => {
    const names = columns.filter((column) => column.role === role).map((column) => describeColumn(column, described));
    const words = names.map((name, at) => (at < names.length - 1 ? `${name},` : name));
    return names.length > 0 ? wrapped([`${title}:`, ...words]).map((line) => `  ${line}`) : [];
  });
  return [logLine(`${file}: ${format}, ${plural(measurements, "measurement")}`), ...roles];
}

function remarkOn({ failure, unfinished, side, samples, warmup }: Measurement): string {
  const counted =
    samples && plural(samples.length - (warmup ?? 0), "sample") + (warmup ? ` after ${warmup} of warm-up` : "");
  return [
    failure && `FAILED: ${failure.replaceAll("\n", " | ")}`,
    !side && unfinished,
    side && !failure && "side figure",
    counted,
  ]
    .filter(Boolean)
    .join("; ");
}

export async function runReport(
  { measurements, sources, environment = {}, commit }: ReadResult,
  all = false,
): Promise<string> {
  // If the list is cut short, failures are listed first and side figures last.
  const rank = ({ failure, side }: Measurement) => (failure ? 0 : side ? 2 : 1);
  const cut = !all && measurements.length > MAX_ROWS;
  const shown = cut ? measurements.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_ROWS) : measurements;
  const naming = namingOf(measurements, shown);
  const header = [...naming.headers, "metric", "value", "better", ""];
  const rows = shown.map((m) => [...naming.cells(m), m.metric, valueCell(m.value, m.unit), m.better, remarkOn(m)]);
  const right = header.map((_, at) => at === header.length - 3);
  const facts = Object.entries({ ...environment, ...(commit && { commit }) });
  const listedSources = all ? sources : sources.slice(0, MAX_SOURCES);
  const pinning = pinningLines(sources).map(logLine);
  const lines = [
    listedSources.flatMap(sourceLines),
    sources.length > listedSources.length ? [`and ${plural(sources.length - listedSources.length, "more file")}`] : [],
    facts.map(([key, value]) => visible(`  ${key}: ${value}`)),
    [""],
    await grid([header, ...rows], right),
    omittedLines(measurements.length - shown.length),
    naming.shared.length > 0 ? ["", ...wrapped(["Every row has", ...naming.shared])] : [],
    pinning.length > 0 ? ["", ...pinning] : [],
  ];
  return `${lines.flat().join("\n")}\n`;
}
