// The data of a heat map of layers by experts, or by ranks. The colour scale is fixed, so that an even load looks even.

import { type ExpertLoad, HOT, type LayerMove } from "../../model/analyses/experts.js";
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
  /** What a column stands for. */
  of: "expert" | "rank";
  columns: number;
  /** The rows of numbers along the top. Each counts one for every `size` columns. */
  axes: { name: string; size: number }[];
  /** In rising order. */
  levels: [Level, ...Level[]];
  /** A row's values begin at the column `start`, since a pipeline's layer is on only some of the ranks. */
  rows: { layer: number; start: number; values: number[]; rankOf?: (column: number) => number }[];
}

const LOAD: HeatMap["levels"] = [
  { from: 0, label: "idle", glyph: "0", tone: "better", weight: 4 },
  { from: Number.MIN_VALUE, label: "under 0.5x", glyph: "-", tone: "better", opacity: 0.3, weight: 2 },
  { from: 0.5, label: "near the mean", glyph: "·", tone: "panel", weight: 0 },
  { from: HOT, label: `from ${HOT}x`, glyph: "+", tone: "worse", opacity: 0.15, weight: 1 },
  { from: 1.25, label: "1.25x", glyph: "░", tone: "worse", opacity: 0.35, weight: 3 },
  { from: 1.5, label: "1.5x", glyph: "▒", tone: "worse", opacity: 0.55, weight: 5 },
  { from: 2, label: "2x", glyph: "▓", tone: "worse", opacity: 0.77, weight: 6 },
  { from: 4, label: "4x", glyph: "█", tone: "worse", weight: 7 },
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

function expertMap(load: ExpertLoad, valuesOf: Map<number, number[]>): Omit<HeatMap, "title" | "levels"> {
  const { experts, ranks, stages, layers } = load;
  const size = experts / (ranks ?? 1);
  const rows = layers.flatMap(({ layer, firstRank }) => {
    const values = valuesOf.get(layer);
    const rankOf = ranks ? (expert: number) => firstRank + Math.floor(expert / size) : undefined;
    return values ? { layer, start: 0, values, rankOf } : [];
  });
  // In a pipeline, a column is on another rank in each stage.
  const byRank = size < experts && stages === 1 ? [{ name: "rank", size }] : [];
  return { of: "expert", columns: experts, axes: [...byRank, { name: "expert", size: 1 }], rows };
}

const busyLayers = ({ layers }: ExpertLoad) => layers.filter(({ idle }) => !idle);

export function loadMap(load: ExpertLoad): HeatMap {
  const values = new Map(busyLayers(load).map(({ layer, expertLoad }) => [layer, relativeToMean(expertLoad)]));
  return { title: "Each expert's load, over its layer's mean", levels: LOAD, ...expertMap(load, values) };
}

export function moveMap(load: ExpertLoad, moves: LayerMove[]): HeatMap {
  const values = new Map(moves.map(({ layer, change }) => [layer, change]));
  return {
    title: "Where the load moved, in multiples of the layer's mean",
    levels: CHANGE,
    ...expertMap(load, values),
  };
}

/** Stands in for a map of ranks that has no rows, because none of its cells would be marked. */
export const ALL_EVEN = "Summed over the iterations, each rank is near the mean in each layer.";

export function rankMap(load: ExpertLoad, title: string): HeatMap {
  const rows = busyLayers(load).map(({ layer, firstRank, rankLoad }) => ({
    layer,
    start: firstRank,
    values: relativeToMean(rankLoad),
  }));
  const map: HeatMap = {
    title,
    of: "rank",
    columns: load.rankRatios.length,
    axes: [{ name: "rank", size: 1 }],
    levels: LOAD,
    rows,
  };
  const even = rows.every(({ values }) => values.every((value) => levelOf(map, value).weight === 0));
  return even ? { ...map, rows: [] } : map;
}

/** The columns to number along the top, at least `apart` apart. Each is the first of a group of the top axis. */
export function ticksOf({ columns, axes }: HeatMap, apart: number): number[] {
  let step = axes[0]?.size ?? 1;
  while (step < apart) step *= 2;
  return Array.from({ length: Math.ceil(columns / step) }, (_, at) => at * step);
}
