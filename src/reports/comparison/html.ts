import style from "inline:comparison.css";
import script from "inline:comparison.ts";
import { countVerdicts, VERDICTS } from "../../model/comparison.js";
import { grouped } from "../../model/text/words.js";
import type { Figure } from "../charts/svg.js";
import { markupText, withCommands } from "../escape.js";
import { FLAME_ASSETS, flameGraphHtml } from "../explain/html.js";
import { htmlPage, NO_SCRIPT, responsiveChart, TABLE, tableControls, textElement } from "../html.js";
import type { ComparisonReport } from "../report.js";
import { whyTitle } from "./causes.js";
import { type View, viewOf } from "./view.js";

const WIDTHS = { wide: 940, medium: 680, narrow: 350 };

function header({ word, tone, headline, waivers, context, pattern, advice }: View): string {
  return [
    `<header style="border-color:var(--${tone})"><h1 class="${tone}">${word}: ${markupText(headline)}</h1>`,
    ...waivers.map((line) => textElement("p", line, "pattern doubt")),
    ...context.map((line) => textElement("p", line, "muted")),
    textElement("p", pattern, "pattern"),
    ...advice.map((line) => `<p>${withCommands(line, (command) => textElement("code", command), markupText)}</p>`),
    "</header>",
  ].join("\n");
}

function warningList({ warnings }: View): string {
  const lines = warnings.map((warning) => textElement("p", warning, "doubt")).join("");
  return warnings.length > 2
    ? `<details><summary class="doubt">${warnings.length} warnings</summary>${lines}</details>`
    : lines;
}

function figure({ heading, legend, draw }: Figure): string {
  const charts = responsiveChart(WIDTHS, draw);
  return `<section>${textElement("h2", heading)}${textElement("p", legend, "muted")}${charts.join("")}</section>`;
}

function table({ rows, shared, uncounted }: View): string {
  const counts = countVerdicts(rows);
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const controls = tableControls(
    "verdict",
    present.map((verdict) => [verdict, `${verdict} (${grouped(counts[verdict])})`]),
  );
  return `${textElement("p", shared, "muted shared")}${textElement("p", uncounted.join(" "), "muted")}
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
