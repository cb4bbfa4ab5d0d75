// The side-by-side report as HTML, with no script. Each chart is drawn at two widths, so a phone need not shrink it.

import style from "inline:side-by-side.css";
import type { SideBySide } from "../../model/analyses/side-by-side.js";
import { formatValue } from "../../model/words.js";
import { svgOf } from "../charts/svg.js";
import { markupText } from "../escape.js";
import { htmlPage } from "../html.js";
import { PDF_WIDTH } from "../pdf.js";
import { chartBlocks } from "./blocks.js";
import { frontierBlocks } from "./frontiers.js";
import { outlineOf, type Section } from "./outline.js";

const WIDTHS = { wide: PDF_WIDTH, narrow: 358 };

function tableOf({ metric, unit, scales }: Section, files: string[]): string {
  const head = files.map((file) => `<th scope="col" class="number">${markupText(file)}</th>`).join("");
  const rows = scales.flat().map(({ name, figures }) => {
    const texts = figures.map((figure) => (typeof figure === "number" ? formatValue(figure, unit) : figure));
    const cells = texts.map((text) => `<td class="number">${markupText(text)}</td>`);
    return `<tr><th scope="row">${markupText(name)}</th>${cells.join("")}</tr>`;
  });
  const table = `<table><tr><th scope="col">configuration</th>${head}</tr>${rows.join("")}</table>`;
  return `<details><summary>${markupText(metric)} as a table</summary><div class="scroll" tabindex="0">${table}</div></details>`;
}

function sectionOf(section: Section, at: number, files: string[]): string {
  const charts = Object.entries(WIDTHS).flatMap(([name, width]) =>
    chartBlocks([section], files, width).map((block) => `<figure class="${name}">${svgOf(block)}</figure>`),
  );
  return `<section id="metric-${at + 1}" aria-label="${markupText(section.metric)}">${charts.join("\n")}${tableOf(section, files)}</section>`;
}

export function sideBySideHtml(compared: SideBySide): string {
  const { title, notes, files, sections } = outlineOf(compared);
  const links = sections.map(({ metric, unit, direction }, at) => {
    const shared = sections.filter((section) => section.metric === metric).length > 1;
    const name = shared ? `${metric} (${unit && `${unit}, `}${direction})` : metric;
    return `<a href="#metric-${at + 1}">${markupText(name)}</a>`;
  });
  const body = [
    `<h1>${markupText(title)}</h1>`,
    ...notes.map((note) => `<p class="muted">${markupText(note)}</p>`),
    links.length > 1 ? `<nav aria-label="Metrics">${links.join("")}</nav>` : "",
    ...Object.entries(WIDTHS).flatMap(([name, width]) =>
      frontierBlocks(compared, width).map((block) => `<figure class="${name}">${svgOf(block)}</figure>`),
    ),
    ...sections.map((section, at) => sectionOf(section, at, files)),
  ];
  return htmlPage({ title, body: body.join("\n"), style });
}
