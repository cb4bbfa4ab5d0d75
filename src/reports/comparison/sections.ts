// A comparison's rows as tables of plain text, one for each verdict. The terminal and Markdown both draw these.

import {
  countedRows,
  type Difference,
  type Row,
  STANDINGS,
  type Standing,
  standingOf,
} from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { capitalised, grouped, LEAST_SHOWN_CHANGE, listed, plural } from "../../model/text/words.js";
import type { Escape } from "../escape.js";
import { type Naming, namingOf } from "../naming.js";
import type { ComparisonReport } from "../report.js";
import { hasLog, withoutUnreached } from "./logs.js";
import { changeCell, distanceOf, intervalCell, isExcusedChange, valueCell } from "./wording.js";

/** How many rows of each verdict are listed unless all are asked for. */
const MAX_ROWS: Record<Standing, number> = {
  failed: 100,
  regressed: 100,
  suspect: 50,
  jumped: 20,
  waived: 50,
  improved: 20,
  removed: 20,
  added: 10,
  ungated: 0,
  unchanged: 0,
};

/** Sections with these verdicts need no action, so they start collapsed. */
const FOLDED: Standing[] = ["added", "ungated", "unchanged"];
const EXCUSED_TITLE = "Changes that do not count";
const LARGEST_CHANGES = 5;

interface Column {
  header: string;
  /** "name" is the user's text, "number" is aligned right, and "prose" is our text, which may quote the user's. */
  kind: "name" | "number" | "prose";
}

export interface Section {
  verdict: Standing;
  /** For example "Regressed (11)". */
  title: string;
  /** The section starts collapsed, in formats that support that. */
  folded: boolean;
  /** The reason, if every listed row has the same one. */
  reason?: string;
  columns: Column[];
  rows: { cells: string[]; notes: Difference[] }[];
  /** How many rows are not listed. */
  omitted: number;
}

interface Sections {
  /** The `param=value` pairs that every row has. They are printed once, and left out of the tables. */
  shared: string[];
  sections: Section[];
}

interface ColumnWithCells extends Column {
  cell(row: Row): string;
}

function columnsFor(rows: Row[], naming: Naming, withMetric: boolean, oneReason: boolean): ColumnWithCells[] {
  const names = naming.headers.map(
    (header, at): ColumnWithCells => ({ header, kind: "name", cell: (row) => naming.cells(row)[at] ?? "" }),
  );
  const figures: ColumnWithCells[] = [
    { header: "suite", kind: "name", cell: (row) => row.suite ?? "" },
    { header: "metric", kind: "name", cell: (row) => (withMetric ? row.metric : "") },
    { header: "baseline", kind: "number", cell: (row) => valueCell(row.baseline, row.unit) },
    { header: "current", kind: "number", cell: (row) => valueCell(row.current, row.unit) },
    { header: "change", kind: "number", cell: changeCell },
    { header: "95% interval", kind: "number", cell: intervalCell },
    { header: "why", kind: "prose", cell: (row) => (oneReason ? "" : row.reason) },
  ];
  const filled = ({ cell }: ColumnWithCells) => rows.some((row) => !["", "-"].includes(cell(row)));
  return [...names.filter(({ cell }) => rows.some((row) => cell(row) !== "")), ...figures.filter(filled)];
}

/** The reason already names the work that differs. */
function notesOf({ changedNotes = [], differentWork = [] }: Row): Difference[] {
  return changedNotes.filter(({ name }) => !differentWork.some((work) => work.name === name));
}

function worstFirst(rows: Row[]): Row[] {
  return rows
    .map((row) => ({ row, distance: distanceOf(row) }))
    .sort((a, b) => b.distance - a.distance)
    .map(({ row }) => row);
}

/** Rows that have a log are left out. With `largest`, a passing comparison also lists its largest other changes. */
export function sectionsOf({ comparison, all, most: room = Infinity }: ComparisonReport, largest = false): Sections {
  const rows = countedRows(comparison.rows);
  const rates = all ? comparison.rows.filter(({ follows }) => follows) : [];
  const groupOf = (verdict: Standing, name: string, own: Row[], most: number, folded: boolean) =>
    own.length > 0 ? [{ verdict, name, folded, total: own.length, shown: worstFirst(own).slice(0, most) }] : [];
  const mostOf = (verdict: Standing) => Math.min(room, all ? Infinity : MAX_ROWS[verdict]);
  const isListed = (row: Row) => mostOf(standingOf(row)) > 0 && !hasLog(row);
  const found = groupBy(withoutUnreached(rows).filter(isListed), standingOf);
  const byVerdict = STANDINGS.flatMap((verdict) =>
    groupOf(verdict, capitalised(verdict), found.get(verdict) ?? [], mostOf(verdict), FOLDED.includes(verdict)),
  );
  const excused = all || room === 0 ? [] : rows.filter(isExcusedChange);
  const isQuiet = (row: Row) =>
    row.verdict === "unchanged" && !isExcusedChange(row) && distanceOf(row) >= LEAST_SHOWN_CHANGE;
  const quiet = largest && !all && comparison.outcome !== "fail" ? worstFirst(rows.filter(isQuiet)) : [];
  const groups = [
    ...byVerdict,
    ...groupOf("ungated", "Rates that repeat a time", rates, room, true),
    ...groupOf("unchanged", EXCUSED_TITLE, excused, Math.min(room, MAX_ROWS.improved), false),
    ...groupOf("unchanged", "The largest changes", quiet.slice(0, Math.min(room, LARGEST_CHANGES)), room, true),
  ];
  const listedRows = groups.flatMap(({ shown }) => shown);
  const naming = namingOf(rows, listedRows);
  const withMetric = comparison.rows.some(({ metric }) => metric !== "time");

  const sections = groups.map(({ verdict, name, folded, total, shown }): Section => {
    const reason = shown.every((row) => row.reason === shown[0]?.reason) ? shown[0]?.reason : undefined;
    const columns = columnsFor(shown, naming, withMetric, reason !== undefined);
    return {
      verdict,
      title: `${name} (${grouped(total)})`,
      folded,
      reason,
      columns,
      rows: shown.map((row) => ({ cells: columns.map(({ cell }) => cell(row)), notes: notesOf(row) })),
      omitted: total - shown.length,
    };
  });
  return { shared: naming.shared, sections };
}

/** Mentions the notes that changed in unchanged rows, which no table lists. `format` writes a note's name. */
export function unlistedNotes({ comparison, all }: ComparisonReport, format: Escape = String) {
  const rows = all ? [] : countedRows(comparison.rows.filter((row) => row.changedNotes && row.verdict === "unchanged"));
  if (rows.length === 0) return undefined;
  const names = new Set(rows.flatMap((row) => row.changedNotes?.map(({ name }) => name) ?? []));
  return `Notes changed in ${plural(rows.length, "unchanged row")} too (${listed([...names].sort().map(format))})`;
}
