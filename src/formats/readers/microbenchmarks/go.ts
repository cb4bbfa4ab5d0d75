import type { Direction, Measurement } from "../../../model/run.js";
import type { Figure } from "../../figure.js";
import { workAtRate } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { asObject, asText, tryParseJson } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

const NOT_FINITE = /^(?:NaN|[-+]?Inf)$/;
/** What remains of a unit such as "ns/op" in a truncated line. */
const CUT_UNIT = /^n$|\/o?$/;

const STANDARD = new Map<string, Partial<Figure>>([
  ["ns/op", { metric: "time" }],
  ["sec/op", { metric: "time" }],
  // One-off allocations, averaged over the iterations, make this vary by a few bytes.
  ["B/op", { metric: "memory", minChange: 8 }],
  ["allocs/op", { metric: "allocs" }],
  ["MB/s", { metric: "bandwidth" }],
]);

function metricOf(unit: string): string {
  return STANDARD.get(unit)?.metric ?? unit;
}

interface Figures {
  iterations: number;
  figures: Figure[];
  /** False if something unreadable follows them. */
  whole: boolean;
}

/** Reads "ITERATIONS VALUE UNIT [VALUE UNIT]...". */
function figuresIn(text: string): Figures | undefined {
  const [count = "", ...fields] = text.trim().split(/\s+/);
  if (!/^\d+$/.test(count)) return undefined;
  const figures: Figure[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [digits = "", unit = ""] = fields.slice(at, at + 2);
    const value = NOT_FINITE.test(digits) ? null : parseNumber(digits);
    if (value === undefined || unit === "" || CUT_UNIT.test(unit) || parseNumber(unit) !== undefined) break;
    figures.push({ metric: metricOf(unit), unit, value, minChange: STANDARD.get(unit)?.minChange });
  }
  if (figures.length === 0) return undefined;
  return { iterations: Number(count), figures, whole: 2 * figures.length === fields.length };
}

/** Finds figures that the benchmark's own output pushed aside or to a later line, by the tab after their count. */
function displacedFigures(text: string): Figures | undefined {
  const tab = text.indexOf("\t");
  if (tab < 0 && !text.includes("/op")) return undefined;
  const found = figuresIn(tab < 0 ? text : text.slice(text.lastIndexOf(" ", tab) + 1));
  return found?.whole ? found : undefined;
}

/** Go appends "-N" for GOMAXPROCS, unless that is 1. A sub-benchmark's own name may end so too: "llama-7". */
const SUFFIX = /-([1-9]\d{0,3})$/;

/** Returns a function that splits off the "-N". The log's other names show whether it is GOMAXPROCS. */
function procsSplitter(measurements: Measurement[]): (printed: string) => { name: string; procs: string } {
  const names = new Set(measurements.map(({ params }) => params?.name ?? ""));
  const ranOnOne = [...names].some((name) => !SUFFIX.test(name));
  return (printed) => {
    const suffix = SUFFIX.exec(printed);
    const name = printed.slice(0, suffix?.index);
    // A function's name cannot hold a dash, and `-cpu 1,2` prints each name both with and without the suffix.
    const isProcs = !printed.includes("/") || !ranOnOne || names.has(name);
    return suffix?.[1] && isProcs ? { name, procs: suffix[1] } : { name: printed, procs: "1" };
  };
}

