import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { withoutPrefixes } from "../../input/lines.js";
import type { Results } from "../../results.js";
import { catch2Occurrences } from "./catch2-names.js";

/** A row is at most as wide as the console that Catch2 was built for. Anything further is a benchmark's own output. */
const MAX_COLUMNS = 400;
/** The most lines that a wrapped name or title may have. */
const MAX_LINES = 64;

const HEADER = /^benchmark name +samples +iterations +(mean|estimated|est run time)/;
// The unit "m" must be followed by a space, or a line truncated within "ms" would be read as minutes.
const DURATION = String.raw`(\d+(?:\.\d+)?(?:e[-+]?\d+)?) (ns|us|ms|s|m(?= ))`;
const LABEL = String.raw`^(\S.*?)?(?<! ) +`;
const FIRST_ROW = new RegExp(String.raw`${LABEL}\d+ +\d+ +${DURATION}(?: |$)`);
const STATISTICS = new RegExp(`${LABEL}${DURATION} +${DURATION}(?: |$)`);
const LONE_MEAN = new RegExp(`${LABEL}${DURATION}(?: |$)`);
const ASSERTION = /[\d)]: (FAILED|SKIPPED|PASSED|warning):/;
const XML_ROOT = /^(?:<\?xml[^>]{0,100}>| *)<(?:Catch2TestRun|Catch) name=/m;
const FAILED = "Benchmark failed (";

/** Joins a wrapped name. Catch2 breaks at spaces and punctuation, or failing that within a word, with a hyphen. */
function unwrapped(pieces: string[]): string {
  return pieces.reduce((name, piece) => {
    if (/^\w{30}-$/.test(name.slice(-31))) return name.slice(0, -1) + piece;
    const glued = name === "" || /\S[-/]$|::$/.test(name) || piece.startsWith(":");
    return glued ? name + piece : `${name} ${piece}`;
  }, "");
}

/** Joins a test case and its sections. A section is indented by two spaces, or one if a rank prefix took the other. */
function titleOf(lines: string[]): string {
  return lines.map((text, at) => (at === 0 ? "" : /^ {1,2}\S/.test(text) ? "/" : " ") + text.trim()).join("");
}

function meanOf([, , digits, unit = ""]: RegExpExecArray): Figure {
  return { value: Number(digits), unit: unit === "m" ? "min" : unit };
}

class Catch2Log implements LineReader {
  /** The lines since the latest rule of dashes, and those between the two latest. */
  private sinceRule: string[] = [];
  private ruledOff: string[] = [];
  private title = "";
  private table?: { analysed: boolean; nameWidth: number; ruled: boolean };
  /** Lines that may be the start of a wrapped name. */
  private above: string[] = [];
  /** The name of the benchmark that is running, in pieces. */
  private name: string[] = [];
  private awaitsMean = false;
  private mean?: Figure;
  private failureRecorded = false;
  /** A table has begun, and the totals that end every run have not followed yet. */
  private open = false;
  private number = catch2Occurrences();
  private binary?: string;
  private readonly failedCases = new Set<string>();

  constructor(private readonly results: Results) {}

  line(raw: string, line: number): void {
    const text = raw.slice(0, MAX_COLUMNS);
    if (text.includes(" host application.") || HEADER.test(text)) this.open = true;
    if (text.startsWith("--------------------")) this.readRule();
    else if (text.startsWith("...................."))
      [this.title, this.failureRecorded] = [titleOf(this.ruledOff), false];
    else if (text.startsWith("====================")) {
      this.closeTable();
      [this.open, this.number] = [false, catch2Occurrences()];
    } else if (text.includes(" host application.")) this.binary = text.split(" is a Catch", 1)[0]?.trim();
    else if (!this.readHeader(text) && !this.readAssertion(text)) {
      if (this.table?.ruled) this.readRow(text, line);
      else if (this.sinceRule.length < MAX_LINES) this.sinceRule.push(text);
    }
  }

  private readRule(): void {
    if (this.table && !this.table.ruled) this.table.ruled = true;
    else this.closeTable();
    [this.ruledOff, this.sinceRule] = [this.sinceRule, []];
  }

  private readHeader(text: string): boolean {
    const last = HEADER.exec(text)?.[1];
    if (!last) return false;
    const analysed = last !== "mean";
    // Without analysis, the heading "samples" starts five columns into its cell.
    this.table = { analysed, nameWidth: text.indexOf("samples") - (analysed ? 0 : 5), ruled: false };
    return true;
  }

  /** An assertion's message interrupts the table, which goes on below a new header. */
  private readAssertion(text: string): boolean {
    const kind = text.includes(": ") ? ASSERTION.exec(text)?.[1] : undefined;
    if (!kind) return false;
    if (this.mean) this.finish();
    if (kind === "FAILED") {
      if (this.name.length === 0) this.name = this.takeAbove(false);
      this.finish("it crashed, or an assertion in it failed");
      if (!this.failureRecorded) this.failedCases.add(this.title);
    }
    if (kind === "SKIPPED") this.forget();
    this.table = undefined;
    return true;
  }

