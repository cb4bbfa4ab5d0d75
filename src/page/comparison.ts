// The table of the comparison's HTML report.

import { worseOf } from "../model/comparison.js";
import { sharedStart } from "../model/names.js";
import { historyChart, spreadChart } from "../reports/charts/row-details.js";
import { svgOf } from "../reports/charts/svg.js";
import { type DisplayRow, remarksOf, toneOf, uncertaintyOf, valuesOf } from "../reports/comparison/display-row.js";
import { changeCell, valueCell } from "../reports/comparison/wording.js";
import { visible } from "../reports/escape.js";
import { element, pageData } from "./dom.js";
import { searchable } from "./search.js";
import { type Column, type Entry, showTable } from "./table.js";

const CHART_WIDTH = 440;
/** The most characters of a changed note's value in a closed row. */
const NOTE_LENGTH = 26;

interface RowEntry extends Entry {
  row: DisplayRow;
  /** The row's position in the report, which lists the most important row first. */
  rank: number;
}

/** A slower time and a lower throughput both count upwards, and a failure counts most. */
function harmOf({ row }: RowEntry): number | null {
  if (row.verdict === "failed") return Number.POSITIVE_INFINITY;
  if (row.baseline === null || row.current === null) return null;
  return row.better === "unknown" ? 0 : worseOf(row);
}

const COLUMNS: Column<RowEntry>[] = [
  { header: "Benchmark", kind: "", key: ({ row }) => row.name },
  { header: "Verdict", kind: "", key: ({ rank }) => rank },
  { header: "Baseline", kind: "number figure", key: ({ row }) => row.baseline },
  { header: "Current", kind: "number figure", key: ({ row }) => row.current },
  { header: "Change", kind: "number", hint: "Sort by change, worst first", key: harmOf },
];

const entries = pageData<DisplayRow[]>().map((row, rank): RowEntry => {
  const notes = row.changedNotes?.flatMap(({ name, baseline, current }) => [name, baseline ?? "", current ?? ""]) ?? [];
  return { ...searchable([visible(row.name), row.benchmark], [row.metric, ...notes]), choice: row.verdict, row, rank };
});

/** Cuts two long values, such as kernels' names, to a stretch that starts at the word where they part. */
function whereApart(before: string, after: string): string[] {
  const same = sharedStart(before, after);
  const long = Math.max(before.length, after.length) > NOTE_LENGTH;
  const start = long ? before.slice(0, same).replace(/[a-z\d]{0,16}$/i, "").length : 0;
  return [before, after].map((value) => {
    const end = start + NOTE_LENGTH;
    return `${start > 0 ? "…" : ""}${value.slice(start, end)}${value.length > end ? "…" : ""}`;
  });
}

/** The notes that changed, for the closed row. A phone shows only their names. */
function notesOf({ changedNotes = [] }: DisplayRow): HTMLElement[] {
  const notes = changedNotes.map(({ name, baseline, current }) => {
    const values = visible(whereApart(baseline ?? "none", current ?? "none").join(" → "));
    return element("div", {}, visible(name), element("span", { class: "figure" }, `: ${values}`));
  });
  return notes.length > 0 ? [element("div", { class: "notes muted" }, ...notes)] : [];
}

function detailsOf(row: DisplayRow, width: number): HTMLElement[] {
  const facts = [
    `${row.metric}: ${valuesOf(row)}`,
    row.better !== "unknown" && `${row.better} is better`,
    ...uncertaintyOf(row),
  ];
  const drawn = [historyChart, spreadChart].flatMap((chartOf) => chartOf(row, Math.min(width, CHART_WIDTH)) ?? []);
  const charts = element("div", { class: "charts" });
  // Safe as HTML, because the charts escape all their text.
  charts.innerHTML = drawn.map((chart) => svgOf(chart)).join("");
  return [
    ...remarksOf(row).map((remark) => element("p", {}, visible(remark))),
    element("p", { class: "muted" }, visible(facts.filter(Boolean).join("; "))),
    ...(row.name === row.benchmark ? [] : [element("p", { class: "muted" }, visible(row.benchmark))]),
    charts,
  ];
}

function toggle(line: HTMLElement, button: HTMLElement, row: DisplayRow): void {
  const open = button.ariaExpanded !== "true";
  button.ariaExpanded = String(open);
  if (!open) {
    line.nextElementSibling?.remove();
    return;
  }
  const cell = element("td", { colspan: String(COLUMNS.length) }, ...detailsOf(row, line.clientWidth - 16));
  line.after(element("tr", { class: "details" }, cell));
}

function lineOf({ row }: RowEntry): HTMLElement {
  const button = element("button", { type: "button", "aria-expanded": "false" }, visible(row.name));
  const tone = toneOf(row, "muted");
  const line = element(
    "tr",
    {},
    element("td", {}, button, ...notesOf(row)),
    element("td", { class: `verdict ${tone}`, title: visible(row.reason) }, row.verdict),
    element("td", { class: "number figure" }, valueCell(row.baseline, row.unit)),
    element("td", { class: "number figure" }, valueCell(row.current, row.unit)),
    element("td", { class: `number ${tone}` }, changeCell(row)),
  );
  line.addEventListener("click", () => toggle(line, button, row));
  return line;
}

showTable({ entries, columns: COLUMNS, sorted: 1, batch: 100, lineOf });
