// How evenly a mixture-of-experts model's tokens fall on its experts and ranks, and how that changed between two runs.

import type { ExpertCounts, ExpertLoad, LayerLoad, LayerMove, Spread } from "../model/analyses/experts.js";
import { PacegateError } from "../model/error.js";
import { listed, plural } from "../model/words.js";
import { argMax, relativeToMean, sum } from "../stats/quantiles.js";

const MAX_HOTTEST = 5;
/** A load counts as above the mean only past this ratio, which allows for rounding error. */
const MEAN_RATIO = 1 + 1e-9;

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

function layerLoad(layer: number, rows: number[][], { by, ranks, experts }: Layout): LayerLoad {
  const idle = rows.length === 0;
  const totals = Array.from({ length: experts }, (_, expert) => sum(rows.map((row) => row[expert] ?? 0)));
  const rankTotals = ranks ? byRank(totals, ranks) : [];
  const anIteration = (total: number) => total / Math.max(1, rows.length);
  return {
    layer,
    ...averageSpread(rows.map((row) => spreadOf(by === "rank" && ranks ? byRank(row, ranks) : row))),
    idle,
    hottestRank: idle || !ranks ? null : argMax(rankTotals),
    hottestExpert: idle ? null : argMax(totals),
    idleExperts: idle ? [] : totals.flatMap((total, expert) => (total === 0 ? expert : [])),
    rankLoad: rankTotals.map(anIteration),
    expertLoad: totals.map(anIteration),
  };
}

type Layout = Pick<ExpertLoad, "by" | "ranks" | "experts">;

function indivisibleError({ path, experts }: ExpertCounts, ranks: number, counted: boolean): PacegateError {
  const divisors = Array.from({ length: experts }, (_, at) => at + 1).filter((count) => experts % count === 0);
  const near = [divisors.findLast((count) => count < ranks), divisors.find((count) => count > ranks)];
  const fitting = listed(near.flatMap((count) => count?.toString() ?? []));
  const advice = counted
    ? `Check that rank${ranks}.safetensors and later files are not missing, or use \`pacegate experts\` with --ranks or --by expert.`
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

/** Like TensorRT-LLM's report, takes each layer's spread in each iteration, then averages iterations and layers. */
export function expertLoad(counts: ExpertCounts, options: LoadOptions = {}): ExpertLoad {
  const layout = layoutOf(counts, options);
  const iterations = busyIterations(counts);
  const [first, last] = [iterations[0], iterations.at(-1)];
  if (first === undefined || last === undefined) {
    const message = "no expert got a token. Check that the model ran while its experts were counted.";
    throw new PacegateError(message, { file: counts.path });
  }
  const layers = counts.layers.map((layer, at) => layerLoad(layer, busyRows(counts, at), layout));
  const busy = layers.filter(({ idle }) => !idle);
  const rankLoad = Array.from({ length: layout.ranks ?? 0 }, (_, rank) => sum(busy.map((l) => l.rankLoad[rank] ?? 0)));
  const hottestOf = ({ layer, expertLoad }: LayerLoad) =>
    hottest(relativeToMean(expertLoad).map((ratio, expert) => ({ layer, expert, ratio })));
  return {
    path: counts.path,
    ...layout,
    iterations: { first, last, count: iterations.length },
    overall: averageSpread(busy),
    hottestRanks: hottest(relativeToMean(rankLoad).map((ratio, rank) => ({ rank, ratio }))),
    hottestExperts: hottest(busy.flatMap(hottestOf)),
    layers,
  };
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
  return {
    layer: after.layer,
    imbalanceBefore: before.imbalance,
    imbalanceAfter: after.imbalance,
    moved: change.reduce((gained, each) => gained + Math.max(0, each), 0) / change.length,
    fromRank: largestLoss(rankChange),
    toRank: largestGain(rankChange),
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
