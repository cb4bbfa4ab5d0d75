// Where the load moved between two runs. Shares are compared, so the runs need not have as many tokens.

import { PacegateError } from "../model/error.js";
import { plural } from "../model/words.js";
import { byRank, type ExpertLoad, indexOfMost, type LayerLoad, ratiosOf } from "./expert-load.js";

export interface LayerMove {
  layer: number;
  imbalanceBefore: number;
  imbalanceAfter: number;
  /** The share of the layer's tokens that other experts get now. */
  moved: number;
  /** Those that lost most and gained most. Null if nothing moved, or the ranks are not known. */
  fromRank: number | null;
  toRank: number | null;
  fromExpert: number | null;
  toExpert: number | null;
  /** For each expert, in multiples of the mean load. */
  change: number[];
}

/** Less than this is rounding. */
const LEAST_GAIN = 1e-9;

function gainer(changes: number[]): number | null {
  const most = indexOfMost(changes);
  return (changes[most] ?? 0) > LEAST_GAIN ? most : null;
}

const loser = (changes: number[]) => gainer(changes.map((change) => -change));

function moveOf(before: LayerLoad, after: LayerLoad, ranks: number | null): LayerMove {
  const was = ratiosOf(before.expertLoad);
  const change = ratiosOf(after.expertLoad).map((ratio, expert) => ratio - (was[expert] ?? 0));
  const rankChange = ranks ? byRank(change, ranks) : [];
  return {
    layer: after.layer,
    imbalanceBefore: before.imbalance,
    imbalanceAfter: after.imbalance,
    moved: change.reduce((gained, each) => gained + Math.max(0, each), 0) / change.length,
    fromRank: loser(rankChange),
    toRank: gainer(rankChange),
    fromExpert: loser(change),
    toExpert: gainer(change),
    change,
  };
}

/** One for each layer that has tokens in both runs. */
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
