import type { Direction } from "../../model/run.js";
import type { Format, LineReader } from "../format.js";
import { asObject, asText } from "../input/json.js";
import type { Results } from "../results.js";
import { type Culprit, GoFailures } from "./go/failures.js";
import { displacedFigures, type Figures, figuresIn, metricOf } from "./go/figures.js";
import { procsSplitter, withProcs } from "./go/names.js";

const NAME = /^(Benchmark(?!\p{Ll})\S*)(\s*)/u;
const SETTING = /^(goos|goarch|cpu|pkg):\s+(\S.*)/;
const UNIT_DIRECTION = /^Unit\s+(\S+)\s(?:.*\s)?better=(higher|lower)\b/;
const PACKAGE_END = /^(ok|FAIL)\s+(\S+)\s+(?:\d[\d.]*s|\(cached\)|\[(build|setup) failed\])/;
const CRASH = /^(?:panic: |fatal error: |signal: |\*\*\* Test killed)/;

/** The text in an event of `go test -json`. */
function outputIn(event: string): string {
  try {
    return asText(asObject(JSON.parse(event)).Output)?.replace(/\n$/, "") ?? "";
  } catch {
    return event;
  }
}

class GoLog implements LineReader {
  private readonly failures = new GoFailures();
  private readonly directions = new Map<string, Direction>();
  private pkg?: string;
  /** Named, and without figures so far. `-v` prints a bare name first, for parents too. */
  private running?: Culprit & { skipped?: true };
  private isGo = false;
  /** A result has come, and no PASS or FAIL after it. */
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
    if (key === "goos") this.results.describe({ os: value });
    else if (key === "goarch") this.results.describe({ arch: value });
    else if (key === "cpu" && this.isGo && !this.running) this.results.describe({ cpu: value });
    else if (key === "pkg" && !this.running) this.startPackage(value.trim());
    return Boolean(unit ?? key);
  }

  private startPackage(pkg: string): void {
    // Test binaries that are run without `go test` print no line to end a package.
    if (this.pkg !== undefined && this.pkg !== pkg) this.failures.close(this.pkg);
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
    // Output with no line end may stand before the name.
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
    const timed = figures.some(({ metric }) => metric === "time");
    for (const { metric, unit, value, minChange } of figures) {
      const side = timed && metric === "bandwidth";
      this.results.add({ name, params: { pkg: this.pkg }, metric, unit, value, minChange, side });
    }
  }

  /** `atEnd`: the log stops here, so a bare name is no parent either. */
  private abandon(atEnd = false): void {
    const { running } = this;
    if (running && !running.skipped && (atEnd || !running.bare)) this.failures.unfinished(running);
    this.running = undefined;
  }

  /** Killed between two benchmarks, so none of them is to blame. Lines that were picked out of a log name no package. */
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
    this.abandon(true);
    this.failures.close(this.pkg);
    const split = procsSplitter(measurements);
    const usual = split(measurements[0]?.params?.name ?? "").procs;
    for (const { name, bare, pkg, failure } of this.failures.all) {
      const printed = name && bare ? withProcs(name, usual) : name;
      this.results.add({ name: printed ?? "go test", params: { pkg }, unit: "ns", failure });
    }
    for (const measurement of measurements) {
      // The benchmark keeps the name as printed, while the parameters let -4 be paired with -8.
      measurement.params = { ...measurement.params, ...split(measurement.params?.name ?? "") };
      measurement.better = this.directions.get(measurement.metric) ?? measurement.better;
    }
  }
}

export const go: Format = {
  name: "go",
  aliases: ["go-bench", "benchfmt"],
  title: "Go: `go test -bench`, also with `-v` or `-json`",
  gated: "time, memory, allocs, and custom metrics with a direction",
  log: {
    markers: [
      " ns/op",
      " sec/op",
      " B/op",
      "goos: ",
      "ok  \t",
      "--- FAIL: Benchmark",
      "[build failed]",
      "[setup failed]",
    ],
    start: (results) => new GoLog(results),
  },
};
