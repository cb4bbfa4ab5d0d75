import type { Figure } from "../../figure.js";
import { workAtRate } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { CargoBinary, LAUNCH_HINTS } from "./cargo.js";

const FIGURE = /^bench: +([\d,.]+) (\S+)(?: \(\+\/- [\d,.]+\))?(?: = ([\d,.]+) (\S+\/s))?(?: |$)/;
const CARGO_FAILED = "error: bench failed";
const TEST_HINTS = ["test ", "running ", CARGO_FAILED, ...LAUNCH_HINTS];
const LAUNCH = /^Running .*\btarget[\\/]/;
const NO_LINE = /^(?!)/g;

/** Below this time, a step of one nanosecond is more than the smallest change that counts (2%). */
const COARSE_NANOSECONDS = 50;

/** The resolution of a figure, if it is coarse enough to matter. */
export function resolutionOf(value: number, unit: string): number | undefined {
  return unit === "ns/iter" && Number.isInteger(value) && value > 0 && value < COARSE_NANOSECONDS ? 1 : undefined;
}

function start(results: Results): LineReader {
  // The name is printed before the benchmark runs, so its output or its crash may come before the figure.
  let running: string | undefined;
  let announced = false;
  /** The tests of the binary that is running: how many it announced, and how many have started. */
  let count: { due: number; started: number } | undefined;
  let launched = false;
  let cargoFailed = false;
  const binary = new CargoBinary();
  const failures: Pick<Figure, "name" | "origin" | "failure">[] = [];
  const fail = (name: string, failure: string) => failures.push({ name, origin: binary.origin, failure });

  function readFigure(name: string, rest: string, text: string, line: number): void {
    const [, digits = "", unit = "", rate, rateUnit] = FIGURE.exec(rest) ?? [];
    const value = parseNumber(digits);
    // A line that was truncated within its unit must not be read as another metric.
    if (value === undefined || !(rest.includes("(+/-") || /\/(iter|s)$/.test(unit))) {
      results.unreadable(text, line);
      fail(name, "its value cannot be read");
      return;
    }
    const { origin } = binary;
    // The rate is worked out from the time in whole nanoseconds.
    const inMegabytes = unit === "ns/iter" && rateUnit === "MB/s";
    const bytes = inMegabytes
      ? workAtRate(parseNumber(rate ?? ""), 1, Math.max(1, Math.floor(value)) / 1000)
      : undefined;
    // A time that is rounded to whole nanoseconds can change by one through rounding alone.
    results.add({ name, origin, unit, value, minChange: resolutionOf(value, unit), work: { bytes } });
    // The rate follows from the time, so it is a side figure.
    if (rate && rateUnit) results.add({ name, origin, unit: rateUnit, value: parseNumber(rate), side: true });
  }

  function abandon(): void {
    if (running !== undefined) fail(running, "it started, and printed no result");
    running = undefined;
  }

  function endBinary(closed: boolean): void {
    if (count && count.started < count.due) results.sign ??= `announces ${count.due} tests, and holds ${count.started}`;
    else if (count && !closed) results.sign ??= 'stops before "test result:"';
    count = undefined;
  }

  return {
    line(text, line) {
      let rest = text.trim();
      cargoFailed ||= rest.startsWith(CARGO_FAILED);
      if (rest !== "") launched = LAUNCH.test(rest);
      if (launched) abandon();
      binary.line(rest);
      const due = /^running (\d+) tests?$/.exec(rest)?.[1];
      if (due || rest.startsWith("test result: ")) endBinary(!due);
      if (due) [announced, count] = [true, { due: Number(due), started: 0 }];
      const dots = rest.startsWith("test ") ? rest.lastIndexOf(" ... bench:") + 1 || rest.indexOf(" ...") + 1 : 0;
      if (dots > 0) {
        abandon();
        if (count) count.started++;
        running = rest.slice("test ".length, dots).trim();
        rest = rest.slice(dots + "...".length).trimStart();
      }
      if (running === undefined) return;
      const figureAt = rest.indexOf("bench: ");
      if (figureAt >= 0) readFigure(running, rest.slice(figureAt), text, line);
      else if (rest.startsWith("FAILED")) fail(running, "the harness printed FAILED");
      else if (!/^(ok|ignored)\b/.test(rest)) return;
      running = undefined;
    },
    // Many other logs have the marker, as in "loading ... done", so blocks without a test are skipped.
    only: (holds) => (running === undefined && !holds(TEST_HINTS) ? NO_LINE : undefined),
    end() {
      abandon();
      endBinary(false);
      if (launched) results.sign ??= "stops as a binary starts";
      // The process died between two benchmarks, so the later ones never ran.
      if (cargoFailed && failures.length === 0 && !results.isEmpty)
        failures.push({ name: "cargo bench", failure: "it exited with an error" });
      // Any log may have a line that starts with "test", so failures count only if this is surely libtest's output.
      if (announced || !results.isEmpty) {
        for (const failure of failures) results.add({ ...failure, unit: "ns" });
      }
    },
  };
}

export const libtest: Format = {
  name: "libtest",
  aliases: ["criterion-bencher", "bencher", "cargo"],
  title: "Rust: `cargo bench`, and criterion with `--output-format bencher`",
  gated: "time",
  log: { markers: [" ... ", " tests\n", "running 1 test\n"], hints: TEST_HINTS, start },
};
