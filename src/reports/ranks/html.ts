import type { RankReport } from "../../model/analyses/ranks.js";
import { markupText } from "../escape.js";
import { FLAME_ASSETS, flameGraphHtml } from "../explain/html.js";
import { htmlPage, htmlTable, responsiveChart, textElement, warningElements } from "../html.js";
import { panelChart } from "./svg.js";
import {
  headlineOf,
  kernelTable,
  kindTable,
  panelsOf,
  scopeOf,
  shownRanks,
  type Table,
  time,
  WHY_TITLE,
} from "./view.js";

const WIDTHS = { wide: 860, narrow: 358 };
const STYLE =
  "main{max-width:892px}svg{max-width:100%;height:auto}td:first-child,th:first-child{min-width:9.5em}.narrow{display:none}" +
  "@media (max-width:640px){.wide{display:none}.narrow{display:block}}";

const GLOSSARY =
  "A collective's transfer is its shortest duration among the ranks of its group, and the rest is waiting. " +
  "Exposed communication is the part that no compute hides.";

function tableMarkup({ title, header, rows }: Table): string {
  return `<h2>${markupText(title)}</h2>${rows.length > 0 ? htmlTable(header, rows, 1) : ""}`;
}

export function ranksHtml(report: RankReport, all: boolean): string {
  const { explanation } = report;
  const title = headlineOf(report);
  const flame = explanation ? FLAME_ASSETS : { style: "", script: undefined };
  const ranks = shownRanks(report, all);
  const panels = panelsOf(report);
  const charts = panels.map((panel) => {
    const drawn = responsiveChart(WIDTHS, (width) => panelChart(panel, ranks, report.straggler, width));
    return `<h2>${panel.title}</h2>${drawn.join("")}`;
  });
  const keys = panels.flatMap(({ parts }) => parts.map(({ key }) => key));
  const rows = ranks.map((rank) => [`rank ${rank.rank}`, ...keys.map((key) => time(rank[key]))]);
  const tables = [
    ...kernelTable(report, all),
    ...kindTable(report),
    { title: "Each rank", header: ["rank", ...keys], rows },
  ];
  const body = [
    textElement("h1", title, report.straggler === null ? "" : "worse"),
    `<p>${markupText(report.reason)}</p><p class="muted">${scopeOf(report, ranks.length)} ${GLOSSARY}</p>`,
    ...warningElements(report.warnings),
    ...charts,
    ...(explanation ? [`<h2>${WHY_TITLE}</h2>${flameGraphHtml(explanation)}`] : []),
    ...tables.map(tableMarkup),
  ];
  return htmlPage({ title, body: body.join("\n"), style: STYLE + flame.style, script: flame.script });
}