  private readRow(text: string, line: number): void {
    const failedAt = text.indexOf(FAILED);
    const statistics = this.awaitsMean ? STATISTICS.exec(text) : null;
    const first = statistics ? null : FIRST_ROW.exec(text);
    if (failedAt >= 0) this.readFailure(text, failedAt);
    else if (statistics) this.readStatistics(statistics);
    else if (first) this.readFirstRow(first, text, line);
    else if (this.mean) this.finish();
    else if (this.name.length === 0) this.readName(text);
    else if (!this.table?.analysed) {
      const mean = LONE_MEAN.exec(text);
      if (mean && !mean[1]) this.readMean(mean);
    }
  }

  private readFirstRow(row: RegExpExecArray, text: string, line: number): void {
    const [, label] = row;
    if (this.awaitsMean) this.finish();
    // The benchmark's own output may come between its name and its figures.
    if (label && (this.name.length === 0 || this.nameIn(text))) {
      this.name = [...this.takeAbove(text.endsWith(" ")), label];
    } else if (this.name.length === 0) this.name = this.takeAbove(true);
    if (this.name.length === 0) this.results.unreadable(text, line);
    // With analysis, this row holds the time of the whole run, and the mean follows on the next.
    else if (this.table?.analysed) this.awaitsMean = true;
    else this.readMean(row);
  }

  private readMean(row: RegExpExecArray): void {
    this.mean = meanOf(row);
    this.finish();
  }

  /** Reads the row of means, or the row of standard deviations after it. A wrapped name may continue on either. */
  private readStatistics(row: RegExpExecArray): void {
    if (row[1]) this.name.push(row[1]);
    if (this.mean) this.finish();
    else this.mean = meanOf(row);
  }

  private readFailure(text: string, at: number): void {
    const label = this.nameIn(text);
    if (this.name.length === 0 && label) this.name = [...this.takeAbove(text.endsWith(" ")), label];
    if (text.includes("SKIP()")) this.forget();
    else this.finish(text.slice(at).trim());
  }

  /** The name in the first column, if the row has more text after that column. */
  private nameIn(text: string): string | undefined {
    const width = this.table?.nameWidth ?? 0;
    const fits = /^\S/.test(text) && text.startsWith("  ", width - 2) && text.trimEnd().length > width;
    return fits ? text.slice(0, width).trim() : undefined;
  }

  private readName(text: string): void {
    const label = this.nameIn(text);
    if (label) this.name = [...this.takeAbove(true), label];
    else if (!/^\S/.test(text)) this.above = this.above.filter((piece) => piece.endsWith("  "));
    else if (this.above.push(text) > MAX_LINES) this.above.shift();
  }

  /** Catch2 pads the lines of a name with spaces. That tells them from other output, unless the file was trimmed. */
  private takeAbove(padded: boolean): string[] {
    const pieces = this.above.filter((text) => !padded || text.endsWith("  "));
    this.above = [];
    return pieces.map((text) => text.trim());
  }

  private finish(failure = "it started, and printed no result"): void {
    if (this.name.length > 0) {
      const figure = this.mean ?? { unit: "ns", failure };
      const name = unwrapped(this.name);
      const origin = { binary: this.binary, occurrence: this.number(this.title, name) };
      this.results.add({ name, params: { case: this.title }, origin, ...figure });
      this.failureRecorded = !this.mean;
    }
    this.forget();
  }

  private forget(): void {
    [this.above, this.name, this.awaitsMean, this.mean] = [[], [], false, undefined];
  }

  private closeTable(): void {
    if (this.name.length === 0) this.name = this.takeAbove(true);
    this.finish();
    this.table = undefined;
  }

  end(): void {
    this.closeTable();
    if (this.open) this.results.sign = "stops before Catch2's totals";
    if (this.results.isEmpty) return;
    for (const title of this.failedCases) {
      this.results.add({ name: title || "test case", unit: "ns", failure: "an assertion of this test case failed" });
    }
  }
}

export const catch2: Format = {
  name: "catch2",
  aliases: ["catch"],
  title: "Catch2 v2 and v3: the console and XML reporters",
  gated: "time",
  text: {
    recognises: (head) => head.includes("<Catch") && XML_ROOT.test(withoutPrefixes(head)),
    async read(text, results) {
      const { readXml } = await import("./catch2-xml.js");
      const xml = withoutPrefixes(text);
      readXml(xml.slice(xml.search(XML_ROOT)), results);
    },
  },
  log: { markers: ["benchmark name  ", " host application."], start: (results) => new Catch2Log(results) },
};
