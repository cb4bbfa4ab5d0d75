import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

const UNIT = "ops/sec";
const RUNS = /\( *(\d{1,9}) runs? sampled\)/;
/** A benchmark that threw prints "name: " and then its error's own properties, of which there are often none. */
const THREW = /^(.+?): (?:$|(?:name: )?\w*Error\b|(?:code|errno|message|generatedMessage): )/;
const CUT = /^(.+) x +\d[\d,.]*(?: o?p?s?\/?s?e?)?$/;
/** A line that starts another round of the same suites. */
const ROUND = /^\W*(?:run|round|repeat|iteration|trial|attempt)\W*\d/i;
const MAX_COLUMNS = 500;
const MAX_CONSECUTIVE_ERRORS = 1000;

function start(results: Results): LineReader {
  const failures = new Map<string, string>();
  /** Lines that look like errors. They count only next to a result, since any program may print such a line. */
  let threw: { name: string; bare: boolean }[] = [];
  /** Whether lines end in spaces, in which case a heading looks like the "name: " of an error. */
  let padded = false;
  let afterResult = false;
  let last = { text: "", line: 0, afterResult };

  /** Suites are not named, but a script that has several prints something above each. */
  let heading = "";
  const number = occurrences();

  function recordFailures(): void {
    for (const { name, bare } of threw) if (!(bare && padded)) failures.set(name, "it threw an error");
    threw = [];
  }

  function readResult(text: string, at: number, line: number): void {
    padded = text.endsWith(" ");
    // A name may hold " x " too.
    const times = text.lastIndexOf(" x ", at);
    const name = times < 0 ? "" : text.slice(0, times).trim();
    const value = parseNumber(text.slice(times + " x ".length, at).trim());
    if (name !== "" && value !== undefined) {
      const failure = RUNS.exec(text.slice(at, at + MAX_COLUMNS))?.[1] === "0" ? "no run was sampled" : undefined;
      results.add({ name, origin: { occurrence: number(name, heading) }, unit: UNIT, value, failure });
    } else {
      results.unreadable(text, line);
      if (name !== "") failures.set(name, "its value cannot be read");
    }
  }

  return {
    line(text, line) {
      const at = text.includes(UNIT) ? text.lastIndexOf(` ${UNIT}`) : -1;
      const isResult = at >= 0 && (text.includes(" sampled)", at) || (afterResult && text.includes(" x ")));
      const name = !isResult && text.includes(": ") ? THREW.exec(text.slice(0, MAX_COLUMNS))?.[1]?.trim() : undefined;
      if (isResult) readResult(text, at, line);
      else if (name && threw.length < MAX_CONSECUTIVE_ERRORS) threw.push({ name, bare: text.trimEnd().endsWith(":") });
      // If lines were trimmed or padded, "name:" differs from a heading only in coming just before the suite's summary.
      else if (text.startsWith("Fastest is ") && last.afterResult && last.text.endsWith(":")) {
        failures.set(last.text.slice(0, -1).trim(), "it threw an error");
      }
      if (isResult || text.startsWith("Fastest is ")) results.closed = !isResult;
      if (isResult || afterResult) recordFailures();
      else if (!name && threw.length > 0) threw = [];
      if (!isResult && !name && /\w/.test(text) && !text.startsWith("Fastest is ") && !ROUND.test(text))
        heading = text.slice(0, MAX_COLUMNS).trim();
      if (text !== "") last = { text: text.trimEnd(), line, afterResult };
      afterResult = isResult || (afterResult && Boolean(name));
    },
    end() {
      if (results.isEmpty) return;
      const cut = last.text.length < MAX_COLUMNS ? CUT.exec(last.text)?.[1] : undefined;
      if (cut) {
        results.unreadable(last.text, last.line);
        failures.set(cut.trim(), "its value cannot be read");
      }
      for (const [name, failure] of failures) results.add({ name, unit: UNIT, failure });
    },
  };
}

export const benchmarkjs: Format = {
  name: "benchmarkjs",
  aliases: ["benchmark.js"],
  title: "Benchmark.js: the lines of `String(event.target)`",
  gated: "ops/s",
  log: { markers: [" sampled)"], start },
};
