// The text and tables that the terminal, HTML and SVG reports of expert load share.

import {
  type ExpertLoad,
  type ExpertReport,
  HOT,
  type LayerLoad,
  type LayerMove,
  type Projection,
  type Spread,
} from "../../model/analyses/experts.js";
import { formatNumber, listed, percent, plural } from "../../model/text/words.js";
import { argMax, maxOf } from "../../stats/quantiles.js";
import { type HeatMap, loadMap, moveMap, rankMap } from "./heat-map.js";

/** Each rank's load in all its layers, over the mean. */
export interface Bars {
  ratios: number[];
  /** The ratio at the end of the scale. All bars of a report share it. */
  most: number;
}

export interface Part {
  map: HeatMap;
  bars?: Bars;
  /** Its first row is the header. */
  table?: string[][];
}

interface View {
  headline: string;
  lines: string[];
  parts: Part[];
}

const ratio = (value: number) => value.toFixed(3);
export const multiple = (value: number) => `${value.toFixed(2)}x`;
const numbered = (index: number | null) => index?.toString() ?? "-";

function ranksOf({ ranks, stages }: ExpertLoad): string {
  const each = plural(ranks ?? 0, "rank");
  return stages > 1 ? `${stages} pipeline stages of ${each}` : each;
}

function describe(load: ExpertLoad): string {
  const { first, last, count } = load.iterations;
  const model = `${plural(load.layers.length, "layer")} of ${plural(load.experts, "expert")}`;
  const span = count > 1 ? `, ${plural(count, "iteration")} (${first}-${last})` : "";
  return `${load.path}: ${model}${load.ranks ? ` on ${ranksOf(load)}` : ""}${span}`;
}

function worstLayer({ by, layers }: ExpertLoad): string {
  const worst = layers[argMax(layers.map(({ imbalance }) => imbalance))];
  const hottest = by === "rank" ? worst?.hottestRank : worst?.hottestExpert;
  return `worst in layer ${worst?.layer} (${ratio(worst?.imbalance ?? 0)}), where ${by} ${hottest} is hottest`;
}

function hotRankOf({ by, hotRank, layers, overall }: ExpertLoad): string {
  if (!hotRank) {
    const shifting = by === "rank" && overall.imbalance >= HOT - 1;
    return shifting ? "no rank stays hot, as the load shifts between iterations" : "no rank is hot";
  }
  const firstRank = layers.find(({ layer }) => layer === hotRank.layers[0])?.firstRank;
  const held = layers.filter((layer) => !layer.idle && layer.firstRank === firstRank).length;
  const where = `${hotRank.layers.length} of its ${plural(held, "layer")}`;
  return `rank ${hotRank.rank} is hot in ${where}, at ${multiple(hotRank.ratio)} the mean`;
}

/** The headline, and the line that completes it. An expert belongs to one layer, so only a rank is hot across them. */
function leadOf(report: ExpertReport): string[] {
  const { by, overall, baseline } = report;
  const from = baseline ? `${ratio(baseline.overall.imbalance)} → ` : "";
  const all = `Imbalance by ${by} ${from}${ratio(overall.imbalance)}`;
  if (!overall.imbalance) return [`${all}: the load is even`];
  if (by === "expert") return [`${all}, ${worstLayer(report)}`];
  return [`${all}: ${hotRankOf(report)}`, `Imbalance is ${worstLayer(report)}`];
}

function placementLead(before: ExpertLoad, { path, slots, load }: Projection): string[] {
  const change = `${ratio(before.overall.imbalance)} → ${ratio(load.overall.imbalance)}`;
  const by = load.by === "rank" ? "rank" : "expert, then by slot,";
  const layout = `${plural(slots, "slot")} on ${ranksOf(load)}`;
  return [
    `Imbalance by ${by} ${change} with ${path ?? "the proposed placement"}`,
    `With it: ${layout}; ${hotRankOf(load)}`,
    `Without it: ${plural(before.experts, "expert")} on ${ranksOf(before)}; ${hotRankOf(before)}`,
  ];
}

function idleLines({ layers }: ExpertLoad): string[] {
  const idle = layers.filter((layer) => layer.idle).map(({ layer }) => String(layer));
  const experts = layers.flatMap(({ layer, idleExperts }) => idleExperts.map((one) => `#${one} in layer ${layer}`));
  return [
    `Idle experts: ${listed(experts, 3) || "none"}`,
    ...(idle.length > 0 ? [`Idle layers, left out of the means: ${listed(idle, 10)}`] : []),
  ];
}

function hottestLines({ hottestRanks, hottestExperts, ranks }: ExpertLoad): string[] {
  const ofRanks = hottestRanks.slice(0, 3).map(({ rank, ratio }) => `rank ${rank} (${multiple(ratio)})`);
  const ofExperts = hottestExperts.slice(0, 3).map((e) => `#${e.expert} in layer ${e.layer} (${multiple(e.ratio)})`);
  return [
    ranks
      ? `Hottest ranks, over the mean load: ${listed(ofRanks) || "none"}`
      : "Give --ranks for the load of each rank.",
    `Hottest experts: ${listed(ofExperts) || "none"}`,
  ];
}

