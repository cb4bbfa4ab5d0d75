import { parseUnit } from "../../../model/units.js";
import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { CargoBinary } from "./cargo.js";

const TIME = "time:   [";
const THROUGHPUT = "thrpt:  [";
const PROGRESS = /^Benchmarking (.+?): (?:Warming up for |Collecting \d+ samples |Analyzing$)/;
const PANIC = /^thread 'main' (?:\(\d+\) )?(?:panicked|has overflowed)/;
/** Matches "µs" as a Windows console garbles it. */
const GARBLED_MICROS = /^[^\0->@-~]{1,3}s$/;

interface Estimate {
  value: number;
  unit: string;
}

/** The middle figure of "987.27 ns 1.1862 µs 1.4 µs]". Each of the three has its own unit. */
function estimateIn(text: string): Estimate | undefined {
  const close = text.indexOf("]");
  const fields = close < 0 ? [] : text.slice(0, close).trim().split(/\s+/, 7);
  const [, , digits = "", unit = ""] = fields;
  const value = parseNumber(digits);
  if (fields.length !== 6 || value === undefined) return undefined;
  return { value, unit: GARBLED_MICROS.test(unit) ? "us" : unit };
}

/** Throughput follows from the time, so it is a side figure. Its unit's prefix changes from run to run. */
function throughputOf({ value, unit }: Estimate): Figure {
  if (unit === "b/s") return { value: value / 8, unit: "B/s", side: true };
  if (parseUnit(unit).base === "B/s") return { value, unit, side: true };
  const power = ["elem/s", "Kelem/s", "Melem/s", "Gelem/s"].indexOf(unit);
  const figure = power < 0 ? { value, unit } : { value: value * 1000 ** power, unit: "elem/s" };
  return { ...figure, metric: "throughput", side: true };
}

function start(results: Results): LineReader {
  // Progress goes to standard error and results to standard output, so their order cannot be relied on.
  const started = new Map<string, Pick<Figure, "name" | "origin">>();
  const measured = new Set<string>();
  const binary = new CargoBinary();
  const idOf = (name: string) => `${binary.origin.binary} ${name}`;
  const begin = (name: string) => started.set(idOf(name), { name, origin: binary.origin });
  /** The previous line: a long name is printed on its own, above its figures. */
  let above = "";
  let latest: string | undefined;
  let crash: string | undefined;
  let cargoFailed = false;
  let libtestFailed = false;
  let announced: string | undefined;

  function readTime(text: string, at: number, line: number): void {
    const name = text.slice(0, at).trim() || above;
    latest = undefined;
    // Below "change:" the same labels hold percentages.
    if (name === "change:" || text.includes("%", at)) return;
    const estimate = estimateIn(text.slice(at + TIME.length));
    if (name !== "" && estimate) {
      results.add({ name, origin: binary.origin, ...estimate, better: "lower" });
      measured.add(idOf(name));
      [latest, crash] = [name, undefined];
      return;
    }
    results.unreadable(text, line);
    if (name !== "") begin(name);
  }

  function readThroughput(text: string, line: number): void {
    const estimate = estimateIn(text.slice(THROUGHPUT.length));
    if (estimate) results.add({ name: latest, origin: binary.origin, ...throughputOf(estimate), tellsWork: true });
    else results.unreadable(text, line);
  }

  return {
    line(raw, line) {
      const text = raw.trim();
      const at = text.indexOf(TIME);
      if (at >= 0) {
        readTime(text, at, line);
        above = "";
      } else if (text.startsWith("Benchmarking ")) {
        const name = PROGRESS.exec(text)?.[1];
        if (name) begin(name.trim());
        announced = idOf((name ?? text.slice("Benchmarking ".length)).trim());
      } else if (text.startsWith(THROUGHPUT)) {
        if (latest !== undefined) readThroughput(text, line);
      } else if (text !== "" && !text.startsWith("Warning: Unable to complete ")) {
        binary.line(text);
        if (PANIC.test(text)) crash = "it panicked";
        cargoFailed ||= text.startsWith("error: bench failed");
        libtestFailed ||= text.startsWith("test result: FAILED");
        above = text;
      }
    },
    end() {
      if (cargoFailed && !libtestFailed) crash ??= "it exited with an error";
      if (measured.size > 0 && announced && !measured.has(announced)) results.sign = "stops as a benchmark starts";
      // A file with only standard error has progress lines and no figures, which is not a failure.
      if (measured.size === 0 && !(crash && started.size > 0)) return;
      const unfinished = [...started].filter(([id]) => !measured.has(id));
      for (const [, identity] of unfinished) {
        results.add({ ...identity, unit: "ns", failure: crash ?? "it started, and printed no result" });
      }
      if (crash && unfinished.length === 0) results.add({ name: "cargo bench", unit: "ns", failure: crash });
    },
  };
}

export const criterionText: Format = {
  name: "criterion-text",
  aliases: ["criterion", "cargo"],
  title: "Rust: criterion's console output",
  gated: "time",
  log: { markers: [TIME, ": Warming up for "], start },
};
