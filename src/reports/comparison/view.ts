// The text and figures that the HTML, SVG and PDF reports of a comparison share.

import { type Comparison, countedRows, type Row, VERDICTS } from "../../model/comparison.js";
import { chunksOf, groupBy } from "../../model/group.js";
import { byIdentity } from "../../model/names.js";
import { type Measurement, type Run, steadySamples } from "../../model/run.js";
import { formatChange, grouped } from "../../model/text/words.js";
import { ascending, quantile } from "../../stats/quantiles.js";
import { barLegend, changeBars } from "../charts/change-bars.js";
import { frontierFigure } from "../charts/frontier.js";
import { HISTORY_LEGEND, historyChart, SPREAD_LEGEND, spreadChart } from "../charts/row-details.js";
import { type Chart, type Figure, paragraph, placed, stacked, type Tone } from "../charts/svg.js";
import { sweepFigure } from "../charts/sweep.js";
import { areDistinct, cutApart, shortNames } from "../naming.js";
import type { ComparisonReport } from "../report.js";
import { adviceOf } from "./advice.js";
import { byImportance, type DisplayRow, hasMoved, type Spread, valuesOf } from "./display-row.js";
import { frontiersOf } from "./frontier.js";
import { sweepOf } from "./sweep.js";
import {
  environmentOf,
  explanationOf,
  headlineOf,
  otherWarnings,
  overallOf,
  patternOf,
  uncountedOf,
  waiversOf,
  warmupOf,
} from "./wording.js";

const OUTCOMES: Record<Comparison["outcome"], { word: string; tone: Tone }> = {
  fail: { word: "Fail", tone: "worse" },
  warn: { word: "Warn", tone: "doubt" },
  pass: { word: "Pass", tone: "better" },
};
export const MAX_BARS = 14;
/** With `all`, the bar chart takes this many rows, which a PNG can still hold. */
const MAX_BARS_OF_ALL = 200;
const [MIN_BARS, EACH_VERDICT, MAX_PANELS] = [8, 2, 4];

export interface View {
  word: string;
  tone: Tone;
  headline: string;
  waivers: string[];
  /** What was compared, and how the machines differ. */
  context: string[];
  pattern?: string;
  warnings: string[];
  /** Commands are in backticks. */
  advice: string[];
  /** A sentence with the parts that every row's name shares, which the shortened names omit. */
  shared?: string;
  /** Sentences on the rows that the headline does not count. */
  uncounted: string[];
  rows: DisplayRow[];
  /** The bar chart is always the first. */
  figures: Figure[];
}

/**
 * Picks the rows of the bar chart: a few of each verdict that moved, then the worst rows. If that leaves the chart
 * short, the largest of the other changes fill it.
 */
function leadingRows(rows: DisplayRow[]): DisplayRow[] {
  const moved = rows.filter(hasMoved);
  const firsts = VERDICTS.flatMap((verdict) => moved.filter((row) => row.verdict === verdict).slice(0, EACH_VERDICT));
  const barred = moved.filter(({ change, verdict }) => change !== null || verdict === "failed");
  const measured = firsts.filter(({ verdict }) => verdict !== "added");
  const wanted = [...measured, ...barred, ...firsts, ...moved.slice(0, MIN_BARS)];
  const chosen = new Set([...new Set(wanted)].slice(0, MAX_BARS));
  const quiet = rows.filter((row) => !hasMoved(row) && (row.change || moved.length === 0));
  return [...moved.filter((row) => chosen.has(row)), ...quiet.slice(0, Math.max(0, MIN_BARS - chosen.size))];
}

function barFigure(rows: DisplayRow[], leading: DisplayRow[], common: string[], all: boolean): Figure {
  const [moved, drawn] = [rows.filter(hasMoved).length, leading.filter(hasMoved).length];
  const cut = moved > drawn ? `: ${drawn} of ${grouped(moved)} rows` : "";
  const every =
    leading.length < rows.length ? `The first ${leading.length} of ${grouped(rows.length)} rows` : "Every row";
  return {
    heading: all ? every : moved === 0 ? "The largest changes" : `What moved${cut}`,
    legend: barLegend(leading) + (common.length > 0 ? ` Left out of every name: ${common.join(", ")}.` : ""),
    draw: (width) => stacked(changeBars(leading, { width })),
  };
}

/** Small charts under their rows' names, in two columns if there is room. */
function panels(
  rows: DisplayRow[],
  chartOf: (row: DisplayRow, width: number) => Chart | undefined,
  width: number,
): Chart {
  const columns = width < 560 ? 1 : 2;
  const inner = (width - 32 * (columns - 1)) / columns;
  const drawn = rows.map((row) => {
    const caption = row.change === null ? row.name : `${row.name}: ${formatChange(row.change)}`;
    const chart = chartOf(row, inner);
    const heading = { ...paragraph(caption, inner), title: chart?.title ?? "" };
    return stacked([heading, ...(chart ? [chart] : [])], 4);
  });
  const lines = chunksOf(drawn, columns).map((line) => {
    const body = line.map((chart, column) => placed(column * (inner + 32), 0, chart)).join("");
    return { width, height: Math.max(...line.map(({ height }) => height)), title: line[0]?.title ?? "", body };
  });
  return stacked(lines, 14);
}

