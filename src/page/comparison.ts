// The table of the comparison's HTML report. Rows are added to the document a batch at a time, which keeps it quick.

import { grouped, plural } from "../model/words.js";
import { historyChart, spreadChart } from "../reports/charts/row-details.js";
import { svgOf } from "../reports/charts/svg.js";
import { type DisplayRow, figuresOf, remarksOf, toneOf, uncertaintyOf } from "../reports/comparison/display-row.js";
import { changeCell, valueCell } from "../reports/comparison/wording.js";
import { visible } from "../reports/escape.js";
import { byId, element, pageData } from "./dom.js";

const BATCH = 100;
const CHART_WIDTH = 440;

interface Entry {
  row: DisplayRow;
  /** The row's position in the report, which lists the most important row first. */
  rank: number;
  searched: string;
}

interface Column {
  header: string;
  kind: string;
  /** The rows start out sorted by this column. */
  sorted?: true;
  key(entry: Entry): string | number | null;
}

const COLUMNS: Column[] = [
  { header: "Benchmark", kind: "", key: ({ row }) => row.name },
  { header: "Verdict", kind: "", sorted: true, key: ({ rank }) => rank },
  { header: "Baseline", kind: "number figure", key: ({ row }) => row.baseline },
  { header: "Current", kind: "number figure", key: ({ row }) => row.current },
  { header: "Change", kind: "number", key: ({ row }) => row.change },
];

const entries = pageData<DisplayRow[]>().map((row, rank): Entry => {
  const notes = row.changedNotes?.flatMap(({ baseline, current }) => [baseline, current]) ?? [];
  return { row, rank, searched: [row.benchmark, row.metric, ...notes].join(" ").toLowerCase() };
});
const [search, verdict] = [byId<HTMLInputElement>("search"), byId<HTMLSelectElement>("verdict")];
const [body, more] = [byId("rows"), byId("more")];
const collator = new Intl.Collator("en", { numeric: true });
let matching = entries;
let listed = 0;

function detailsOf(row: DisplayRow, width: number): HTMLElement[] {
  const facts = [
    `${row.metric}: ${figuresOf(row)}`,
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

function lineOf({ row }: Entry): HTMLElement {
  const button = element("button", { type: "button", "aria-expanded": "false" }, visible(row.name));
  const tone = toneOf(row, "muted");
  const line = element(
    "tr",
    {},
    element("td", {}, button),
    element("td", { class: `verdict ${tone}`, title: visible(row.reason) }, row.verdict),
    element("td", { class: "number figure" }, valueCell(row.baseline, row.unit)),
    element("td", { class: "number figure" }, valueCell(row.current, row.unit)),
    element("td", { class: `number ${tone}` }, changeCell(row)),
  );
  line.addEventListener("click", () => toggle(line, button, row));
  return line;
}

function listMore(): HTMLElement[] {
  const lines = matching.slice(listed, listed + BATCH).map(lineOf);
  body.append(...lines);
  listed += lines.length;
  more.hidden = listed === matching.length;
  byId("count").textContent = (more.hidden ? "" : `first ${grouped(listed)} of `) + plural(matching.length, "row");
  return lines;
}

function filter(): void {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = entries.filter(
    ({ row, searched }) =>
      (verdict.value === "" || row.verdict === verdict.value) && words.every((word) => searched.includes(word)),
  );
  listed = 0;
  body.replaceChildren();
  listMore();
}

function sort({ key, kind }: Column, header: HTMLElement): void {
  const first = kind.includes("number") ? "descending" : "ascending";
  const order = header.ariaSort === null ? first : header.ariaSort === "ascending" ? "descending" : "ascending";
  for (const other of headers) other.ariaSort = other === header ? order : null;
  const sign = order === "ascending" ? 1 : -1;
  entries.sort((one, other) => {
    const [a, b] = [key(one), key(other)];
    // A missing value sorts last in both directions.
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
  });
  filter();
}

const headers = COLUMNS.map((column) => {
  const button = element("button", { type: "button" }, column.header);
  const header = element("th", { class: column.kind, scope: "col" }, button);
  if (column.sorted) header.ariaSort = "ascending";
  button.addEventListener("click", () => sort(column, header));
  return header;
});

byId("headers").append(...headers);
search.addEventListener("input", filter);
verdict.addEventListener("change", filter);
more.addEventListener("click", () => listMore()[0]?.querySelector("button")?.focus());
filter();
byId("table").hidden = false;
