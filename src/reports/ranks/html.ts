import type { RankReport } from "../../model/ranks.js";
import { svgOf } from "../charts/svg.js";
import { markupText } from "../escape.js";
import { htmlPage } from "../html.js";
import { panelChart } from "./svg.js";
import { headlineOf, kernelTable, kindTable, panelsOf, scopeOf, shownRanks, type Table, time } from "./view.js";

// Each chart is drawn twice, since the text of a wide one would shrink past reading on a phone.
const WIDTHS = { wide: 860, narrow: 358 };
const STYLE =
  "main{max-width:892px}svg{max-width:100%;height:auto}td:first-child,th:first-child{min-width:9.5em}.narrow{display:none}" +
  "@media (max-width:640px){.wide{display:none}.narrow{display:block}}";

const GLOSSARY =
  "A collective's transfer is its shortest duration among the ranks of its group, and the rest is waiting. " +
  "Exposed communication is the part that no compute hides.";

function tableMarkup({ title, header, rows }: Table): string {
  const row = (cells: string[], tag: string) =>
    `<tr>${cells.map((cell, at) => `<${tag}${at > 0 ? ' class="number"' : ""}>${markupText(cell)}</${tag}>`).join("")}</tr>`;
  const body = rows.map((cells) => row(cells, "td")).join("");
  const table = `<div class="scroll" tabindex="0"><table><thead>${row(header, "th")}</thead><tbody>${body}</tbody></table></div>`;
  return `<h2>${markupText(title)}</h2>${rows.length > 0 ? table : ""}`;
}

export function ranksHtml(report: RankReport, all: boolean): string {
  const ranks = shownRanks(report, all);
  const panels = panelsOf(report);
  const charts = panels.map((panel) => {
    const drawn = Object.entries(WIDTHS).map(
      ([name, width]) => `<div class="${name}">${svgOf(panelChart(panel, ranks, report.straggler, width))}</div>`,
    );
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
    `<h1${report.straggler === null ? "" : ' class="worse"'}>${headlineOf(report)}</h1>`,
    `<p>${markupText(report.reason)}</p><p class="muted">${scopeOf(report, ranks.length)} ${GLOSSARY}</p>`,
    ...report.warnings.map((warning) => `<p class="doubt">Warning: ${markupText(warning)}</p>`),
    ...charts,
    ...tables.map(tableMarkup),
  ];
  return htmlPage({ title: headlineOf(report), body: body.join("\n"), style: STYLE });
}
