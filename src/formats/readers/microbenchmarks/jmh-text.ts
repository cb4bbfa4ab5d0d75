// Turns what JMH prints into the entries of its JSON. The table at the end shortens names and omits the threads, so
// these are taken from the log above it, where there is one.

import { groupBy } from "../../../model/group.js";
import { quoted } from "../../../model/text/words.js";
import type { LineReader } from "../../format.js";
import type { JsonObject } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

export const JMH_MARKERS = [" Mode  ", "# Benchmark mode: "];

const MAX_COLUMNS = 2000;
/** Maven and sbt put a level before each line. */
const LEVEL = /^\[info\] /i;
const HEADER = /^(\W{0,20})Benchmark((?: +\(\S+\))*) +Mode +(?:Cnt|Samples) +Score +(?:Error|Score error) +Units/;
const MODE = / (thrpt|avgt|sample|ss) +(?=[\dN≈~?\ufffd-])/;
/** The count and the error may be missing, and a console may garble the sign between the score and the error. */
const SCORE =
  /^(?:(\d+) +)?(-?\d+[.,]\d+|NaN|[≈~?\ufffd]+ \S+)(?: +(?:[^\s\w]{1,3} +|Â± +)?(?:\d+[.,]\d+|NaN))? +(\S+)(?: |$)/;
const WHOLE_UNIT = /^(?:\w+\/op|ops\/(?:[nmu]?s|min|hr|day))$/;
const ITERATION = /^Iteration +\d+: (\d+[.,]\d+) (\S+\/\S+)$/;
const SETTING = /^# (JMH version|VM version|VM options|Threads|Benchmark mode|Benchmark|Parameters): (.*)/;
const MODES = new Map([
  ["Throughput", "thrpt"],
  ["Average", "avgt"],
  ["Sampling", "sample"],
  ["Single", "ss"],
]);

interface Entry extends JsonObject {
  benchmark: string;
  mode?: string;
  params: Record<string, string>;
  primaryMetric: JsonObject;
  secondaryMetrics: JsonObject;
}

function newEntry(benchmark: string, fields: JsonObject): Entry {
  return { benchmark, params: {}, primaryMetric: {}, secondaryMetrics: {}, ...fields };
}

/** A benchmark that the log announced. */
interface Trial {
  entry: Entry;
  iterations: number[];
  unit?: string;
  finished: boolean;
}

/** JMH groups no digits, so a comma is the decimal mark. Of a tiny score it prints only the power, as "≈ 10⁻⁴". */
function scoreIn(written: string): number | undefined {
  const [, approximate] = written.normalize("NFKC").replace("−", "-").split(" ");
  if (approximate === undefined) return parseNumber(written.replace(",", "."));
  return approximate === "0" ? 0 : parseNumber(approximate.replace(/^10-/, "1e-"));
}

/** What a row of the table shares with its announcement: the class and method, the mode and the parameters. */
function keyOf({ benchmark, mode, params }: Entry): string {
  return JSON.stringify([benchmark.split(".").slice(-2), mode, Object.entries(params).sort()]);
}

export class JmhLog implements LineReader {
  private settings: JsonObject = {};
  /** The benchmarks that were announced since the last table. */
  private trials: Trial[] = [];
  private table?: { prefix: string; params: string[]; trials: Map<string, Trial[]>; last?: Entry };
  private readonly entries: Entry[] = [];

  constructor(
    private readonly results: Results,
    private readonly read: (entries: JsonObject[]) => void,
  ) {}

  line(raw: string, line: number): void {
    const text = raw.slice(0, MAX_COLUMNS).replace(LEVEL, "").trimEnd();
    const header = text.endsWith("Units") ? HEADER.exec(text) : null;
    const setting = SETTING.exec(text);
    if (header) this.openTable(header);
    else if (setting) this.readSetting(setting);
    else if (this.table) this.readRow(text, line);
    else this.readProgress(text);
  }

