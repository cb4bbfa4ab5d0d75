// A service level objective turns a load sweep into one figure: the best throughput of the points that meet it.
// The figure is worked out for both sides whenever they are judged, so a new objective is never a change of the code.

import type { Row } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { type LoadPoint, type LoadSweep, loadSweeps, metricKey, SLO_METRIC } from "../model/load-sweeps.js";
import type { Policy, Slo } from "../model/policy.js";
import type { Measurement, Run } from "../model/run.js";
import { formatValue, listed, quoted } from "../model/text/words.js";
import { parseAmount } from "../model/units.js";
import { exceeds } from "./methods/finding.js";
import { figureOf } from "./series.js";

interface Bound {
  metric: string;
  value: number;
  unit?: string;
}

/** A baseline that misses the objective excuses a miss up to this many times its own. */
const EXCUSED_MISS = 3;

type Sweep = LoadSweep<Measurement>;
type Point = LoadPoint<Measurement>;

function boundsOf(slo: Slo = {}): Bound[] {
  return Object.entries(slo).map(([metric, amount]) => {
    const parsed = typeof amount === "string" || typeof amount === "number" ? parseAmount(amount) : undefined;
    if (parsed) return { metric: metricKey(metric), ...parsed };
    throw new PacegateError(`slo has ${quoted(String(amount))} for ${quoted(metric)}. Write an amount, such as 500ms.`);
  });
}

const sweepsIn = ({ measurements }: Run, bounds: Bound[]) =>
  loadSweeps(
    measurements,
    bounds.map(({ metric }) => metric),
  );

/** How far a point is past a bound, as a ratio. A figure for which higher is better has a floor, and any other a ceiling. */
function excess({ figures }: Point, bound: Bound): number {
  const figure = figures.get(bound.metric);
  const value = figureOf(figure);
  if (value === undefined || figure?.unit !== (bound.unit ?? figure?.unit)) return Number.POSITIVE_INFINITY;
  const [low, high] = figure?.better === "higher" ? [value, bound.value] : [bound.value, value];
  return exceeds(high, low) ? Math.min(Math.abs(high / low), Number.MAX_VALUE) : 0;
}

function bestOf({ points }: Sweep, bounds: Bound[]): Point | undefined {
  const rate = (point: Point) => figureOf(point.throughput) ?? 0;
  return points
    .filter((point) => rate(point) > 0 && bounds.every((bound) => excess(point, bound) === 0))
    .sort((a, b) => rate(b) - rate(a))[0];
}

/** "ttft.p99 at most 500 ms" */
function objectiveOf({ points }: Sweep, bounds: Bound[]): string {
  const each = bounds.map(({ metric, value, unit }) => {
    const figure = points.find(({ figures }) => figures.has(metric))?.figures.get(metric);
    const side = figure?.better === "higher" ? "at least" : "at most";
    return `${metric} ${side} ${formatValue(value, unit ?? figure?.unit ?? "")}`;
  });
  return each.join(" and ");
}

const worstExcess = (point: Point, bounds: Bound[]) => Math.max(...bounds.map((bound) => excess(point, bound)));

/** How many times its nearest point is past the objective. It is 1 if a point meets it. */
function missOf({ points }: Sweep, bounds: Bound[]): number {
  return Math.max(1, Math.min(...points.map((point) => worstExcess(point, bounds))));
}

function whyUnmet(sweep: Sweep, bounds: Bound[]): string {
  const worst = (point: Point) => worstExcess(point, bounds);
  const nearest = sweep.points.reduce((a, b) => (worst(b) < worst(a) ? b : a));
  const misses = bounds.flatMap((bound) => {
    const figure = nearest.figures.get(bound.metric);
    const value = figureOf(figure);
    if (excess(nearest, bound) === 0) return [];
    return value === undefined ? `no ${bound.metric}` : `${bound.metric} ${formatValue(value, figure?.unit ?? "")}`;
  });
  return `no point has ${objectiveOf(sweep, bounds)}; the nearest, ${nearest.load}, has ${misses.join(" and ") || "no throughput"}`;
}

function figureFor(sweep: Sweep, bounds: Bound[]): Measurement {
  const best = bestOf(sweep, bounds);
  // The work is that of the lightest load, since the best point is not the same one in every run.
  const { unit, work } = (sweep.points[0] as Point).throughput;
  return {
    benchmark: sweep.name,
    metric: SLO_METRIC,
    unit,
    better: "higher",
    value: best?.throughput.value ?? null,
    params: sweep.params,
    notes: { slo: objectiveOf(sweep, bounds), ...(best && { "best point": best.load }) },
    ...(work && { work }),
    ...(!best && { failure: whyUnmet(sweep, bounds) }),
  };
}

function withFigures(run: Run, sweeps: Sweep[], bounds: Bound[]): Run {
  if (run.golden) return run;
  const points = run.measurements.filter(({ metric }) => metric !== SLO_METRIC);
  return { ...run, measurements: [...points, ...sweeps.map((sweep) => figureFor(sweep, bounds))] };
}

/** The run with the figure of each of its sweeps. */
export function withSloFigures(run: Run, slo?: Slo): Run {
  const bounds = boundsOf(slo);
  return bounds.length > 0 ? withFigures(run, sweepsIn(run, bounds), bounds) : run;
}

