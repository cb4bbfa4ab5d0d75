// Measures two commits in turn on one machine, so that both meet the same noise.
// The first pair runs everything. Later pairs run only the benchmarks that still look changed.

import { judgeRace, nextBatch, openRows } from "../../judge/race.js";
import { type Row, worseBy } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { type Identity, IdentityMap } from "../../model/names.js";
import type { Policy } from "../../model/policy.js";
import {
  type Ending,
  endingOf,
  failureOf,
  type GpuState,
  type Measurement,
  type Pairs,
  type Run,
} from "../../model/run.js";
import { type Budget, type Case, withCaseParams } from "../../model/suite.js";
import { median } from "../../stats/quantiles.js";
import { type CaseRunner, hangLimit } from "../runner.js";
import { type Catalog, canSelect, filteredCase } from "./filter.js";

const DEFAULT_BUDGET = { runs: 6 };
/** How far a clear suspect may take the race past its budget: this many pairs, within the longer of the two times. */
const OVERTIME = { pairs: 30, runs: 24, seconds: 60 };
/** How often a pair is run again after the base, which worked at first, has failed. */
const BASE_RETRIES = 2;
/** How many pairs in a row are run again because a GPU was sick. After that, sickness is the machine's usual state. */
const SICK_RETRIES = 2;
/** A slowdown this large in the first pair is looked for in whole runs, if a filtered pair lacks half of it. */
const GLARING = 1;
/** On a busy machine three whole pairs in a row can be glaring by chance. A verdict needs at least five in any case. */
const WHOLE_RECHECKS = 4;
/** Where the filtered pair lies among the samples of a row that is rechecked. */
const FILTERED_PAIR = 1;

type SideName = keyof Pairs;

export interface RaceOptions {
  policy: Policy;
  budget?: Budget;
  signal?: AbortSignal;
  /** `left` is the seconds until the budget ends, and is negative in overtime. */
  onPair?(progress: { pairs: number; open: number; left: number }): void;
}

const nameOn = (side: SideName, row: Row) => (side === "base" ? (row.formerly ?? row) : row).benchmark;
const benchmarksIn = (run?: Run) => new Set(run?.measurements.map(({ benchmark }) => benchmark));

/** One side's figures, with a sample for each pair. */
class Samples {
  readonly measurements: Measurement[] = [];
  private readonly index = new IdentityMap<Measurement>();
  private readonly gpuStates = new Map<Measurement, (GpuState | undefined)[]>();

  ending: Ending = {};

  add({ measurements, ...rest }: Run): void {
    this.ending = endingOf([this.ending, rest]);
    for (const { samples: _, steps: _steps, warmup: _warmup, ...measurement } of measurements) {
      const known = this.index.get(measurement);
      const entry: Measurement = known ?? { ...measurement, samples: [] };
      if (!known) this.measurements.push(entry);
      this.index.set(entry, entry);
      if (measurement.value !== null) entry.samples?.push(measurement.value);
      else if (entry.samples?.length) entry.failure ??= "it gave no value in a later pair";
      if (entry.samples?.length) entry.value = median(entry.samples);
      entry.failure ??= measurement.failure;
      if (measurement.gpu || this.gpuStates.has(entry)) this.noteGpu(entry, measurement.gpu);
    }
  }

  /** A side counts as sick only if most of its runs were, since the interval allows for a few odd pairs. */
  private noteGpu(entry: Measurement, state?: GpuState): void {
    const states = this.gpuStates.get(entry) ?? Array.from({ length: Math.max(0, (entry.samples?.length ?? 0) - 1) });
    this.gpuStates.set(entry, states);
    states.push(state);
    const typical = states.toSorted((a, b) => (b?.slowdown ?? 0) - (a?.slowdown ?? 0))[states.length >> 1];
    // Both sides have one GPU, so a difference in their clocks is the code's doing.
    entry.gpu = typical?.fault ? { fault: typical.fault, slowdown: typical.slowdown } : undefined;
  }

  of(row: Identity): Measurement | undefined {
    return this.index.get(row);
  }
}

/** What the race knows of one case. Times are in seconds. */
interface Lane {
  one: Case;
  /** How long the base's last whole run took, and the last whole pair. */
  baseTime: number;
  pairTime: number;
  /** What one benchmark adds to a filtered pair. */
  timeEach?: number;
  pairs: number;
  baseFailures: number;
  /** A side failed, so there are no more pairs. */
  over?: boolean;
  /** The filter did not select what it was asked to. */
  unfiltered?: boolean;
}

export class Race {
  readonly warnings = new Set<string>();
  private readonly samples = { base: new Samples(), head: new Samples() };
  private readonly lanes = new Map<string, Lane>();
  private spent = 0;
  private sickPairs = 0;
  private plainRun?: number;

  constructor(
    readonly runners: Record<SideName, CaseRunner>,
    private readonly options: RaceOptions,
  ) {}

  get pairs(): Pairs {
    return {
      base: { measurements: this.samples.base.measurements, ...this.samples.base.ending },
      head: { measurements: this.samples.head.measurements, ...this.samples.head.ending },
    };
  }

