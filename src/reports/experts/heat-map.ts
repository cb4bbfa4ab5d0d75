// The data of a layer-by-expert heat map. The colour scale is fixed, so that an even load looks even.

import type { ExpertLoad, LayerMove } from "../../model/analyses/experts.js";
import { relativeToMean } from "../../stats/quantiles.js";
import type { Tone } from "../charts/svg.js";

export interface Level {
  /** The least value that has this level. */
  from: number;
  label: string;
  /** The character that shows this level on a terminal, which may have no colour. */
  glyph: string;
  tone: Tone;
  opacity?: number;
  /** If several experts share a cell, the level with the highest weight is shown. The ordinary level has weight 0. */
  weight: number;
}

export interface HeatMap {
  title: string;
  experts: number;
  ranks: number | null;
  /** In rising order. */
  levels: [Level, ...Level[]];
  rows: { layer: number; values: number[] }[];
}

const LOAD: HeatMap["levels"] = [
  { from: 0, label: "idle", glyph: "0", tone: "better", weight: 2 },
  { from: Number.MIN_VALUE, label: "under 0.5x", glyph: "-", tone: "better", opacity: 0.3, weight: 1 },
  { from: 0.5, label: "near the mean", glyph: "·", tone: "panel", weight: 0 },
  { from: 1.5, label: "from 1.5x", glyph: "░", tone: "worse", opacity: 0.3, weight: 3 },
  { from: 2, label: "from 2x", glyph: "▒", tone: "worse", opacity: 0.6, weight: 4 },
  { from: 4, label: "from 4x", glyph: "█", tone: "worse", weight: 5 },
];

const CHANGE: HeatMap["levels"] = [
  { from: -Infinity, label: "lost over 1x", glyph: "=", tone: "better", weight: 3 },
  { from: -1, label: "lost over 0.25x", glyph: "-", tone: "better", opacity: 0.3, weight: 1 },
  { from: -0.25, label: "much the same", glyph: "·", tone: "panel", weight: 0 },
  { from: 0.25, label: "gained from 0.25x", glyph: "+", tone: "worse", opacity: 0.3, weight: 2 },
  { from: 1, label: "gained from 1x", glyph: "█", tone: "worse", weight: 4 },
];

export function levelOf({ levels }: HeatMap, value: number): Level {
  return levels.findLast(({ from }) => value >= from) ?? levels[0];
}

export function loadMap({ experts, ranks, layers }: ExpertLoad): HeatMap {
  const rows = layers.flatMap(({ layer, idle, expertLoad }) =>
    idle ? [] : { layer, values: relativeToMean(expertLoad) },
  );
  return { title: "Each expert's load, over its layer's mean", experts, ranks, levels: LOAD, rows };
}

export function moveMap({ experts, ranks }: ExpertLoad, moves: LayerMove[]): HeatMap {
  const rows = moves.map(({ layer, change }) => ({ layer, values: change }));
  return { title: "Where the load moved, in multiples of the layer's mean", experts, ranks, levels: CHANGE, rows };
}

/** The experts to number along the top, at least `apart` apart. If ranks are known, each is the first of a rank. */
export function ticksOf({ experts, ranks }: HeatMap, apart: number): number[] {
  let step = ranks && ranks > 1 ? experts / ranks : 1;
  while (step < apart) step *= 2;
  return Array.from({ length: Math.ceil(experts / step) }, (_, at) => at * step);
}