const STACK_FRAME = /\.(Benchmark\w*)[(.]/;

interface BenchmarkName {
  name: string;
  /** The name lacks its "-N", as it does when a benchmark fails on its trial run. */
  bare: boolean;
}

interface GoFailure extends Partial<BenchmarkName> {
  pkg?: string;
  failure: string;
}

/** Collects failures package by package. A benchmark may be named before its package, and a panic names neither. */
class GoFailures {
  readonly all: GoFailure[] = [];
  private inPackage: GoFailure[] = [];
  private crash?: GoFailure;

  add(benchmark: BenchmarkName, failure: string): void {
    // A parent fails with its sub-benchmark, and never has a figure of its own.
    if (this.inPackage.at(-1)?.name?.startsWith(`${benchmark.name}/`)) return;
    this.inPackage.push({ ...benchmark, failure });
  }

  unfinished(benchmark: BenchmarkName): void {
    if (this.crash?.name !== benchmark.name) this.add(benchmark, "it started, and printed no result");
  }

  crashed(message: string, running: BenchmarkName | undefined): void {
    this.crash ??= { ...running, failure: message.slice(0, 200) };
  }

  /** Looks for the benchmark's name in a line of a crash's stack trace. */
  trace(text: string): void {
    if (!this.crash || this.crash.name) return;
    const name = STACK_FRAME.exec(text.slice(0, 1000))?.[1];
    if (name) Object.assign(this.crash, { name, bare: true });
  }

  /** The run continued, so the "panic:" line was only a benchmark's own output. */
  survived(): void {
    this.crash = undefined;
  }

  /** Ends a package. `failure` is the package's own, and is recorded only if none of its benchmarks failed. */
  close(pkg: string | undefined, failure?: string): void {
    if (this.crash) this.inPackage.push(this.crash);
    if (failure && this.inPackage.length === 0) this.inPackage.push({ failure });
    for (const found of this.inPackage) this.all.push({ ...found, pkg });
    [this.inPackage, this.crash] = [[], undefined];
  }
}

const NAME = /^(Benchmark(?!\p{Ll})\S*)(\s*)/u;
const SETTING = /^(goos|goarch|cpu|pkg):\s+(\S.*)/;
const UNIT_DIRECTION = /^Unit\s+(\S+)\s(?:.*\s)?better=(higher|lower)\b/;
const PACKAGE_END = /^(ok|FAIL)\s+(\S+)\s+(?:\d[\d.]*s|\(cached\)|\[(build|setup) failed\])/;
const CRASH = /^(?:panic: |fatal error: |signal: |\*\*\* Test killed)/;

/** The text in an event of `go test -json`. */
function outputIn(event: string): string {
  const parsed = tryParseJson(event);
  return parsed === undefined ? event : (asText(asObject(parsed).Output)?.replace(/\n$/, "") ?? "");
}

class GoLog implements LineReader {
  private readonly failures = new GoFailures();
  private readonly directions = new Map<string, Direction>();
  private pkg?: string;
  /** The benchmark that has been named but has no figures yet. `-v` prints a bare name first, for parents too. */
  private running?: BenchmarkName & { skipped?: true };
  private isGo = false;
  /** A package has begun or a result has been read, and no PASS or FAIL has followed it yet. */
  private open = false;

  constructor(private readonly results: Results) {}

  line(raw: string, line: number): void {
    const isEvent = raw.startsWith('{"') && raw.includes('"Action":');
    const text = (isEvent ? outputIn(raw) : raw).trimStart();
    if (this.readStatus(text) || this.readSetting(text) || this.readNamed(text, line)) return;
    const found = this.running && !this.running.bare ? displacedFigures(text) : undefined;
    if (this.running && found) this.record(this.running.name, found);
    else if (text.includes(" ns/op")) this.results.unreadable(text, line);
    else this.failures.trace(text);
  }

  private readSetting(text: string): boolean {
    const [, unit, better] = (text.startsWith("Unit") && UNIT_DIRECTION.exec(text.slice(0, 500))) || [];
    if (unit) this.directions.set(metricOf(unit), better === "higher" ? "higher" : "lower");
    const [, key, value = ""] = SETTING.exec(text) ?? [];
    this.isGo ||= key === "goos";
    this.open ||= key === "goos";
    if (key === "goos") this.results.describe({ os: value });
    else if (key === "goarch") this.results.describe({ arch: value });
    else if (key === "cpu" && this.isGo && !this.running) this.results.describe({ cpu: value });
    else if (key === "pkg" && !this.running) this.startPackage(value.trim());
    return Boolean(unit ?? key);
  }

  private startPackage(pkg: string): void {
    // Test binaries that are run without `go test` print no line to end a package.
    if (this.pkg !== undefined && this.pkg !== pkg) this.failures.close(this.pkg);
    this.open = true;
    this.pkg = pkg;
  }

  private readStatus(text: string): boolean {
    const [, status, pkg, stage] = PACKAGE_END.exec(text) ?? [];
    if (status) {
      this.isGo ||= stage !== undefined;
      if (status === "ok") this.failures.survived();
      this.abandon();
      const failure = stage
        ? `the package's ${stage} failed`
        : "the package failed, so its benchmarks may not have run";
      this.failures.close(stage ? pkg : (this.pkg ?? pkg), status === "FAIL" ? failure : undefined);
      this.pkg = undefined;
    } else if (text.startsWith("--- ")) {
      this.readVerdict(text);
    } else if (CRASH.test(text)) {
      this.failures.crashed(text, this.running);
    } else if (text.trimEnd() === "PASS") {
      this.failures.survived();
      if (this.running?.bare) this.running = undefined;
    } else return false;
    if (!text.startsWith("--- ")) this.open = false;
    return true;
  }

  private readVerdict(text: string): void {
    const [, verdict, name] = /^--- (FAIL|SKIP): (Benchmark\S*)/.exec(text) ?? [];
    if (!name) return;
    const { running } = this;
    const bare = running?.name === name ? running.bare : !(running?.bare && name.startsWith(`${running.name}-`));
    if (verdict === "FAIL") this.failures.add({ name, bare }, "the harness printed FAIL");
    this.isGo = true;
    this.running = undefined;
  }

  private readNamed(text: string, line: number): boolean {
    const at = text.indexOf("Benchmark");
    const [head = "", name, gap = ""] = (at >= 0 && NAME.exec(text.slice(at))) || [];
    // Other output without a line end may precede the name.
    if (!name || (at > 0 && !gap.includes("\t"))) return false;
    const rest = text.slice(at + head.length);
    const found = figuresIn(rest) ?? displacedFigures(rest);
    const bare = rest === "" && !gap.includes("\t") && !/^[^/]*-\d+$/.test(name);
    const damaged = !found?.whole && (/^\d+\s*(?:\s\d|$)/.test(rest) || rest.includes("/op") || found !== undefined);
    if (!found && rest !== "" && !gap.includes("\t") && !damaged && !rest.startsWith("--- ")) return false;
    this.abandon();
    this.running = { name, bare };
    if (damaged) this.results.unreadable(text, line);
    if (found) this.record(name, found);
    else this.readStatus(rest);
    return true;
  }

  private record(name: string, { iterations, figures }: Figures): void {
    // A benchmark that skips or panics after its trial run prints "0 NaN ns/op".
    this.running = iterations === 0 ? { name, bare: false, skipped: true } : undefined;
    if (iterations === 0) return;
    this.failures.survived();
    this.open = true;
    const [timed, rate] = ["ns/op", "MB/s"].map((wanted) => figures.find(({ unit }) => unit === wanted));
    const work = rate && { bytes: workAtRate(rate.value, 0.01, (timed?.value ?? 0) / 1000) };
    for (const { metric, unit, value, minChange } of figures) {
      const side = timed !== undefined && metric === "bandwidth";
      this.results.add({ name, params: { pkg: this.pkg }, metric, unit, value, minChange, side, work });
    }
  }

  /** Fails the running benchmark. A bare name may be a parent, so it fails only `atEnd` of the log. */
  private abandon(atEnd = false): void {
    const { running } = this;
    if (running && !running.skipped && (atEnd || !running.bare)) this.failures.unfinished(running);
    this.running = undefined;
  }

  /** For a run that was killed between two benchmarks. An excerpt of a log names no package, and is not marked. */
  private markUnfinished(): void {
    if (this.pkg === undefined) return;
    for (const measurement of this.results.measurements) {
      if (measurement.params?.pkg === this.pkg) measurement.unfinished = "the log stops before the package's PASS";
    }
  }

  end(): void {
    const { measurements } = this.results;
    if (!this.isGo && measurements.length === 0) return;
    if (this.open && !this.running) this.markUnfinished();
    if (this.open && (this.isGo || this.pkg !== undefined)) this.results.sign = "stops before its package's PASS";
    this.abandon(true);
    this.failures.close(this.pkg);
    const split = procsSplitter(measurements);
    const usual = split(measurements[0]?.params?.name ?? "").procs;
    for (const { name, bare, pkg, failure } of this.failures.all) {
      const printed = name && bare && usual !== "1" ? `${name}-${usual}` : name;
      this.results.add({ name: printed ?? "go test", params: { pkg }, unit: "ns", failure });
    }
    for (const measurement of measurements) {
      // The benchmark keeps the name as printed, while the parameters let `-4` be paired with `-8`.
      measurement.params = { ...measurement.params, ...split(measurement.params?.name ?? "") };
      measurement.better = this.directions.get(measurement.metric) ?? measurement.better;
    }
  }
}

const FAILURE_MARKERS = ["--- FAIL: Benchmark", "[build failed]", "[setup failed]"];

export const go: Format = {
  name: "go",
  aliases: ["go-bench", "benchfmt"],
  title: "Go: `go test -bench`, also with `-v` or `-json`",
  gated: "time, memory, allocs, and custom metrics with a direction",
  log: {
    markers: [" ns/op", " sec/op", " B/op", "goos: ", "ok  \t", ...FAILURE_MARKERS],
    start: (results) => new GoLog(results),
  },
};