  /** The case that a benchmark of the head belongs to. */
  caseOf(benchmark: string): Case | undefined {
    return this.lanes.get(benchmark)?.one;
  }

  /** How long the base's last whole run of that case took. */
  secondsOf(benchmark: string): number {
    return this.lanes.get(benchmark)?.baseTime ?? 0;
  }

  private catalogOf(side: SideName, { name }: Case): Catalog | undefined {
    return this.runners[side].catalogs.get(name);
  }

  /** How many benchmarks a whole run of the head has. */
  private countOf({ one }: Lane): number {
    return benchmarksIn(this.catalogOf("head", one)).size;
  }

  /** How to run just these rows on one side. Undefined where the whole case has to run. */
  private filterFor(side: SideName, { one, unfiltered }: Lane, rows?: Row[]) {
    const catalog = this.catalogOf(side, one);
    if (!rows || !catalog || unfiltered) return undefined;
    const names = new Set(rows.map((row) => nameOn(side, row)));
    const wanted = catalog.measurements.filter((measurement) => names.has(withCaseParams(one, measurement).benchmark));
    const filtered =
      wanted.length > 0 && wanted.length < catalog.measurements.length && filteredCase(one, catalog, wanted);
    return filtered ? { filtered, names } : undefined;
  }

  /** Runs one pair of a case: of these rows if it can be filtered, and otherwise whole. Returns the head's run. */
  private async pair(lane: Lane, rows?: Row[]): Promise<Run> {
    const { one } = lane;
    const filters = { base: this.filterFor("base", lane, rows), head: this.filterFor("head", lane, rows) };
    const whole = !filters.base || !filters.head;
    // The base goes first, to give the limit for a hang. After that a fixed order would always favour one side's caches.
    const baseFirst = lane.pairs === 0 || (lane.pairs > 1 && Math.random() < 0.5);
    const runs: Partial<Pairs> = {};
    let seconds = 0;
    for (const side of baseFirst ? (["base", "head"] as const) : (["head", "base"] as const)) {
      const [runner, filter] = [this.runners[side], whole ? undefined : filters[side]];
      const hangsAfter = side === "head" ? hangLimit(lane.baseTime) : undefined;
      // Builds and warm-up runs are not part of the budget.
      const prepared = await runner.measure(one, {
        warmup: lane.pairs === 0 ? one.suite.warmup : 0,
        repeat: 0,
        hangsAfter,
      });
      const start = performance.now();
      const run = failureOf(prepared)
        ? prepared
        : await runner.measure(one, { filtered: filter?.filtered, hangsAfter });
      const took = (performance.now() - start) / 1000;
      [runs[side], seconds, this.spent] = [run, seconds + took, this.spent + took];
      if (this.options.signal?.aborted) return run;
      if (side === "base" && whole && !failureOf(run)) lane.baseTime = took;
      const printed = benchmarksIn(run);
      if (filter && (failureOf(run) || [...filter.names].some((name) => !printed.has(name)))) {
        const why = failureOf(run)
          ? "made the command fail, or selected nothing"
          : "did not select the benchmarks that it was given";
        this.giveUpFilter(lane, why);
        return this.pair(lane, rows);
      }
    }
    const { base, head } = runs as Pairs;
    const sickness = [...base.measurements, ...head.measurements].find(({ gpu }) => gpu?.fault)?.gpu?.fault;
    this.sickPairs = sickness ? this.sickPairs + 1 : 0;
    if (sickness && !failureOf(base) && !failureOf(head) && this.sickPairs <= SICK_RETRIES) {
      if (this.sickPairs === 1) this.warnings.add(`a pair of ${one.name} was measured again, because ${sickness}.`);
      // The budget is for pairs that count.
      this.spent -= seconds;
      return this.pair(lane, rows);
    }
    const lacking = (run: Run, side: SideName) => {
      const printed = benchmarksIn(run);
      return (rows ?? []).filter((row) => !printed.has(nameOn(side, row)));
    };
    const fault =
      lane.pairs > 0 && !failureOf(head) && (failureOf(base) ?? (lacking(base, "base")[0] && "it lost a benchmark"));
    if (fault) {
      lane.over = ++lane.baseFailures > BASE_RETRIES;
      if (lane.over) this.warnings.add(`the race of ${one.name} ended early, because the base kept failing: ${fault}`);
      return head;
    }
    const gone = failureOf(head) ? [] : lacking(head, "head").flatMap((row) => this.samples.head.of(row) ?? []);
    this.samples.base.add(base);
    this.samples.head.add({
      ...head,
      measurements: [...head.measurements, ...gone.map((lost) => ({ ...lost, value: null }))],
    });
    lane.pairs++;
    lane.over = Boolean(failureOf(base) ?? failureOf(head));
    if (whole) lane.pairTime = seconds;
    else lane.timeEach = seconds / (filters.head?.names.size ?? 1);
    const all = this.countOf(lane);
    if (!whole && benchmarksIn(head).size === all && (filters.head?.names.size ?? 0) <= all / 4)
      this.giveUpFilter(lane, "selected every benchmark");
    for (const { benchmark } of head.measurements) this.lanes.set(benchmark, lane);
    return head;
  }