/** The layers that have tokens in one run, and none in the other. */
function busyOnlyIn(one: ExpertLoad, other: ExpertLoad): string[] {
  const busy = ({ layers }: ExpertLoad) => layers.filter(({ idle }) => !idle).map(({ layer }) => String(layer));
  const others = new Set(busy(other));
  return busy(one).filter((layer) => !others.has(layer));
}

function switchLines(baseline: ExpertLoad, current: ExpertLoad): string[] {
  const line = (what: string, layers: string[]) =>
    layers.length > 0 ? [`Layers that ${what}: ${listed(layers, 10)}`] : [];
  return [...line("went idle", busyOnlyIn(baseline, current)), ...line("woke up", busyOnlyIn(current, baseline))];
}

function moveLines(report: ExpertReport): string[] {
  const { baseline, moves = [], by, ranks } = report;
  const most = moves[argMax(moves.map(({ moved }) => moved))];
  if (!baseline || !most) return [];
  const { layer, moved, toRank, toExpert } = most;
  const way = toRank === null ? `expert ${toExpert}` : `rank ${toRank}`;
  const unlike = baseline.by !== by || (by === "rank" && baseline.ranks !== ranks);
  const switched = switchLines(baseline, report);
  return [
    `Against ${describe(baseline)}`,
    ...(unlike ? ["The runs differ in their ranks. Give --ranks to compare their imbalance."] : []),
    ...switched,
    toExpert === null
      ? `No load moved${switched.length > 0 ? " within the other layers" : ""}.`
      : `Most moved in layer ${layer}: ${percent(moved)} of its tokens, chiefly to ${way}`,
  ];
}

/** The cells of the columns about ranks, which a run with no known ranks leaves out. */
const ifRanks = ({ ranks }: ExpertLoad, ...cells: string[]) => (ranks ? cells : []);

function loadTable(load: ExpertLoad): string[][] {
  const figures = ({ mean, std, imbalance }: Spread) => [formatNumber(mean), formatNumber(std), ratio(imbalance)];
  const blank = [...ifRanks(load, ""), "", ""];
  const cellsOf = ({ idle, hottestRank, hottestExpert, idleExperts, ...spread }: LayerLoad) =>
    idle
      ? ["idle", "", "", ...blank]
      : [
          ...figures(spread),
          ...ifRanks(load, numbered(hottestRank)),
          numbered(hottestExpert),
          numbered(idleExperts.length),
        ];
  return [
    ["layer", "mean", "std", "imbalance", ...ifRanks(load, "hottest rank"), "hottest expert", "idle experts"],
    ...load.layers.map((layer) => [String(layer.layer), ...cellsOf(layer)]),
    ["all", ...figures(load.overall), ...blank],
  ];
}

function moveTable(load: ExpertLoad, moves: LayerMove[]): string[][] {
  return [
    ["layer", "baseline", "imbalance", "moved", ...ifRanks(load, "from rank", "to rank"), "from expert", "to expert"],
    ...moves.map((move) => [
      String(move.layer),
      ratio(move.imbalanceBefore),
      ratio(move.imbalanceAfter),
      `${(move.moved * 100).toFixed(1)}%`,
      ...ifRanks(load, numbered(move.fromRank), numbered(move.toRank)),
      ...[move.fromExpert, move.toExpert].map(numbered),
    ]),
  ];
}

function placementTable(before: ExpertLoad, after: ExpertLoad): string[][] {
  const figures = (was: Spread | undefined, { mean, std, imbalance }: Spread) => [
    ratio(was?.imbalance ?? 0),
    ratio(imbalance),
    formatNumber(mean),
    formatNumber(std),
  ];
  return [
    ["layer", "imbalance", "after", "mean", "std", "hottest rank"],
    ...after.layers.flatMap((layer, at) =>
      layer.idle ? [] : [[String(layer.layer), ...figures(before.layers[at], layer), numbered(layer.hottestRank)]],
    ),
    ["all", ...figures(before.overall, after.overall), ""],
  ];
}

/** What was asked for comes first: the load under a placement, then where the load moved, then the load itself. */
function partsOf(report: ExpertReport): Part[] {
  const { moves, placement, ranks } = report;
  const most = maxOf([1.5, ...report.rankRatios, ...(placement?.load.rankRatios ?? [])]);
  const byRank = (load: ExpertLoad, when: string) => ({
    map: rankMap(load, `Each rank's load${when}, over the mean`),
    bars: { ratios: load.rankRatios, most },
  });
  return [
    ...(placement
      ? [{ ...byRank(placement.load, " with the placement"), table: placementTable(report, placement.load) }]
      : []),
    ...(moves ? [{ map: moveMap(report, moves), table: moveTable(report, moves) }] : []),
    ...((ranks ?? 1) > 1 ? [byRank(report, placement ? " without the placement" : "")] : []),
    { map: loadMap(report), table: loadTable(report) },
  ];
}

export function viewOf(report: ExpertReport): View {
  const [headline = "", ...lead] = report.placement ? placementLead(report, report.placement) : leadOf(report);
  return {
    headline,
    lines: [...lead, describe(report), ...moveLines(report), ...hottestLines(report), ...idleLines(report)],
    parts: partsOf(report),
  };
}
