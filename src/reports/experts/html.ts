import { svgOf } from "../charts/svg.js";
import { markupText } from "../escape.js";
import { htmlPage } from "../html.js";
import { heatChart, WIDE } from "./svg.js";
import { type ExpertReport, type Part, viewOf } from "./view.js";

const NARROW = 358;

// Each map is drawn twice, so that a phone shows all of it with text that can be read.
const STYLE = [
  "svg{display:block;max-width:100%;height:auto}.narrow{display:none}",
  "@media (max-width:760px){.wide{display:none}.narrow{display:block}.narrow svg{width:100%}}",
  ".scroll{margin-top:16px}table{width:auto;min-width:min(100%,720px)}",
].join("");

function partOf({ map, table: [header = [], ...rows] }: Part): string {
  const row = (tag: string, cells: string[]) =>
    `<tr>${cells.map((cell) => `<${tag} class="number">${markupText(cell)}</${tag}>`).join("")}</tr>`;
  const body = rows.map((cells) => row("td", cells)).join("");
  return [
    `<h2>${markupText(map.title)}</h2>`,
    `<div class="wide">${svgOf(heatChart(map, WIDE))}</div>`,
    `<div class="narrow">${svgOf(heatChart(map, NARROW))}</div>`,
    `<div class="scroll" tabindex="0"><table><thead>${row("th", header)}</thead><tbody>${body}</tbody></table></div>`,
  ].join("\n");
}

export function expertsHtml(report: ExpertReport): string {
  const { headline, lines, parts } = viewOf(report);
  const body = [
    `<h1>${markupText(headline)}</h1>`,
    '<p class="muted">Imbalance is max / mean - 1. Loads are tokens an iteration.</p>',
    ...lines.map((line) => `<p>${markupText(line)}</p>`),
    ...parts.map(partOf),
  ];
  return htmlPage({ title: `Expert load: ${report.path}`, body: body.join("\n"), style: STYLE });
}
