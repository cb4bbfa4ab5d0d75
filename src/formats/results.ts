import type { EnvironmentKey } from "../model/environment.js";
import { located, PacegateError, type Place } from "../model/error.js";
import type { Golden } from "../model/golden.js";
import { LazyIndex } from "../model/names.js";
import type { ColumnChoice, ReadOptions } from "../model/reading.js";
import { type Measurement, steadySamples } from "../model/run.js";
import type { Shard } from "../model/shard.js";
import { MAX_MEASUREMENTS, MAX_NAME_LENGTH } from "../model/size-limits.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { grouped, listed, plural, quoted } from "../model/text/words.js";
import { metricFor, parseUnit } from "../model/units.js";
import { median } from "../stats/quantiles.js";
import { type Figure, measurementOf, textsOf, workIn } from "./figure.js";
import { asText } from "./input/json.js";
import { hashOfName, MeasurementCounter, tooManyMeasurements } from "./measurement-limit.js";
import { Namesakes } from "./namesakes.js";
import { folded, namesIn, type Overrides } from "./overrides.js";

const MAX_WARNINGS = 20;
/** Past this many measurements, figures are counted before they are converted, which takes ten times as long. */
const MANY_MEASUREMENTS = 10_000;

/** A file that holds no results. If it is one of several, it is skipped with a warning. */
export class NoResults extends PacegateError {
  constructor(
    message: string,
    place: Place,
    /** What suggests that the file was meant to hold results. It completes "the file …". */
    readonly sign?: string,
  ) {
    super(message, place);
  }
}

/** Whether any of its numbers is infinite. An infinite limit, for one, would let every result pass. */
function overflows({ value, minChange, limit, steps }: Measurement): boolean {
  const isInfinite = (number?: number | null) => Math.abs(number ?? 0) === Number.POSITIVE_INFINITY;
  if (limit && [limit.worse, limit.better, limit.absolute].some(isInfinite)) return true;
  return isInfinite(value) || isInfinite(minChange) || steps?.some(isInfinite) === true;
}

/** Collects what a reader finds in one file. It converts units, and merges repeats of a figure into samples. */
export class Results {
  readonly environment: Record<string, string> = {};
  commit?: string;
  date?: string;
  machine?: string;
  suite?: string;
  shard?: Shard;
  subset?: true;
  golden?: Golden;
  /** The file is marked as golden, but was given as the current results. */
  goldenAsResults?: boolean;
  columns?: ColumnChoice[];
  /** What suggests that results were lost. It completes "the file …". */
  sign?: string;
  /** The signs that a saved run brings from the files that it was read from. */
  incomplete?: string[];
  closed?: boolean;
  private readonly converted: Measurement[] = [];
  /** Figures that are counted and not yet converted. A file past the limit is refused while they wait. */
  private waiting: Figure[] = [];
  private counter?: MeasurementCounter;
  private readonly namesakes = new Namesakes();
  private readonly index = new LazyIndex(this.converted, (measurement) => measurement);
  private readonly warnings: string[] = [];
  private unshownWarnings = 0;
  private latestTime?: Measurement;
  private readonly states = new Map<unknown, unknown>();

  constructor(
    readonly file: string,
    readonly overrides: Overrides,
    /** The name for figures that have none. */
    readonly label?: string,
  ) {}

  get options(): ReadOptions {
    return this.overrides.options;
  }

  get measurements(): Measurement[] {
    this.convertWaiting();
    return this.converted;
  }

  /** The measurement that `Overrides.like` has in the place of the next one here. */
  nextLike(): Measurement | undefined {
    return this.overrides.like?.measurements[this.converted.length];
  }

  get isEmpty(): boolean {
    return this.converted.length === 0;
  }

  warn(message: string, line?: number): void {
    if (this.warnings.length >= MAX_WARNINGS) this.unshownWarnings++;
    else this.warnings.push(located(withoutSecrets(message), { file: this.file, line }));
  }

  /** Warns of a line that looks like a result but cannot be read. */
  unreadable(text: string, line?: number): void {
    this.warn(`this looks like a result, but cannot be read: ${quoted(text.trim())}`, line);
  }

