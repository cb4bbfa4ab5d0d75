// How evenly a mixture-of-experts model's tokens fall on its experts and ranks, and how that changed between two runs.

import {
  type ExpertCounts,
  type ExpertLoad,
  HOT,
  type LayerLoad,
  type LayerMove,
  type Placement,
  type Spread,
} from "../model/analyses/experts.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { listed, plural } from "../model/text/words.js";
import { argMax, relativeToMean, sum } from "../stats/quantiles.js";

const MAX_HOTTEST = 5;
/** A load counts as above the mean only past this ratio, which allows for rounding error. */
const MEAN_RATIO = 1 + 1e-9;
/** A rank's worst layer counts for at most this ratio, so that one spike cannot outweigh many hot layers. */
const MAX_SPIKE = 1.5;

export interface LoadOptions {
  /** The default is "rank", or "expert" if the number of ranks is unknown or one. */
  by?: "rank" | "expert";
  /** Overrides the number of ranks that the files give. */
  ranks?: number;
}

/** The mean, or 0 for an idle layer, which has no values. */
const average = (values: number[]) => sum(values) / Math.max(1, values.length);

/** Sums the experts' loads by rank. Each rank holds an equal block of consecutive experts. */
function byRank(loads: number[], ranks: number): number[] {
  const size = loads.length / ranks;
  return Array.from({ length: ranks }, (_, rank) => sum(loads.slice(rank * size, (rank + 1) * size)));
}

function spreadOf(loads: number[]): Spread {
  const mean = average(loads);
  const std = Math.sqrt(sum(loads.map((load) => (load - mean) ** 2)) / Math.max(1, loads.length - 1));
  return { mean, std, imbalance: mean > 0 ? Math.max(0, (loads[argMax(loads)] ?? 0) / mean - 1) : 0 };
}

function averageSpread(spreads: Spread[]): Spread {
  const of = (figure: keyof Spread) => average(spreads.map((spread) => spread[figure]));
  return { mean: of("mean"), std: of("std"), imbalance: of("imbalance") };
}

/** A layer's counts in each iteration in which it had tokens. */
function busyRows({ counts, experts, iterations, layers }: ExpertCounts, layerAt: number): number[][] {
  return iterations
    .map((_, at) => (at * layers.length + layerAt) * experts)
    .map((start) => Array.from(counts.subarray(start, start + experts)))
    .filter((row) => row.some(Boolean));
}

function layerLoad(layer: number, stage: number, rows: number[][], { by, ranks, experts }: Layout): LayerLoad {
  const firstRank = stage * (ranks ?? 0);
  const idle = rows.length === 0;
  const totals = Array.from({ length: experts }, (_, expert) => sum(rows.map((row) => row[expert] ?? 0)));
  const rankTotals = ranks ? byRank(totals, ranks) : [];
  const anIteration = (total: number) => total / Math.max(1, rows.length);
  return {
    layer,
    ...averageSpread(rows.map((row) => spreadOf(by === "rank" && ranks ? byRank(row, ranks) : row))),
    idle,
    firstRank,
    hottestRank: idle || !ranks ? null : firstRank + argMax(rankTotals),
    hottestExpert: idle ? null : argMax(totals),
    idleExperts: idle ? [] : totals.flatMap((total, expert) => (total === 0 ? expert : [])),
    rankLoad: rankTotals.map(anIteration),
    expertLoad: totals.map(anIteration),
  };
}

type Layout = Pick<ExpertLoad, "by" | "ranks" | "experts">;

export const divisorsOf = (whole: number) =>
  Array.from({ length: whole }, (_, at) => at + 1).filter((count) => whole % count === 0);

function indivisibleError({ path, experts, stages }: ExpertCounts, ranks: number, counted: boolean): PacegateError {
  const divisors = divisorsOf(experts);
  const near = [divisors.findLast((count) => count < ranks), divisors.find((count) => count > ranks)];
  const fitting = listed(near.flatMap((count) => count?.toString() ?? []));
  const advice = counted
    ? `Check that rank${ranks * (stages?.length ?? 1)}.safetensors and later files are not missing, or use \`pacegate experts\` with --ranks or --by expert.`
    : "Give --ranks a number that does.";
  const fault = `${plural(experts, "expert")} do not divide among ${plural(ranks, "rank")}, but do among ${fitting}.`;
  return new PacegateError(`${fault} ${advice}`, { file: path });
}

function layoutOf(counts: ExpertCounts, options: LoadOptions): Layout {
  const { experts, path } = counts;
  const ranks = options.ranks ?? counts.ranks;
  const by = options.by ?? (options.ranks || (ranks ?? 1) > 1 ? "rank" : "expert");
  if (ranks && experts % ranks === 0) return { by, ranks, experts };
  if (ranks && (by === "rank" || options.ranks)) throw indivisibleError(counts, ranks, !options.ranks);
  if (by === "expert") return { by, ranks: null, experts };
  throw new PacegateError("it does not say how many ranks there were. Give --ranks.", { file: path });
}

function hottest<T extends { ratio: number }>(entries: T[]): T[] {
  return entries
    .filter(({ ratio }) => ratio > MEAN_RATIO)
    .sort((a, b) => b.ratio - a.ratio)
    .slice(0, MAX_HOTTEST);
}

function busyIterations({ counts, iterations }: ExpertCounts): number[] {
  const size = counts.length / iterations.length;
  return iterations.filter((_, at) => counts.subarray(at * size, (at + 1) * size).some(Boolean));
}