/** Why the objective cannot be applied to a run, if it cannot. A run that crashed is judged as such. */
export function sloFault({ measurements }: Run, slo?: Slo): string | undefined {
  const bounds = boundsOf(slo);
  for (const { metric, value, unit } of bounds) {
    const figure = measurements.find((one) => metricKey(one.metric) === metric && figureOf(one) !== undefined);
    if (!figure) {
      if (measurements.every((one) => figureOf(one) === undefined)) return undefined;
      const metrics = listed([...new Set(measurements.map((one) => one.metric))], 20);
      return `slo names ${quoted(metric)}, but the results have only ${metrics}. Name one of those, or put slo under the suite that it is for.`;
    }
    if (unit === undefined && figure.unit === "s") return `slo gives ${metric} no unit. Write ${value}ms or ${value}s.`;
    if (unit !== undefined && unit !== figure.unit)
      return `slo gives ${metric} in ${quoted(unit)}, but the results have it in ${quoted(figure.unit)}. Correct the slo, or give the metric a unit with the setting \`unit\`.`;
  }
  return bounds.length > 0 && sweepsIn({ measurements }, bounds).length === 0
    ? "slo needs a throughput as well as the metrics that it names, and the results have none."
    : undefined;
}

interface Sides {
  baseline: Run[];
  current: Run[];
  policy?: Policy;
}

interface SweepResult extends NonNullable<Row["slo"]> {
  /** Every run misses the objective by far more than the baseline does. */
  farWorse: boolean;
}

const benchmarksOf = (run?: Run) => new Set(run?.measurements.map(({ benchmark }) => benchmark));

/**
 * Adds the figures to both sides. Also returns each sweep's objective, and the points that decide it: the best of each
 * side. A repeat or a later pair may hold only those, and then takes the other points from the first run.
 */
export function applySlo<T extends Sides>(input: T): { input: T; sweeps?: Map<string, SweepResult> } {
  const { baseline, current, policy } = input;
  const [bounds, [first], paired] = [boundsOf(policy?.slo), current, policy?.method === "paired"];
  if (bounds.length === 0 || !first || sloFault(first, policy?.slo)) return { input };
  const measured = benchmarksOf(first);
  const newest = paired ? baseline[0] : baseline.at(-1);
  // A golden file has the figure of the whole sweep only, which a part of it cannot be expected to reach.
  const lacks = ({ benchmark, metric }: Measurement) => metric !== SLO_METRIC && !measured.has(benchmark);
  if (policy?.partial && newest?.golden && newest.measurements.some(lacks)) return { input };
  const alike = (run: Run) =>
    policy?.partial ? { ...run, measurements: run.measurements.filter((one) => !lacks(one)) } : run;

  const before = new Map((newest ? sweepsIn(alike(newest), bounds) : []).map((sweep) => [sweep.name, sweep]));
  const isFarWorse = (sweep: Sweep) => {
    const old = before.get(sweep.name);
    const far = (one: Sweep) => old && exceeds(missOf(one, bounds) / missOf(old, bounds), EXCUSED_MISS);
    const again = (run: Run) => sweepsIn(run, bounds).filter((one) => one.name === sweep.name);
    return Boolean(far(sweep)) && current.slice(1).flatMap(again).every(far);
  };
  const sweeps = new Map(
    sweepsIn(first, bounds).map((sweep) => {
      const best = [sweep, before.get(sweep.name)].flatMap((side) => (side && bestOf(side, bounds)?.benchmark) ?? []);
      const points = [...new Set(best)].filter((benchmark) => measured.has(benchmark));
      return [sweep.name, { objective: objectiveOf(sweep, bounds), points, farWorse: isFarWorse(sweep) }];
    }),
  );
  const whole = (run: Run) => withFigures(run, sweepsIn(alike(run), bounds), bounds);
  const repeat = (run: Run, at: number, runs: Run[]) => {
    if (at === 0) return whole(run);
    const held = benchmarksOf(run);
    const rest = runs[0]?.measurements.filter(({ benchmark }) => !held.has(benchmark)) ?? [];
    const filled = sweepsIn(alike({ measurements: [...run.measurements, ...rest] }), bounds);
    const decided = filled.filter(({ name }) => sweeps.get(name)?.points.every((point) => held.has(point)));
    return withFigures(run, decided, bounds);
  };
  // Figures that the caller has added for this objective stay, since it may have discounted main's slowdown from them.
  const isDone = ({ benchmark, metric, notes }: Measurement) =>
    metric === SLO_METRIC && notes?.slo === sweeps.get(benchmark)?.objective;
  return {
    input: {
      ...input,
      baseline: baseline.map(paired ? repeat : whole),
      current: current.map((run, at) => (run.measurements.some(isDone) ? run : repeat(run, at, current))),
    },
    sweeps,
  };
}

/** Says in each sweep's row what it is the figure of, and fails a miss that the baseline's cannot excuse. */
export function finishSloRows(rows: Row[], sweeps: Map<string, SweepResult>): void {
  for (const row of rows) {
    const sweep = row.metric === SLO_METRIC ? sweeps.get(row.benchmark) : undefined;
    if (!sweep) continue;
    const { farWorse, ...slo } = sweep;
    row.slo = slo;
    if (farWorse && row.verdict === "suspect" && row.current === null) {
      row.verdict = "failed";
      row.reason += `, which is more than ${EXCUSED_MISS}x the baseline's miss`;
    }
    if (row.current !== null) row.reason += `; it is the best throughput with ${slo.objective}`;
  }
}