  error(message: string, line?: number): PacegateError {
    return new PacegateError(message, { file: this.file, line });
  }

  /** Records facts about the machine. Only the listed keys are accepted, so that no secret is copied by accident. */
  describe(facts: Partial<Record<EnvironmentKey, unknown>>): void {
    Object.assign(this.environment, textsOf(facts));
  }

  /** Records the commit, unless the harness wrote something other than a hash, such as "unversioned". */
  describeCommit(written: unknown): void {
    this.commit = asText(written)?.match(/^[0-9a-f]{7,64}$/)?.[0];
  }

  /** What a reader remembers between the documents of one file. Each `create` is called once for a file. */
  stateOf<State>(create: () => State): State {
    if (!this.states.has(create)) this.states.set(create, create());
    return this.states.get(create) as State;
  }

  add(figure: Figure): void {
    if (this.converted.length < MANY_MEASUREMENTS) {
      this.convert(figure);
      return;
    }
    this.counter ??= this.startCounting();
    const name = figure.name ?? this.options.name ?? this.label;
    this.counter.add(hashOfName(name, figure.params), figure.metric ?? metricFor(parseUnit(figure.unit)));
    // Repeats take less memory as samples, so they are not left to pile up.
    if (this.waiting.push(figure) > 2 * this.counter.count) this.convertWaiting();
  }

  private startCounting(): MeasurementCounter {
    const counter = new MeasurementCounter(this.file);
    for (const { params, metric } of this.converted) counter.add(hashOfName(params?.name, params), metric);
    return counter;
  }

  private convertWaiting(): void {
    if (this.waiting.length === 0) return;
    const figures = this.waiting;
    this.waiting = [];
    for (const figure of figures) this.convert(figure);
  }

  private convert(figure: Figure): void {
    const metric = figure.metric ?? metricFor(parseUnit(figure.unit));
    const unit = parseUnit(
      this.overrides.unit.for(metric) ?? (figure.unit || (!figure.quality && this.overrides.unit.general) || ""),
    );
    const name = figure.name ?? this.options.name ?? this.label;
    const measurement = measurementOf(figure, { name, metric, unit, golden: this.golden !== undefined });
    if (metric === "time") this.latestTime = measurement;
    else if (figure.tellsWork) this.deriveWork(measurement);
    if (figure.origin) this.namesakes.place(measurement, figure.origin);
    const earlier = figure.highest ? this.index.find(measurement) : undefined;
    if (!earlier) this.put(measurement);
    else Object.assign(earlier, { value: Math.max(earlier.value ?? 0, measurement.value ?? 0) });
  }

  private deriveWork({ unit, value }: Measurement): void {
    const time = this.latestTime;
    if (!time?.value || !value) return;
    const work = workIn({ [unit === "B/s" ? "bytes" : "items"]: Math.round(value * time.value) });
    if (work) time.work = { ...time.work, ...work };
  }

  /** Adds a measurement that is already in base units. If it repeats an earlier one, merges them and returns that. */
  put(measurement: Measurement, knownToBeNew = false): Measurement | undefined {
    this.convertWaiting();
    if (overflows(measurement)) {
      throw this.error(`${quoted(measurement.benchmark)} has a number too large to hold. Check it and its unit.`);
    }
    const earlier = knownToBeNew ? undefined : this.index.find(measurement);
    if (earlier) {
      this.merge(earlier, measurement);
      return earlier;
    }
    const tooLong = [measurement.benchmark, measurement.metric].find((name) => name.length > MAX_NAME_LENGTH);
    if (tooLong) {
      throw this.error(`the name ${quoted(tooLong, 40)} is over ${grouped(MAX_NAME_LENGTH)} characters. Shorten it.`);
    }
    if (this.converted.push(measurement) > MAX_MEASUREMENTS) throw tooManyMeasurements(this.file);
    return undefined;
  }

