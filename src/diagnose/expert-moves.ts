// Where the load moved between two runs. Shares are compared, so the runs need not have as many tokens.

import { PacegateError } from "../model/error.js";
import type { ExpertLoad, LayerLoad, LayerMove } from "../model/experts.js";
import { plural } from "../model/words.js";
import { indexOfMost, ratiosOf } from "../stats/loads.js";
import { byRank } from "./expert-load.js";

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
