// The frontier of a serving sweep: what each GPU delivers against how fast each user is answered, before and after.

import { type Row, worseOf } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { type LoadPoint, type LoadSweep, loadSweeps, SLO_METRIC } from "../../model/load-sweeps.js";
import { paramOf } from "../../model/names.js";
import { formatNumber } from "../../model/text/words.js";
import type { Frontier, FrontierPoint } from "../charts/frontier.js";
import type { ComparisonReport } from "../report.js";
import type { Section } from "./sections.js";

const SIDES = ["baseline", "current"] as const;
type Side = (typeof SIDES)[number];
/** The part of a comparison's row that a frontier needs. */
type Figure = Pick<Row, "benchmark" | "metric" | "unit" | "better" | "params" | Side> &
  Partial<Pick<Row, "suite" | "verdict" | "slo" | "differentWork">>;
/** How many GPUs each side's machine has, where that is known. */
type GpuCounts = Record<Side, number | undefined>;

/** The speed of one user's stream is the first of these that a point has, or its inverse. */
const SPEEDS = ["tpot.p50", "itl.p50", "tpot.mean", "itl.mean", "throughput.user"];
const [MAX_FRONTIERS, MAX_POINTS, MIN_ROOM] = [4, 64, 20];

/** How many GPUs served a point: by its own figure, else its parallel sizes, else the machine. Undefined if unknown. */
function gpusOf({ figures, throughput }: LoadPoint<Figure>, side: Side, gpus: GpuCounts): number | undefined {
  const each = figures.get("throughput.gpu");
  const [total, own] = [throughput[side], each?.[side]];
  if (total && own) return total / own;
  if (each?.current && throughput.current) return throughput.current / each.current;
  const sizes = ["tp", "pp", "dp"].flatMap((name) => Number(paramOf(throughput.params, name)) || []);
  if (sizes.length > 0) return sizes.reduce((product, size) => product * size);
  return gpus[side] ?? gpus.current ?? gpus.baseline;
}

function pointsOf(sweep: LoadSweep<Figure>, side: Side, gpus: GpuCounts, slo?: Figure): FrontierPoint[] {
  const best = slo?.[side];
  const gap = ({ throughput }: LoadPoint<Figure>) => Math.abs((throughput[side] ?? 0) - (best ?? 0));
  const chosen = best ? sweep.points.reduce((a, b) => (gap(b) < gap(a) ? b : a)) : undefined;
  return sweep.points.flatMap((point) => {
    const [figure] = SPEEDS.flatMap((metric) => point.figures.get(metric) ?? []);
    const [value, total] = [figure?.[side] ?? 0, point.throughput[side] ?? 0];
    const speed = figure?.unit === "s" ? 1 / value : figure?.better === "higher" ? value : 0;
    const throughput = total / (gpusOf(point, side, gpus) ?? 1);
    const usable = [speed, throughput].every((one) => one > 0 && Number.isFinite(one));
    const failed = side === "current" && point.throughput.verdict === "failed";
    return usable && !failed ? { load: point.load, speed, throughput, best: point === chosen } : [];
  });
}

/** The frontiers of the sweeps that lost most. */
export function frontiersIn(rows: Figure[], gpus: GpuCounts): Frontier[] {
  if (!rows.some(({ unit }) => unit === "tokens/s")) return [];
  const found = [...groupBy(rows, ({ suite = "" }) => suite)].flatMap(([suite, own]) =>
    loadSweeps(own, SPEEDS).flatMap((sweep) => {
      const [first] = sweep.points;
      if (first?.throughput.unit !== "tokens/s" || sweep.points.length > MAX_POINTS) return [];
      const slo = own.find(({ benchmark, metric }) => metric === SLO_METRIC && benchmark === sweep.name);
      const [baseline = [], current = []] = SIDES.map((side) => pointsOf(sweep, side, gpus, slo));
      const frontier: Frontier = {
        name: suite ? `${suite}: ${sweep.name}` : sweep.name,
        perGpu: gpusOf(first, "current", gpus) !== undefined,
        objective: slo?.slo?.objective,
        differentWork: sweep.points.some(({ throughput }) => throughput.differentWork),
        baseline,
        current,
      };
      const loss = Math.max(slo ? worseOf(slo) : 0, ...sweep.points.map(({ throughput }) => worseOf(throughput)));
      return Math.max(baseline.length, current.length) > 1 ? { frontier, loss } : [];
    }),
  );
  return found
    .sort((a, b) => b.loss - a.loss)
    .slice(0, MAX_FRONTIERS)
    .map(({ frontier }) => frontier);
}

export function frontiersOf(report: ComparisonReport): Frontier[] {
  const count = (side: Side) => Number(report[side].at(-1)?.environment?.gpu_count) || undefined;
  return frontiersIn(report.comparison.rows, { baseline: count("baseline"), current: count("current") });
}

/** The same as tables, for the terminal and Markdown. */
export function frontierSections(report: ComparisonReport): Section[] {
  // Where room is short, the rows with a verdict come first.
  if (report.most !== undefined && report.most < MIN_ROOM) return [];
  return frontiersOf(report).map(({ name, perGpu, objective, baseline, current }) => {
    const loads = [...new Set([...current, ...baseline].map(({ load }) => load))];
    const rows = loads.map((load) => {
      const sides = [baseline, current].map((points) => points.find((point) => point.load === load));
      const both = (key: "speed" | "throughput") =>
        sides.map((point) => (point ? formatNumber(point[key]) : "-")).join(" → ");
      const best = SIDES.filter((_, at) => sides[at]?.best).join(" and ");
      return { cells: [load, both("speed"), both("throughput"), ...(objective ? [best] : [])], notes: [] };
    });
    return {
      verdict: "unchanged",
      title: "Frontier",
      folded: false,
      reason: name,
      columns: [
        { header: "load", kind: "name" },
        { header: "tokens/s per user", kind: "number" },
        { header: perGpu ? "tokens/s per GPU" : "tokens/s in all", kind: "number" },
        ...(objective ? [{ header: `best with ${objective}`, kind: "prose" } as const] : []),
      ],
      rows,
      omitted: 0,
    };
  });
}
