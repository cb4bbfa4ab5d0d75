import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { CargoBinary } from "./cargo.js";

const MAX_COLUMNS = 500;
/** `file::group::function id:description`. The description shows the arguments, and is no part of the identity. */
const HEADING = /^((?:[\p{L}\d_#]+::)*[\p{L}\d_#]+)(?:( [\p{L}\d_]+)(?::|$)| |$)/u;
/** `Label: new|old`, or `Label: new (+1.2%)` in early versions. `|` and `-` are those of the optional grid. */
const ROW = /^[| ] ?([A-Z][^:|]{0,40}): +(\d[\d,.]*)(\|| \(| *$)/;
const OLD_LABELS = /^(?:Instructions|(?:L1|L1 Data|L2|RAM) (?:Hits|Accesses)|Total read\+write|Estimated Cycles)$/;
const TOOL = /^[| ] ?={4,} ([A-Z-]+) =/;
const PART = /^[| ][- ]?(?:## (Total)?|(Comparison with ))/;
const SUMMARY = /^(?:Gungraun|Iai-Callgrind) result: /;
const GATED = ["instructions", "total bytes", "at t-gmax bytes"];

function figureOf(label: string, value: number | undefined, tool?: string): Figure {
  // "L2 Hits" became "LL Hits".
  const metric = label.toLowerCase().replace("l2 hits", "ll hits");
  const unit = metric.endsWith(" rate") ? "%" : (/(?:instructions|cycles|bytes|blocks)$/.exec(metric)?.[0] ?? "count");
  return {
    metric: tool ? `${tool}.${metric}` : metric,
    unit,
    value,
    better: metric.endsWith("hit rate") ? "higher" : "lower",
    side: tool !== undefined || !GATED.includes(metric),
  };
}

interface Benchmark {
  name: string;
  /** How many parts its path has. The original iai prints one word. */
  depth: number;
  line: number;
  measured: boolean;
  /** The tool after the first, if any. It prefixes the metrics, since its labels may repeat those of the first. */
  tool?: string;
  /** Set within the rows of one thread or process, or of a comparison with another benchmark, which are skipped. */
  within?: "part" | "comparison";
}

function start(results: Results): LineReader {
  let current: Benchmark | undefined;
  /** A row that ends with its number may be truncated, so it is held back until the next line. */
  let held: { figure: Figure; text: string; line: number } | undefined;
  let rowWidth = 0;
  const binary = new CargoBinary();

  function fail(failure: string): void {
    const name = current && current.depth > 1 && !current.measured ? current.name : "cargo bench";
    results.add({ name, origin: binary.origin, ...figureOf("Instructions", undefined), failure });
    current = undefined;
  }

  function readHeading(text: string, line: number): void {
    const [whole, path = "", id = ""] = HEADING.exec(text) ?? [];
    const depth = path.split("::").length;
    if (!whole || (depth === 1 && text.trimEnd() !== path)) return;
    // A description may span lines, and the benchmark's own output may follow it.
    if (current && !current.measured && depth < Math.min(current.depth, 3)) return;
    current = { name: path + id, depth, line, measured: false };
  }

  function readRow(benchmark: Benchmark, text: string, line: number): void {
    const [, label, digits = "", after] = ROW.exec(text) ?? [];
    const adjacent = benchmark.measured || benchmark.depth > 1 || benchmark.line === line - 1;
    if (!label || !adjacent) return;
    if (!OLD_LABELS.test(label) && (after !== "|" || benchmark.depth === 1)) return;
    const value = parseNumber(digits);
    if (value === undefined) results.unreadable(text, line);
    const figure = { name: benchmark.name, origin: binary.origin, ...figureOf(label, value, benchmark.tool) };
    if (after?.trim() === "") held = { figure, text: text.trimEnd(), line };
    else results.add(figure);
    benchmark.measured = true;
    results.closed = false;
  }

  function readIndented(benchmark: Benchmark, text: string, line: number): void {
    const tool = TOOL.exec(text)?.[1]?.toLowerCase();
    const [part, total, comparison] = PART.exec(text) ?? [];
    if (benchmark.within === "comparison") return;
    if (tool) {
      benchmark.tool = benchmark.measured && tool !== "dhat" ? tool : undefined;
      benchmark.within = undefined;
    } else if (comparison) benchmark.within = "comparison";
    else if (part) benchmark.within = total ? undefined : "part";
    else if (!benchmark.within) readRow(benchmark, text, line);
  }

  return {
    line(raw, line) {
      if (held) {
        results.add(held.figure);
        [rowWidth, held] = [held.text.length, undefined];
      }
      const text = raw.slice(0, MAX_COLUMNS);
      binary.line(text);
      const error = text.includes("_runner: Error") ? /Error (?:running|launching) '.*/.exec(text)?.[0] : undefined;
      if (error) fail(error);
      else if (SUMMARY.test(text)) results.closed = true;
      else if (!text.startsWith(" ") && !text.startsWith("|")) readHeading(text, line);
      else if (current) readIndented(current, text, line);
    },
    end() {
      if (!results.isEmpty && current && current.depth > 1 && !current.measured && !results.closed)
        results.sign = "stops as a benchmark starts";
      if (!held) return;
      // The numbers are right-aligned, so a complete row is as wide as the one before it.
      if (held.text.length === rowWidth) results.add(held.figure);
      else {
        results.unreadable(held.text, held.line);
        results.add({ ...held.figure, value: null, failure: "the log is cut within its value" });
      }
    },
  };
}

export const iaiCallgrind: Format = {
  name: "iai-callgrind",
  aliases: ["gungraun", "iai", "cargo"],
  title: "Rust: Gungraun, iai-callgrind and iai",
  gated: "instructions; DHAT's total and peak bytes",
  log: { markers: ["Instructions:  ", "Total bytes:  ", "|N/A", "(No change)", "_runner: Error"], start },
};
