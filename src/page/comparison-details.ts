// What opens under a row of the comparison's table.

import { percent } from "../model/words.js";
import { historyChart, spreadChart } from "../reports/charts/evidence.js";
import { svgOf } from "../reports/charts/svg.js";
import { figuresOf, remarksOf, type Shown } from "../reports/comparison/shown.js";
import { visible } from "../reports/escape.js";
import { intervalCell } from "../reports/wording.js";
import { element } from "./dom.js";

const CHART_WIDTH = 440;

export function detailsOf(row: Shown, width: number): HTMLElement[] {
  const facts = [
    `${row.metric}: ${figuresOf(row)}`,
    row.better !== "unknown" && `${row.better} is better`,
    row.noise !== undefined && `usual noise ±${percent(row.noise)}`,
    row.interval && `95% interval ${intervalCell(row)}`,
  ];
  const drawn = [historyChart, spreadChart].flatMap((chartOf) => chartOf(row, Math.min(width, CHART_WIDTH)) ?? []);
  const charts = element("div", { class: "charts" });
  // The charts escape every text that they are given.
  charts.innerHTML = drawn.map((chart) => svgOf(chart)).join("");
  return [
    ...remarksOf(row).map((remark) => element("p", {}, visible(remark))),
    element("p", { class: "muted" }, visible(facts.filter(Boolean).join("; "))),
    ...(row.name === row.benchmark ? [] : [element("p", { class: "muted" }, visible(row.benchmark))]),
    charts,
  ];
}