  private merge(into: Measurement, more: Measurement): void {
    const samplesOf = (m: Measurement) => steadySamples(m) ?? (m.value === null ? [] : [m.value]);
    const [samples, added] = [samplesOf(into), samplesOf(more)];
    const name = `${quoted(into.benchmark)} (${into.metric})`;
    if (samples.length > 0 && added.length > 0 && into.unit !== more.unit) {
      const units = `${quoted(into.unit)} and in ${quoted(more.unit)}`;
      throw this.error(`${name} is given in ${units}. Give each metric a name of its own.`);
    }
    if (more.failure) into.failure ??= more.failure;
    if (more.unfinished) into.unfinished ??= more.unfinished;
    if (more.doubt) into.doubt ??= more.doubt;
    // A harness writes 0 or -1 for a repeat that crashed, which would drag the median down.
    const signs = [samples[0], added[0]].map(
      (sample) => sample !== undefined && into.unit === "s" && Math.sign(sample),
    );
    if (signs.includes(1) && (signs.includes(0) || signs.includes(-1)))
      into.failure ??= "a repeat has a time of zero or less";
    if (!into.failure && (samples.length === 0) !== (added.length === 0)) {
      this.warn(`a repeat of ${name} has no value, and is left out of its samples.`);
    }
    if (added.length === 0) return;
    if (samples.length === 0) Object.assign(into, { unit: more.unit, better: more.better });
    for (const sample of added) samples.push(sample);
    into.samples = samples;
    if (into.steps || into.warmup) Object.assign(into, { steps: undefined, warmup: undefined, sampleCount: undefined });
  }

  /** Computes each value from its samples, and applies the options that hold for every format. */
  finish(): { measurements: Measurement[]; warnings: string[] } {
    for (const name of this.namesakes.settle(this.measurements)) {
      this.warn(`several benchmarks are called ${quoted(name)}, and are told apart by their order. Give each a name.`);
    }
    // For a table, `--metric` was applied when its columns were chosen.
    const measurements = this.columns ? this.measurements : this.chosen();
    const { better } = this.overrides;
    if (this.options.warmup !== undefined) this.setWarmup(measurements, this.options.warmup);
    const onlyUnknown = better.general && measurements.some((m) => m.better === "unknown" && !m.side);
    for (const measurement of measurements) {
      const samples = steadySamples(measurement);
      if (samples) measurement.value = samples.length > 0 ? median(samples) : null;
      const general =
        (onlyUnknown || measurement.quality) && measurement.better !== "unknown" ? undefined : better.general;
      measurement.better = better.for(measurement.metric) ?? general ?? measurement.better;
    }
    const more = this.unshownWarnings > 0 ? [`${this.file}: and ${plural(this.unshownWarnings, "more warning")}.`] : [];
    return { measurements, warnings: [...this.warnings, ...more] };
  }

  /** The last sample is always kept, since warm-up affects it least. */
  private setWarmup(measurements: Measurement[], wanted: number): void {
    let short: Measurement | undefined;
    for (const measurement of measurements) {
      if (!measurement.samples) continue;
      const warmup = Math.min(wanted, measurement.samples.length - 1);
      measurement.warmup = warmup > 0 ? warmup : undefined;
      if (warmup < wanted && !measurement.side) short ??= measurement;
    }
    if (!short) return;
    const has = `${quoted(short.benchmark)} (${short.metric}) has ${plural(short.samples?.length ?? 0, "sample")}`;
    this.warn(
      `${has}, which a warm-up of ${wanted} would use up, so the last is kept. Run longer, or lower --warmup (\`warmup\` in pacegate.yml).`,
    );
  }

  private chosen(): Measurement[] {
    const wanted = namesIn(this.options.metric).map(folded);
    if (wanted.length === 0) return this.measurements;
    const chosen = this.measurements.filter(({ metric }) => wanted.includes(folded(metric)));
    const metrics = [...new Set(this.measurements.map(({ metric }) => metric))];
    const missing = wanted.filter((name) => !metrics.some((metric) => folded(metric) === name));
    const complaint = `there is no metric ${listed(missing.map((name) => quoted(name)))}; it has ${listed(metrics, 30)}.`;
    if (chosen.length === 0) throw new NoResults(complaint, { file: this.file });
    if (missing.length > 0) this.warn(complaint);
    return chosen.map(({ side: _, ...gated }) => gated);
  }
}
