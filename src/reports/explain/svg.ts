import {
  type Chart,
  fitted,
  label,
  shape,
  stacked,
  svgFile,
  type TextStyle,
  textChart,
  textWidth,
  tooltip,
} from "../charts/svg.js";
import { flameOf } from "./flame.js";
import {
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

/** Labels escape their own text. */
const asIs = (text: string) => text;

const paragraph = (text: string, style: TextStyle) => textChart([text], WIDTH, { size: 11, ...style });

function painted({ tone, opacity, vanished }: Shade) {
  return { fill: tone, "fill-opacity": opacity, ...(vanished && { stroke: tone, "stroke-dasharray": "3 2" }) };
}

function legend(): Chart {
  let [x, body] = [0, ""];
  for (const [meaning, shade] of LEGEND) {
    body += shape("rect", { x, y: 2, width: 12, height: 12, ...painted(shade) }) + label(x + 16, 8, meaning);
    x += textWidth(meaning) + 32;
  }
  return { width: WIDTH, height: 16, title: "", body };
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

function flameChart(flame: Flame): Chart[] {
  return barsOf(flame)
    .slice(0, 1)
    .map((root) => {
      const boxes = boxesOf(root, THINNEST_PIXELS / WIDTH);
      const drawn = boxes.map((box) => {
        const { bar, row, left, width } = box;
        const place = { x: left * WIDTH + 0.5, y: row * ROW + 0.5, width: width * WIDTH - 1, height: ROW - 1 };
        const outline = bar.cause > 0 && ({ stroke: "ink", "stroke-width": 1.5 } as const);
        const rect = shape("rect", { ...place, rx: 2, ...painted(shadeOf(bar, root)), ...outline });
        return shape("g", {}, tooltip(`${bar.name}: ${factsOf(bar, flame)}`) + rect + barLabel(box, flame.unit));
      });
      return { width: WIDTH, height: ((boxes.at(-1)?.row ?? 0) + 1) * ROW, title: "", body: drawn.join("") };
    });
}

export function explanationSvg({ explanation, labels }: ExplanationReport): string {
  const flame = flameOf(explanation);
  const heading = [
    paragraph(headlineOf(explanation), { size: 16, bold: true }),
    paragraph(sidesOf(labels), { tone: "muted" }),
    ...explanation.warnings.map((warning) => paragraph(`Warning: ${warning}`, { tone: "doubt" })),
  ];
  const causes = explanation.causes.map((cause, at) => [
    paragraph(`${at + 1}. ${causeSentence(cause, explanation, asIs, asIs)}`, { size: 12 }),
    paragraph(causeDetail(cause, explanation, asIs, asIs), { tone: "muted" }),
  ]);
  const sections = [
    heading,
    ...causes,
    [paragraph(closingOf(explanation).join(" "), {})],
    [legend(), ...flameChart(flame), paragraph(captionOf(flame), { tone: "muted" })],
  ];
  return svgFile(
    stacked(
      sections.map((section) => stacked(section, 4)),
      12,
    ),
  );
}
