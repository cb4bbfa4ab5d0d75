// Finds the one or two parameters that explain most of the change.

import type { Row } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { paramOf } from "../../model/names.js";
import { mean, sum } from "../../stats/quantiles.js";
import type { Sweep, SweepCell } from "../charts/sweep.js";
import { hasMoved } from "./display-row.js";

const MIN_ROWS = 4;
/** The most values that a heat map's long and short sides can label. */
const [LONG_SIDE, SHORT_SIDE] = [32, 12];
/** The most points on a line. More could not be told apart, and placing them takes quadratic time. */
const MAX_POINTS = 2000;
/** A second parameter is used only if it adds this much to R², and this share of the heat map's cells has data. */
const [MIN_GAIN, MIN_FILLED] = [0.05, 0.4];

interface Point {
  row: Row;
  /** The logarithm of current / baseline. */
  shift: number;
}

interface Parameter {
  name: string;
  values: string[];
}

const meanShift = (points: Point[]) => mean(points.map(({ shift }) => shift));
const isNumber = (value: string) => value !== "" && Number.isFinite(Number(value));
const settingOf = ({ row }: Point, name: string) => paramOf(row.params, name) ?? "";

const groupsOf = (points: Point[], keyOf: (point: Point) => string) => [...groupBy(points, keyOf).values()];

function cellsOf(points: Point[], parameters: Parameter[]) {
  return groupsOf(points, (point) => parameters.map(({ name }) => settingOf(point, name)).join("\0"));
}

function scatterOf(points: Point[]): number {
  const centre = meanShift(points);
  return sum(points.map(({ shift }) => (shift - centre) ** 2));
}

/** Adjusted R², so that a parameter does not win by having many values. */
function explained(points: Point[], cells: Point[][]): number {
  if (cells.length === points.length) return 1;
  const within = sum(cells.map(scatterOf)) / (points.length - cells.length);
  return 1 - within / (scatterOf(points) / (points.length - 1) || 1);
}

function parametersOf(points: Point[]): Parameter[] {
  const names = new Set(points.flatMap(({ row }) => Object.keys(row.params ?? {})));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...names].flatMap((name) => {
    const values = [...new Set(points.map((point) => settingOf(point, name)))];
    const lacking = points.filter((point) => settingOf(point, name) === "").length;
    if (values.length < 2 || lacking > points.length / 2) return [];
    const numeric = values.every(isNumber);
    // Text that is unique to each row, or has very many values, is a name and not a swept parameter.
    if (!numeric && (values.length === points.length || values.length > LONG_SIDE)) return [];
    return { name, values: values.sort(numeric ? (a, b) => Number(a) - Number(b) : compare) };
  });
}

function choose(points: Point[]): Parameter[] | undefined {
  const scored = (parameters: Parameter[]) => {
    const cells = cellsOf(points, parameters);
    return { parameters, cells: cells.length, score: explained(points, cells) };
  };
  const best = (options: ReturnType<typeof scored>[]) => options.sort((a, b) => b.score - a.score);
  const singles = best(parametersOf(points).map((parameter) => scored([parameter]))).slice(0, 6);
  const leading = singles.flatMap(({ parameters }) => parameters);
  const pairs = leading.flatMap((a, at) =>
    leading.slice(at + 1).flatMap((b) => {
      const [long, short] = a.values.length >= b.values.length ? [a, b] : [b, a];
      if (long.values.length > LONG_SIDE || short.values.length > SHORT_SIDE) return [];
      const pair = scored([long, short]);
      const filled = pair.cells / (long.values.length * short.values.length);
      return pair.cells > long.values.length && filled >= MIN_FILLED ? pair : [];
    }),
  );
  const [pair] = best(pairs);
  const single = singles.find(
    ({ parameters: [only], cells }) => cells > 2 && cells <= MAX_POINTS && only?.values.every(isNumber),
  );
  return (pair && (!single || pair.score > single.score + MIN_GAIN) ? pair : single)?.parameters;
}

function cellOf(points: [Point, ...Point[]], parameters: Parameter[]): SweepCell {
  const shifts = points.map(({ shift }) => shift).sort((a, b) => a - b);
  const [x = 0, y = 0] = parameters.map(({ name, values }) => values.indexOf(settingOf(points[0], name)));
  return {
    x,
    y,
    change: Math.expm1(meanShift(points)),
    range: [Math.expm1(shifts[0] ?? 0), Math.expm1(shifts.at(-1) ?? 0)],
    rows: points.length,
    regressed: points.filter(({ row }) => row.verdict === "regressed").length,
  };
}

/** Returns the sweep of the metric that moved in the most rows, or undefined if its benchmarks do not form a sweep. */
export function sweepOf(rows: Row[]): Sweep | undefined {
  const usable = rows.flatMap((row) =>
    row.params && row.verdict !== "ungated" && row.change !== null && row.change > -1
      ? { row, shift: Math.log1p(row.change) }
      : [],
  );
  const moved = (points: Point[]) => points.filter(({ row }) => hasMoved(row)).length;
  const isTime = ([first]: Point[]) => Number(first?.row.unit === "s");
  const [points = []] = groupsOf(usable, ({ row }) => `${row.better} ${row.metric}`)
    .filter(({ length }) => length >= MIN_ROWS)
    .sort((a, b) => moved(b) - moved(a) || isTime(b) - isTime(a) || b.length - a.length);
  const [x, y] = (points.some(({ shift }) => shift !== 0) && choose(points)) || [];
  if (!x || !points[0]) return undefined;
  const parameters = y ? [x, y] : [x];
  const cells = cellsOf(points, parameters).map((cell) => cellOf(cell, parameters));
  const { metric, better } = points[0].row;
  return { metric, better, x, y, cells: cells.sort((a, b) => a.x - b.x || a.y - b.y) };
}
