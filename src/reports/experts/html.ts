import type { ExpertReport } from "../../model/analyses/experts.js";
import { markupText } from "../escape.js";
import { htmlPage, htmlTable, responsiveChart } from "../html.js";
import { heatChart, WIDE } from "./svg.js";
import { type Part, viewOf } from "./view.js";

const WIDTHS = { wide: WIDE, narrow: 358 };
const STYLE = [
  "svg{display:block;max-width:100%;height:auto}.narrow{display:none}",
  "@media (max-width:760px){.wide{display:none}.narrow{display:block}.narrow svg{width:100%}}",
  ".scroll{margin-top:16px}table{width:auto;min-width:min(100%,720px)}",
].join("");

function partOf(part: Part): string {
  const [header, ...rows] = part.table ?? [];
  const charts = responsiveChart(WIDTHS, (width) => heatChart(part, width));
  return [`<h2>${markupText(part.map.title)}</h2>`, ...charts, header ? htmlTable(header, rows, 0) : ""].join("\n");
}

export function expertsHtml(report: ExpertReport): string {
  const { headline, lines, parts } = viewOf(report);
  const body = [
    `<h1>${markupText(headline)}</h1>`,
    '<p class="muted">Imbalance is max / mean - 1. Loads are in tokens per iteration.</p>',
    ...lines.map((line) => `<p>${markupText(line)}</p>`),
    ...parts.map(partOf),
  ];
  return htmlPage({ title: `Expert load: ${report.path}`, body: body.join("\n"), style: STYLE });
}
