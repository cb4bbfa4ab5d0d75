import type { ExpertReport } from "../../model/analyses/experts.js";
import { htmlPage, htmlTable, responsiveChart, textElement } from "../html.js";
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
  return [textElement("h2", part.map.title), ...charts, header ? htmlTable(header, rows, 0) : ""].join("\n");
}

export function expertsHtml(report: ExpertReport): string {
  const { headline, lines, parts } = viewOf(report);
  const body = [
    textElement("h1", headline),
    '<p class="muted">Imbalance is max / mean - 1. Loads are in tokens per iteration.</p>',
    ...lines.map((line) => textElement("p", line)),
    ...parts.map(partOf),
  ];
  return htmlPage({ title: `Expert load: ${report.path}`, body: body.join("\n"), style: STYLE });
}