/** Shortens the names of a few rows further, unless one would then pass for another row of the report. */
function renamed(chosen: DisplayRow[], rows: DisplayRow[]): { leading: DisplayRow[]; shared: string[] } {
  const { names, shared } = namesOf(chosen);
  const others = rows.filter((row) => !names.has(row));
  if (chosen.length < 2 || !areDistinct([...names.values(), ...others.map(({ name }) => name)]))
    return { leading: chosen, shared: [] };
  return { leading: chosen.map((row) => ({ ...row, name: names.get(row) ?? row.name })), shared };
}

function figuresOf(report: ComparisonReport, rows: DisplayRow[], shared: string[]): Figure[] {
  const { all = false } = report;
  if (rows.length === 0) return [];
  const { leading, shared: omitted } = renamed(all ? rows.slice(0, MAX_BARS_OF_ALL) : leadingRows(rows), rows);
  const common = omitted.filter((part) => !shared.includes(part));
  const figures = [barFigure(rows, leading, common, all), ...frontiersOf(report).map(frontierFigure)];
  const sweep = sweepOf(rows);
  if (sweep) figures.push(sweepFigure(sweep));
  for (const [field, heading, legend, chartOf] of [
    ["history", "Recent runs", HISTORY_LEGEND, historyChart],
    ["spread", "Spread of the samples", SPREAD_LEGEND, spreadChart],
  ] as const) {
    const having = leading.filter((row) => row[field]).slice(0, MAX_PANELS);
    if (having.length > 0) figures.push({ heading, legend, draw: (width) => panels(having, chartOf, width) });
  }
  return figures;
}

export function viewOf(report: ComparisonReport): View {
  const { comparison, labels } = report;
  const { names, shared } = namesOf(countedRows(comparison.rows));
  const rows = displayRows(report, names);
  const overall = overallOf(comparison);
  return {
    ...OUTCOMES[comparison.outcome],
    headline: headlineOf(comparison).replaceAll("`", ""),
    waivers: waiversOf(comparison),
    context: [
      `${labels.current} against ${labels.baseline}${overall ? `: ${overall}` : ""}.`,
      ...explanationOf(comparison),
      ...warmupOf(report),
      ...environmentOf(comparison),
    ],
    pattern: comparison.pattern && patternOf(comparison.pattern),
    warnings: otherWarnings(comparison).map((warning) => `Warning: ${warning}`),
    advice: adviceOf(report),
    shared: shared.length > 0 ? `Every row has ${shared.join(" ")}.` : undefined,
    uncounted: uncountedOf(comparison),
    rows,
    figures: figuresOf(report, rows, shared),
  };
}

const RECENT_RUNS = 30;

/** Rounds to six digits, to keep the page small. */
const rounded = (value: number) => Number(value.toPrecision(6));

function finderOf({ measurements }: Run): (row: Row) => Measurement | undefined {
  const index = byIdentity(measurements);
  return (row) => {
    const found = index.get(row) ?? (row.formerly && index.get(row.formerly));
    return found?.unit === row.unit && !found.failure ? found : undefined;
  };
}

function spreadOf(measurements: (Measurement | undefined)[]): Spread | undefined {
  let count = 0;
  const samples = measurements.flatMap((measurement) => {
    const steady = (measurement && steadySamples(measurement)) ?? [];
    count += measurement?.sampleCount ?? steady.length;
    return steady;
  });
  if (samples.length < 2) return undefined;
  const sorted = ascending(samples);
  const at = (share: number) => rounded(quantile(sorted, share));
  return { count, marks: [at(0), at(0.25), at(0.5), at(0.75), at(1)] };
}

/** Returns a distinct short name for each of these rows, and the shared parts that the names omit. */
function namesOf(rows: Row[]): { names: Map<Row, string>; shared: string[] } {
  const { shared, names } = shortNames(rows);
  const [oneMetric, oneSuite] = (["metric", "suite"] as const).map((part) =>
    rows.every((row) => row[part] === rows[0]?.[part]),
  );
  const oneEach = names.size === rows.length;
  const labels = rows.map(({ suite, benchmark, metric }) => {
    const name = (oneSuite || !suite ? "" : `${suite}: `) + (names.get(benchmark) ?? benchmark);
    return oneMetric || (oneEach && name.includes(metric)) ? name : `${name} · ${metric}`;
  });
  const cut = cutApart(labels);
  return { shared, names: new Map(rows.map((row, at) => [row, cut[at] ?? row.benchmark])) };
}

/** Joins each named row with its rates, samples and recent values, and sorts the most important first. */
function displayRows({ comparison, baseline, current }: ComparisonReport, names: Map<Row, string>): DisplayRow[] {
  const [past, present] = [baseline.slice(-RECENT_RUNS).map(finderOf), current.map(finderOf)];
  const timeKey = ({ suite, benchmark, metric, follows = metric }: Row) => `${suite}\n${benchmark}\n${follows}`;
  const rates = groupBy(
    comparison.rows.filter(({ follows }) => follows),
    timeKey,
  );
  return [...names.keys()].sort(byImportance).map((row) => {
    const before = past.map((find) => find(row));
    const history = before.map((found) => (found && found.value !== null ? rounded(found.value) : null));
    const spread = {
      baseline: spreadOf([before.findLast(Boolean)]),
      current: spreadOf(present.map((find) => find(row))),
    };
    return {
      ...row,
      name: names.get(row) ?? row.benchmark,
      rates: rates
        .get(timeKey(row))
        ?.map((rate) => `${rate.metric}: ${valuesOf(rate)}`)
        .join("; "),
      spread: spread.baseline || spread.current ? spread : undefined,
      history: history.filter((value) => value !== null).length > 1 ? history : undefined,
    };
  });
}
