// What the page, the picture and the PDF of a comparison all show.

import { type Comparison, VERDICTS } from "../../model/comparison.js";
import { formatChange, grouped } from "../../model/words.js";
import { barLegend, changeBars } from "../charts/change-bars.js";
import { HISTORY_LEGEND, historyChart, SPREAD_LEGEND, spreadChart } from "../charts/evidence.js";
import { type Chart, label, placed, stacked, type Tone } from "../charts/svg.js";
import { sweepChart, sweepLegend, sweepTitle } from "../charts/sweep.js";
import { linesOf } from "../charts/text.js";
import type { ComparisonReport } from "../report.js";
import { adviceOf, explanationOf, headlineOf, overallOf, patternOf, warmupOf } from "../wording.js";
import { namesOf, shownRows } from "./evidence.js";
import { hasMoved, type Shown } from "./shown.js";
import { sweepOf } from "./sweep.js";

const OUTCOMES: Record<Comparison["outcome"], { word: string; tone: Tone }> = {
  fail: { word: "Fail", tone: "worse" },
  warn: { word: "Warn", tone: "doubt" },
  pass: { word: "Pass", tone: "better" },
};
export const MOST_BARS = 14;
const MOST_CAPTION_LINES = 4;
const [FEWEST_BARS, EACH_VERDICT, MOST_PANELS] = [8, 2, 4];

export interface Figure {
  heading: string;
  legend: string;
  draw(width: number): Chart;
}

export interface View {
  word: string;
  tone: Tone;
  headline: string;
  /** What was compared, and how the machines differ. */
  context: string[];
  pattern?: string;
  warnings: string[];
  /** Commands are in backticks. */
  advice: string[];
  /** What the rows' names leave out. */
  shared?: string;
  rows: Shown[];
  /** The bars come first. */
  figures: Figure[];
}

/** Every verdict that moved gets a few bars, then the worst rows do; the largest other changes fill a short chart. */
function leadingRows(rows: Shown[]): Shown[] {
  const moved = rows.filter(hasMoved);
  const firsts = VERDICTS.flatMap((verdict) => moved.filter((row) => row.verdict === verdict).slice(0, EACH_VERDICT));
  const barred = moved.filter(({ change, verdict }) => change !== null || verdict === "failed");
  const measured = firsts.filter(({ verdict }) => verdict !== "added");
  const wanted = [...measured, ...barred, ...firsts, ...moved.slice(0, FEWEST_BARS)];
  const chosen = new Set([...new Set(wanted)].slice(0, MOST_BARS));
  const quiet = rows.filter((row) => !hasMoved(row) && (row.change || moved.length === 0));
  return [...moved.filter((row) => chosen.has(row)), ...quiet.slice(0, Math.max(0, FEWEST_BARS - chosen.size))];
}

function barFigure(rows: Shown[], leading: Shown[], common: string[]): Figure {
  const [moved, drawn] = [rows.filter(hasMoved).length, leading.filter(hasMoved).length];
  const cut = moved > drawn ? `: ${drawn} of ${grouped(moved)} rows` : "";
  return {
    heading: moved === 0 ? "The largest changes" : `What moved${cut}`,
    legend: barLegend(leading) + (common.length > 0 ? ` Left out of every name: ${common.join(", ")}.` : ""),
    draw: (width) => stacked(changeBars(leading, { width })),
  };
}

/** Small charts under their rows' names, two abreast where there is room. */
function panels(rows: Shown[], chartOf: (row: Shown, width: number) => Chart | undefined, width: number): Chart {
  const abreast = width < 560 ? 1 : 2;
  const inner = (width - 32 * (abreast - 1)) / abreast;
  const drawn = rows.map((row) => {
    const lines = linesOf(
      `${row.name}${row.change === null ? "" : `: ${formatChange(row.change)}`}`,
      inner,
      undefined,
      MOST_CAPTION_LINES,
    );
    const body = lines.map((line, at) => label(0, 7 + 14 * at, line)).join("");
    const chart = chartOf(row, inner);
    return stacked(
      [{ width: inner, height: 14 * lines.length, title: chart?.title ?? "", body }, ...(chart ? [chart] : [])],
      4,
    );
  });
  const lines = drawn.flatMap((first, at) => {
    if (at % abreast !== 0) return [];
    const line = drawn.slice(at, at + abreast);
    const body = line.map((chart, column) => placed(column * (inner + 32), 0, chart)).join("");
    return { width, height: Math.max(...line.map(({ height }) => height)), title: first.title, body };
  });
  return stacked(lines, 14);
}

function figuresOf(rows: Shown[], shared: string[]): Figure[] {
  if (rows.length === 0) return [];
  const chosen = leadingRows(rows);
  const names = namesOf(chosen);
  const leading = chosen.length > 1 ? chosen.map((row) => ({ ...row, name: names.of(row) })) : chosen;
  const common = names.shared.filter((part) => !shared.includes(part));
  const figures = [barFigure(rows, leading, common)];
  const sweep = sweepOf(rows);
  if (sweep) {
    figures.push({ heading: sweepTitle(sweep), legend: sweepLegend(sweep), draw: (width) => sweepChart(sweep, width) });
  }
  for (const [field, heading, legend, chartOf] of [
    ["history", "Recent runs", HISTORY_LEGEND, historyChart],
    ["spread", "Spread of the samples", SPREAD_LEGEND, spreadChart],
  ] as const) {
    const having = leading.filter((row) => row[field]).slice(0, MOST_PANELS);
    if (having.length > 0) figures.push({ heading, legend, draw: (width) => panels(having, chartOf, width) });
  }
  return figures;
}

export function viewOf(report: ComparisonReport): View {
  const { comparison, labels } = report;
  const { pattern, environment = [], warnings, base } = comparison;
  const names = namesOf(comparison.rows);
  const rows = shownRows(report, names.of);
  const overall = overallOf(comparison);
  const [start, conditions, end] = pattern ? patternOf(pattern) : [];
  return {
    ...OUTCOMES[comparison.outcome],
    headline: headlineOf(comparison).replaceAll("`", ""),
    context: [
      `${labels.current} against ${labels.baseline}${overall ? `: ${overall}` : ""}.`,
      ...[explanationOf(comparison) ?? [], warmupOf(report) ?? []].flat(),
      ...environment.map(
        ({ name, baseline, current }) => `The ${name} was ${baseline ?? "unknown"} and is ${current ?? "unknown"}.`,
      ),
    ],
    pattern: conditions && `${start} ${conditions.join(" and ")}${end}`,
    warnings: warnings.filter((warning) => warning !== base?.absent).map((warning) => `Warning: ${warning}`),
    advice: adviceOf(report),
    shared: names.shared.length > 0 ? `Every row has ${names.shared.join(" ")}.` : undefined,
    rows,
    figures: figuresOf(rows, names.shared),
  };
}
