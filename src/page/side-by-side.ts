// The table of the side-by-side page, which holds every row however few are charted.

import { formatValue } from "../model/text/words.js";
import { visible } from "../reports/escape.js";
import { differenceOf, harmOf, marksOf, type TableData } from "../reports/side-by-side/marks.js";
import { element, pageData } from "./dom.js";
import { searchable } from "./search.js";
import { type Column, showTable } from "./table.js";

const { files, benchmarks, metrics } = pageData<TableData>();

const entries = metrics
  .flatMap(({ metric, unit, better, rows }, section) =>
    rows.map(([benchmark, ...figures]) => {
      const [short = "", whole = short] = benchmarks[benchmark] ?? [];
      const name = visible(metrics.length > 1 ? `${short} · ${metric}` : short);
      const names = searchable([name, visible(short), whole], [metric]);
      const difference = differenceOf(figures);
      return { ...names, choice: String(section), name, unit, better, figures, difference };
    }),
  )
  .sort((a, b) => b.difference - a.difference);
type Row = (typeof entries)[number];

function fileColumn(file: string, at: number): Column<Row> {
  const column = { header: visible(file), kind: "number" };
  if (at > 0) return { ...column, hint: "Sort by change, worst first", key: (row) => harmOf(row, at) };
  return { ...column, key: ({ figures: [first] }) => (typeof first === "number" ? first : null) };
}

function lineOf(row: Row): HTMLElement {
  const cells = marksOf(row).map(({ best, change, tone }, at) => {
    const figure = row.figures[at] ?? "missing";
    if (typeof figure !== "number")
      return element("td", { class: `number ${figure === "failed" ? "worse" : "muted"}` }, figure);
    const value = visible(formatValue(figure, row.unit));
    return element(
      "td",
      { class: "number" },
      best ? element("b", {}, element("span", { class: "better" }, "best "), value) : value,
      element("div", { class: tone }, change),
    );
  });
  return element("tr", {}, element("th", { scope: "row", tabindex: "-1" }, row.name), ...cells);
}

showTable({
  entries,
  columns: [{ header: "Benchmark", kind: "", key: ({ name }) => name }, ...files.map(fileColumn)],
  batch: 20,
  lineOf,
});
