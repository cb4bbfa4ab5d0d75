// The text and tables that the terminal, HTML and SVG reports of expert load share.

import type { ExpertLoad, LayerLoad, LayerMove, Spread } from "../../model/analyses/experts.js";
import { formatNumber, listed, percent, plural } from "../../model/words.js";
import { argMax } from "../../stats/quantiles.js";
import { type HeatMap, loadMap, moveMap } from "./heat-map.js";

/** The load of the current run. When two runs are compared, it also has the baseline's load and how it moved. */
export interface ExpertReport extends ExpertLoad {
  baseline?: ExpertLoad;
  moves?: LayerMove[];
}

export interface Part {
  map: HeatMap;
  /** Its first row is the header. */
  table: string[][];
}

interface View {
  headline: string;
  lines: string[];
  parts: Part[];
}

const ratio = (value: number) => value.toFixed(3);
const multiple = (value: number) => `${value.toFixed(2)}x`;
const numbered = (index: number | null) => index?.toString() ?? "-";

function describe({ path, layers, experts, ranks, iterations: { first, last, count } }: ExpertLoad): string {
  const model = `${plural(layers.length, "layer")} of ${plural(experts, "expert")}`;
  const span = count > 1 ? `, ${plural(count, "iteration")} (${first}-${last})` : "";
  return `${path}: ${model}${ranks ? ` on ${plural(ranks, "rank")}` : ""}${span}`;
}

function headlineOf({ by, overall, layers, baseline }: ExpertReport): string {
  const busy = layers.filter(({ idle }) => !idle);
  const worst = busy[argMax(busy.map(({ imbalance }) => imbalance))];
  const from = baseline ? `${ratio(baseline.overall.imbalance)} → ` : "";
  const all = `Imbalance by ${by} ${from}${ratio(overall.imbalance)}`;
  if (!worst?.imbalance) return `${all}: the load is even`;
  const hottest = by === "rank" ? worst.hottestRank : worst.hottestExpert;
  return `${all}, worst in layer ${worst.layer} (${ratio(worst.imbalance)}), where ${by} ${hottest} is hottest`;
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

/** If there is a baseline, the map of where the load moved comes before the map of the load itself. */
export function viewOf(report: ExpertReport): View {
  const { moves } = report;
  const load = { map: loadMap(report), table: loadTable(report) };
  return {
    headline: headlineOf(report),
    lines: [describe(report), ...moveLines(report), ...hottestLines(report), ...idleLines(report)],
    parts: moves ? [{ map: moveMap(report, moves), table: moveTable(report, moves) }, load] : [load],
  };
}
