// The side-by-side report as HTML. Each chart is drawn at two widths, so a phone need not shrink it.

import style from "inline:side-by-side.css";
import script from "inline:side-by-side.ts";
import type { SideBySide } from "../../model/analyses/side-by-side.js";
import { type Chart, svgOf } from "../charts/svg.js";
import { markupText } from "../escape.js";
import { htmlPage, NO_SCRIPT, TABLE, tableControls, textElement } from "../html.js";
import { PDF_WIDTH } from "../pdf.js";
import { chartBlocks, frontierBlocks } from "./blocks.js";
import type { TableData } from "./marks.js";
import { type Outline, outlineOf, type Section } from "./outline.js";

const WIDTHS = { wide: PDF_WIDTH, narrow: 358 };
/** With more files than this the table scrolls sideways, which costs it its sticky header. */
const FITTING_FILES = 4;

function dataOf({ files, names, sections }: Outline): TableData {
  const indexes = new Map([...names.keys()].map((benchmark, at) => [benchmark, at]));
  return {
    files,
    benchmarks: [...names].map(([whole, short]) => [short, whole]),
    metrics: sections.map(({ metric, unit, rows }) => ({
      metric,
      unit,
      better: rows[0]?.better ?? "unknown",
      rows: rows.map(({ benchmark, figures }) => [indexes.get(benchmark) ?? 0, ...figures]),
    })),
  };
}

function figures(blocksAt: (width: number) => Chart[]): string[] {
  return Object.entries(WIDTHS).flatMap(([name, width]) =>
    blocksAt(width).map((block) => `<figure class="${name}">${svgOf(block)}</figure>`),
  );
}

function sectionOf(section: Section, at: number, files: string[]): string {
  const charts = figures((width) => chartBlocks([section], files, width));
  return `<section id="metric-${at + 1}" aria-label="${markupText(section.metric)}">${charts.join("\n")}</section>`;
}

export function sideBySideHtml(compared: SideBySide, all?: boolean): string {
  const outline = outlineOf(compared, all);
  const { title, notes, files, sections } = outline;
  const metrics = sections.map(({ metric, unit, direction }) => {
    const shared = sections.filter((section) => section.metric === metric).length > 1;
    return shared ? `${metric} (${unit && `${unit}, `}${direction})` : metric;
  });
  const links = metrics.map((name, at) => `<a href="#metric-${at + 1}">${markupText(name)}</a>`);
  const body = [
    textElement("h1", title),
    ...notes.map((note) => textElement("p", note, "muted")),
    tableControls(
      "metric",
      metrics.map((name, at) => [String(at), name]),
    ),
    '<div id="charts">',
    links.length > 1 ? `<nav aria-label="Metrics">${links.join("")}<a href="#table">All rows</a></nav>` : "",
    ...figures((width) => frontierBlocks(compared, width)),
    ...sections.map((section, at) => sectionOf(section, at, files)),
    `</div>${NO_SCRIPT}<section id="table" hidden><h2>All rows</h2>`,
    files.length > FITTING_FILES ? `<div class="scroll" tabindex="0">${TABLE}</div>` : TABLE,
    "</section>",
  ];
  return htmlPage({ title, body: body.join("\n"), style, script, data: dataOf(outline) });
}
