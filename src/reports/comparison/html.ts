import style from "inline:comparison.css";
import script from "inline:comparison.ts";
import { countVerdicts, VERDICTS } from "../../model/comparison.js";
import { grouped } from "../../model/words.js";
import { markupText } from "../escape.js";
import { FLAME_ASSETS, flameGraphHtml } from "../explain/html.js";
import { htmlPage, responsiveChart } from "../html.js";
import type { ComparisonReport } from "../report.js";
import { NO_SCRIPT, TABLE, tableControls } from "../table.js";
import { whyTitle } from "./causes.js";
import { type Figure, type View, viewOf } from "./view.js";

const WIDTHS = { wide: 940, medium: 680, narrow: 350 };

const paragraph = (text: string | undefined, kind: string) =>
  text ? `<p class="${kind}">${markupText(text)}</p>` : "";

function adviceLine(advice: string): string {
  const parts = advice.split("`").map(markupText);
  return `<p>${parts.map((part, at) => (at % 2 === 1 ? `<code>${part}</code>` : part)).join("")}</p>`;
}

function header({ word, tone, headline, waivers, context, pattern, advice }: View): string {
  return [
    `<header style="border-color:var(--${tone})"><h1 class="${tone}">${word}: ${markupText(headline)}</h1>`,
    ...waivers.map((line) => paragraph(line, "pattern doubt")),
    ...context.map((line) => paragraph(line, "muted")),
    paragraph(pattern, "pattern"),
    ...advice.map(adviceLine),
    "</header>",
  ].join("\n");
}

function warningList({ warnings }: View): string {
  const lines = warnings.map((warning) => paragraph(warning, "doubt")).join("");
  return warnings.length > 2
    ? `<details><summary class="doubt">${warnings.length} warnings</summary>${lines}</details>`
    : lines;
}

function figure({ heading, legend, draw }: Figure): string {
  const charts = responsiveChart(WIDTHS, draw);
  return `<section><h2>${markupText(heading)}</h2>${paragraph(legend, "muted")}${charts.join("")}</section>`;
}

function table({ rows, shared, uncounted }: View): string {
  const counts = countVerdicts(rows);
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const controls = tableControls(
    "verdict",
    present.map((verdict) => [verdict, `${verdict} (${grouped(counts[verdict])})`]),
  );
  return `${paragraph(shared, "muted shared")}${paragraph(uncounted.join(" "), "muted")}
${NO_SCRIPT}<section id="table" hidden><h2>All rows</h2>${controls}${TABLE}</section>`;
}

export function comparisonHtml(report: ComparisonReport): string {
  // The table holds every row, so the chart need not.
  const view = viewOf({ ...report, all: false });
  const why = (report.explanations ?? []).map(
    (explanation) => `<h2>${whyTitle(explanation, markupText)}</h2>${flameGraphHtml(explanation)}`,
  );
  const [bars = "", ...figures] = view.figures.map(figure);
  const body = [header(view), warningList(view), bars, ...why, ...figures, table(view)].join("\n");
  const flame = why.length > 0 ? FLAME_ASSETS : { style: "", script: "" };
  const data = view.rows.map(({ params: _, ...row }) => row);
  return htmlPage({
    title: `${view.word}: ${view.headline}`,
    body,
    style: style + flame.style,
    script: script + flame.script,
    data,
  });
}