/** A stage is compared only with itself, since stages may hold different numbers of layers. */
function rankRatiosOf(layers: LayerLoad[], ranks: number, stages: number): number[] {
  return Array.from({ length: stages }).flatMap((_, stage) => {
    const own = layers.filter(({ firstRank }) => firstRank === stage * ranks);
    return relativeToMean(Array.from({ length: ranks }, (_, at) => sum(own.map(({ rankLoad }) => rankLoad[at] ?? 0))));
  });
}

function hotRankOf(layers: LayerLoad[]): ExpertLoad["hotRank"] {
  const cells = layers.flatMap(({ layer, firstRank, rankLoad }) =>
    relativeToMean(rankLoad).flatMap((ratio, at) => (ratio >= HOT ? { layer, rank: firstRank + at, ratio } : [])),
  );
  const heat = new Map<number, number>();
  for (const { rank, ratio } of cells.toSorted((a, b) => b.ratio - a.ratio)) {
    const earlier = heat.get(rank);
    heat.set(rank, earlier === undefined ? Math.min(ratio, MAX_SPIKE) - 1 : earlier + ratio - 1);
  }
  // Of ranks that are equally hot, the first in the map has the highest single ratio.
  const rank = [...heat.keys()][argMax([...heat.values()])];
  if (rank === undefined) return null;
  const own = cells.filter((cell) => cell.rank === rank);
  return { rank, layers: own.map(({ layer }) => layer), ratio: average(own.map(({ ratio }) => ratio)) };
}

/** Like TensorRT-LLM's report, takes each layer's spread in each iteration, then averages iterations and layers. */
function summarise(
  counts: ExpertCounts,
  layout: Layout,
  rowsOf: (layer: number, at: number) => number[][],
): ExpertLoad {
  const iterations = busyIterations(counts);
  const [first, last] = [iterations[0], iterations.at(-1)];
  if (first === undefined || last === undefined) {
    const message = "no expert got a token. Check that the model ran while its experts were counted.";
    throw new PacegateError(message, { file: counts.path });
  }
  const { stages = [counts.layers] } = counts;
  const stageOf = new Map(stages.flatMap((own, stage) => own.map((layer) => [layer, stage])));
  const layers = counts.layers.map((layer, at) => layerLoad(layer, stageOf.get(layer) ?? 0, rowsOf(layer, at), layout));
  const busy = layers.filter(({ idle }) => !idle);
  const rankRatios = rankRatiosOf(busy, layout.ranks ?? 0, stages.length);
  const hottestOf = ({ layer, expertLoad }: LayerLoad) =>
    hottest(relativeToMean(expertLoad).map((ratio, expert) => ({ layer, expert, ratio })));
  return {
    path: counts.path,
    ...layout,
    stages: stages.length,
    iterations: { first, last, count: iterations.length },
    overall: averageSpread(busy),
    rankRatios,
    hotRank: hotRankOf(busy),
    hottestRanks: hottest(rankRatios.map((ratio, rank) => ({ rank, ratio }))),
    hottestExperts: hottest(busy.flatMap(hottestOf)),
    layers,
  };
}

export function expertLoad(counts: ExpertCounts, options: LoadOptions = {}): ExpertLoad {
  return summarise(counts, layoutOf(counts, options), (_, at) => busyRows(counts, at));
}

/** The load on the slots of a placement. An expert's tokens are shared equally among its slots. */
export function projectedLoad(counts: ExpertCounts, placement: Placement, by: ExpertLoad["by"]): ExpertLoad {
  return summarise(counts, { by, ranks: placement.ranks, experts: placement.slots }, (layer, at) => {
    const slots = placement.assignments[layer] ?? [];
    const copies = groupBy(slots, (expert) => expert);
    return busyRows(counts, at).map((row) =>
      slots.map((expert) => (row[expert] ?? 0) / (copies.get(expert)?.length ?? 1)),
    );
  });
}

/** A smaller gain is rounding error. */
const MIN_GAIN = 1e-9;

function largestGain(changes: number[]): number | null {
  const most = argMax(changes);
  return (changes[most] ?? 0) > MIN_GAIN ? most : null;
}

const largestLoss = (changes: number[]) => largestGain(changes.map((change) => -change));

function moveOf(before: LayerLoad, after: LayerLoad, ranks: number | null): LayerMove {
  const was = relativeToMean(before.expertLoad);
  const change = relativeToMean(after.expertLoad).map((ratio, expert) => ratio - (was[expert] ?? 0));
  const rankChange = ranks ? byRank(change, ranks) : [];
  const rankAt = (at: number | null) => (at === null ? null : after.firstRank + at);
  return {
    layer: after.layer,
    imbalanceBefore: before.imbalance,
    imbalanceAfter: after.imbalance,
    moved: change.reduce((gained, each) => gained + Math.max(0, each), 0) / change.length,
    fromRank: rankAt(largestLoss(rankChange)),
    toRank: rankAt(largestGain(rankChange)),
    fromExpert: largestLoss(change),
    toExpert: largestGain(change),
    change,
  };
}

/** How the load moved in each layer that has tokens in both runs. Shares are compared, so token totals may differ. */
export function expertMoves(baseline: ExpertLoad, current: ExpertLoad): LayerMove[] {
  const unlike = (fault: string) => new PacegateError(`${baseline.path} ${fault}. Compare two runs of one model.`);
  if (baseline.experts !== current.experts) {
    throw unlike(`has ${plural(baseline.experts, "expert")}, and ${current.path} has ${current.experts}`);
  }
  const earlier = new Map(baseline.layers.map((layer) => [layer.layer, layer]));
  const moves = current.layers.flatMap((after) => {
    const before = earlier.get(after.layer);
    return before && !before.idle && !after.idle ? moveOf(before, after, current.ranks) : [];
  });
  if (moves.length === 0) throw unlike(`and ${current.path} have no layer with tokens in common`);
  return moves;
}
