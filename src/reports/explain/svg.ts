import {
  type Chart,
  fitted,
  headingBlock,
  label,
  legendChart,
  paragraph,
  shape,
  stacked,
  svgFile,
  textWidth,
  tooltip,
} from "../charts/svg.js";
import { flameOf } from "./flame.js";
import {
  type Bar,
  type Box,
  barsOf,
  boxesOf,
  captionOf,
  changeOf,
  type Flame,
  factsOf,
  LEGEND,
  type Shade,
  shadeOf,
} from "./layout.js";
import { causeDetail, causeSentence, closingOf, type ExplanationReport, headlineOf, sidesOf } from "./wording.js";

const WIDTH = 960;
const ROW = 18;
const THINNEST_PIXELS = 2;
const NARROWEST_LABEL = 30;

function painted({ tone, opacity, vanished }: Shade) {
  return { fill: tone, "fill-opacity": opacity, ...(vanished && { stroke: tone, "stroke-dasharray": "3 2" }) };
}

/** The name and, where there is room for both, the change. */
function barLabel({ bar, row, left, width }: Box, unit: string): string {
  const style = { size: 10, bold: bar.cause > 0 };
  const [x, y, room] = [left * WIDTH + 4, (row + 0.5) * ROW, width * WIDTH - 8];
  if (room < NARROWEST_LABEL) return "";
  const [name, change] = [bar.cause > 0 ? `${bar.cause}. ${bar.name}` : bar.name, changeOf(bar, unit)];
  const both = change && textWidth(`${name}  ${change}`, style) <= room;
  return (
    label(x, y, fitted(name, room, style), style) +
    (both ? label(x + room, y, change, { ...style, anchor: "end" }) : "")
  );
}

function flameChart(flame: Flame): Chart {
  const root = barsOf(flame)[0] as Bar;
  const boxes = boxesOf(root, THINNEST_PIXELS / WIDTH);
  const drawn = boxes.map((box) => {
    const { bar, row, left, width } = box;
    const place = { x: left * WIDTH + 0.5, y: row * ROW + 0.5, width: width * WIDTH - 1, height: ROW - 1 };
    const outline = bar.cause > 0 && ({ stroke: "ink", "stroke-width": 1.5 } as const);
    const rect = shape("rect", { ...place, rx: 2, ...painted(shadeOf(bar, root)), ...outline });
    return shape("g", {}, tooltip(`${bar.name}: ${factsOf(bar, flame)}`) + rect + barLabel(box, flame.unit));
  });
  return { width: WIDTH, height: ((boxes.at(-1)?.row ?? 0) + 1) * ROW, title: "", body: drawn.join("") };
}

export function explanationSvg({ explanation, labels }: ExplanationReport): string {
  const flame = flameOf(explanation);
  // Labels escape their own text, so the sentences are left as they are.
  const causes = explanation.causes.map((cause, at) => [
    paragraph(`${at + 1}. ${causeSentence(cause, explanation, String, String)}`, WIDTH, { size: 12 }),
    paragraph(causeDetail(cause, explanation, String, String), WIDTH, { tone: "muted" }),
  ]);
  const legend = legendChart(
    LEGEND.map(([meaning, shade]) => [meaning, painted(shade)]),
    WIDTH,
  );
  const blocks = [
    headingBlock(headlineOf(explanation), sidesOf(labels), explanation.warnings, WIDTH),
    ...causes.map((lines) => stacked(lines, 4)),
    paragraph(closingOf(explanation).join(" "), WIDTH),
    stacked([legend, flameChart(flame), paragraph(captionOf(flame), WIDTH, { tone: "muted" })], 4),
  ];
  return svgFile(stacked(blocks, 12));
}