  private giveUpFilter(lane: Lane, why: string): void {
    lane.unfiltered = true;
    this.warnings.add(
      `the filter of ${lane.one.suiteName} ${why}, so the whole suite was run instead. Check \`filter\` in pacegate.yml.`,
    );
  }

  /** Runs a case's first pair, and returns the head's run. With `only`, and a catalog on each side, it is filtered too. */
  start(one: Case, only?: Row): Promise<Run> {
    const lane = { one, baseTime: 0, pairTime: 0, pairs: 0, baseFailures: 0 };
    if (one.suite.filter && !canSelect(one.suite.filter))
      this.giveUpFilter(lane, "holds neither {pattern} nor {names}");
    return this.pair(lane, only && [only]);
  }

  private estimate(lane: Lane, rows: Row[]): number {
    const selected = this.filterFor("head", lane, rows)?.names.size;
    if (selected === undefined) return lane.pairTime;
    return selected * (lane.timeEach ?? lane.pairTime / this.countOf(lane));
  }

  /** How much worse the head's best run is than the base's worst, among the pairs that `picks`. */
  private leastGap(row: Row, picks: (pair: number) => boolean): number {
    const [base = [], head = []] = [this.samples.base.of(row.formerly ?? row), this.samples.head.of(row)].map((side) =>
      side?.samples?.filter((_, pair) => picks(pair)),
    );
    const gaps = base.flatMap((before) => head.map((after) => (before > 0 ? worseBy(before, after, row.better) : 0)));
    return gaps.length > 0 ? Math.min(...gaps) : 0;
  }

  /** Whether a row is glaringly slow in every whole pair, and no filtered pair has shown half of that. */
  private isHidden(row: Row): boolean {
    const whole = this.leastGap(row, (pair) => pair !== FILTERED_PAIR);
    return whole >= GLARING && this.leastGap(row, (pair) => pair === FILTERED_PAIR) < whole / 2;
  }

  /**
   * A slowdown may show only beside the other benchmarks, as a leak does. So a glaring one that a filtered pair lacks
   * gets more whole pairs. If they all show it, only whole pairs count from then on.
   */
  private async recheckInWholeRuns(): Promise<void> {
    const { rows } = judgeRace(this.pairs, this.options.policy);
    const glaring = rows.filter((row) => row.pairs && this.isHidden(row));
    for (const [lane, own] of groupBy(glaring, ({ benchmark }) => this.lanes.get(benchmark))) {
      if (!lane || !this.filterFor("head", lane, own) || !this.filterFor("base", lane, own)) continue;
      const hidden = () =>
        lane.unfiltered || lane.over || this.options.signal?.aborted ? [] : own.filter((row) => this.isHidden(row));
      while (hidden().length > 0 && lane.pairs <= FILTERED_PAIR + WHOLE_RECHECKS)
        await this.pair(lane, lane.pairs === FILTERED_PAIR ? own : undefined);
      const confirmed = hidden();
      for (const row of confirmed) {
        for (const side of [this.samples.base.of(row.formerly ?? row), this.samples.head.of(row)])
          side?.samples?.splice(FILTERED_PAIR, 1);
      }
      if (confirmed.length > 0) this.giveUpFilter(lane, "hid a slowdown that shows only in whole runs");
    }
  }

  /** Settles every row that looks changed. */
  async finish(): Promise<void> {
    this.plainRun ??= this.spent / 2;
    // The recheck goes first, so that the budget pays for it.
    await this.recheckInWholeRuns();
    await this.settle(openRows);
  }

  /** Adds pairs until no row is open, or the budget and any overtime are spent. `open` picks the rows that need more. */
  async settle(open: (rows: Row[], overtime: boolean) => Row[]): Promise<void> {
    const { policy, budget = DEFAULT_BUDGET, signal, onPair } = this.options;
    this.plainRun ??= this.spent / 2;
    const { plainRun } = this;
    const limit = typeof budget === "number" ? budget : budget.runs * plainRun;
    const end = Math.max(limit, this.spent) + Math.max(OVERTIME.runs * plainRun, OVERTIME.seconds);
    for (let [pairs, extra] = [1, 0]; !signal?.aborted && extra < OVERTIME.pairs; pairs++) {
      const { rows } = judgeRace(this.pairs, policy);
      const plan = (overtime: boolean) => {
        const left = open(rows, overtime).filter(({ benchmark }) => this.lanes.get(benchmark)?.over === false);
        const batch = [...groupBy(nextBatch(left, rows), ({ benchmark }) => this.lanes.get(benchmark))];
        return { left, batch, ends: batch.reduce((sum, [lane, own]) => sum + this.estimate(lane, own), this.spent) };
      };
      const overtime = extra > 0 || plan(false).ends > limit;
      const { left, batch, ends } = plan(overtime);
      onPair?.({ pairs, open: left.length, left: limit - this.spent });
      if (batch.length === 0 || ends > end) return;
      if (overtime) extra++;
      for (const [lane, own] of batch) if (!signal?.aborted) await this.pair(lane, own);
    }
  }
}