  private readSetting([, label, value = ""]: RegExpExecArray): void {
    if (this.table) this.closeRun();
    const { settings } = this;
    const entry = this.trials.at(-1)?.entry;
    if (label === "JMH version") settings.jmhVersion = value.split(" ", 1)[0];
    else if (label === "VM options") settings.jvmArgs = value;
    else if (label === "Threads") settings.threads = Number.parseInt(value, 10);
    else if (label === "Benchmark mode") settings.mode = MODES.get(value.split(/[ ,]/, 1)[0] ?? "");
    else if (label === "VM version") [settings.jdkVersion, settings.vmName] = value.replace("JDK ", "").split(", ");
    else if (label === "Benchmark" && settings.mode) {
      this.trials.push({ entry: newEntry(value, settings), iterations: [], finished: false });
    } else if (label === "Parameters" && entry) {
      const pairs = value.slice(1, -1).split(/, (?=\w+ = )/);
      entry.params = Object.fromEntries(pairs.map((pair) => pair.split(/ = (.*)/, 2)).filter(([, text]) => text));
    }
  }

  private readProgress(text: string): void {
    const trial = this.trials.at(-1);
    if (!trial) return;
    const [, digits, unit] = ITERATION.exec(text) ?? [];
    if (digits && unit && WHOLE_UNIT.test(unit)) {
      trial.iterations.push(scoreIn(digits) ?? Number.NaN);
      trial.unit = unit;
    } else if (text.endsWith("<failure>")) trial.entry.failure = "it threw an exception";
    else if (text.includes("<forked VM failed")) trial.entry.failure = "its JVM died";
    else if (/^Result[ :]/.test(text)) trial.finished = true;
  }

  private openTable([, prefix = "", params = ""]: RegExpExecArray): void {
    if (this.table) this.closeRun();
    const trials = groupBy(this.trials, ({ entry }) => keyOf(entry));
    this.table = { prefix: prefix.trim(), params: params.match(/[^\s()]+/g) ?? [], trials };
  }

  private readRow(row: string, line: number): void {
    const { table } = this;
    const text = row.trim().slice(table?.prefix.length).trim();
    const mode = MODE.exec(text);
    if (!table || !mode) return;
    const left = text.slice(0, mode.index).trim();
    const spaced = left.split(/ {2,}/);
    const [name = "", ...values] = spaced.length === table.params.length + 1 ? spaced : left.split(/ +/);
    const [, count, written = "", unit = ""] = SCORE.exec(text.slice(mode.index + mode[0].length)) ?? [];
    const metric = { score: scoreIn(written), scoreUnit: unit };
    const [benchmark = "", secondary] = name.split(/:(.*)/, 2);
    if (secondary !== undefined) {
      if (table.last) table.last.secondaryMetrics = { ...table.last.secondaryMetrics, [secondary]: metric };
      if (table.last && /(^|·)p0\.50$/.test(secondary))
        table.last.primaryMetric.scorePercentiles ??= { "50.0": metric.score };
      return;
    }
    table.last = undefined;
    if (values.length !== table.params.length || !WHOLE_UNIT.test(unit)) {
      this.results.unreadable(text, line);
      this.results.sign = "has a row that cannot be read";
      return;
    }
    if (written.includes(" ")) {
      this.results.warn(
        `JMH printed only the magnitude of ${quoted(benchmark)}. Give it a smaller unit with -tu.`,
        line,
      );
    }
    const params = table.params.map((key, at) => [key, values[at]]).filter(([, value]) => value !== "N/A");
    const own = newEntry(benchmark, { mode: mode[1], params: Object.fromEntries(params) });
    const trial = table.trials.get(keyOf(own))?.shift();
    const whole = trial?.unit === unit && trial.iterations.length === Number(count ?? 1);
    table.last = trial?.entry ?? own;
    table.last.primaryMetric = { ...metric, rawData: whole ? [trial.iterations] : [] };
    if (!trial) this.entries.push(own);
  }

  /** A benchmark that was announced and has no row keeps its iterations if it finished, and fails otherwise. */
  private closeRun(): void {
    for (const { entry, iterations, unit, finished } of this.trials) {
      this.entries.push(entry);
      if (entry.primaryMetric.scoreUnit) continue;
      if (!entry.failure) this.results.sign = "stops before the end of JMH's table";
      if (finished) entry.primaryMetric = { scoreUnit: unit, rawData: [iterations] };
      else entry.failure ??= "it started, and printed no score";
    }
    if (this.trials.length > 0 && !this.table) this.results.sign = "stops before JMH's table";
    [this.trials, this.table] = [[], undefined];
  }

  found(): boolean {
    return this.entries.length + this.trials.length > 0;
  }

  end(): void {
    this.closeRun();
    this.read(this.entries);
  }
}
