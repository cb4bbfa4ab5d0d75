// A comparison's rows as tables of plain text, one for each verdict. The terminal and Markdown both draw these.

import { type Difference, type Row, VERDICTS, type Verdict } from "../../model/comparison.js";
import { capitalised, grouped } from "../../model/words.js";
import { type Naming, namingOf } from "../naming.js";
import type { ComparisonReport } from "../report.js";
import { changeCell, distanceOf, intervalCell, isExcusedChange, valueCell } from "./wording.js";

/** How many rows of each verdict are listed unless all are asked for. */
const MAX_ROWS: Record<Verdict, number> = {
  failed: 100,
  regressed: 100,
  suspect: 50,
  improved: 20,
  removed: 20,
  added: 10,
  ungated: 0,
  unchanged: 0,
};

/** These need no action. */
const FOLDED: Verdict[] = ["added", "ungated", "unchanged"];
const EXCUSED_TITLE = "Changes that do not count";

export interface Column {
  header: string;
  /** A name is the user's text; a number is aligned right; prose is ours, with the user's text in it. */
  kind: "name" | "number" | "prose";
}

export interface Section {
  verdict: Verdict;
  /** "Regressed (11)" */
  title: string;
  /** Where a report can fold a section, this one starts so. */
  folded: boolean;
  /** The reason, if every listed row has the same one. */
  reason?: string;
  columns: Column[];
  rows: { cells: string[]; notes: Difference[] }[];
  /** How many rows are not listed. */
  omitted: number;
}

export interface Sections {
  /** What every row has, said once. */
  shared: string[];
  sections: Section[];
}

interface Filled extends Column {
  cell(row: Row): string;
}

function columnsFor(rows: Row[], naming: Naming, severalMetrics: boolean, oneReason: boolean): Filled[] {
  const names = naming.headers.map(
    (header, at): Filled => ({ header, kind: "name", cell: (row) => naming.cells(row)[at] ?? "" }),
  );
  const figures: Filled[] = [
    { header: "suite", kind: "name", cell: (row) => row.suite ?? "" },
    { header: "metric", kind: "name", cell: (row) => (severalMetrics ? row.metric : "") },
    { header: "baseline", kind: "number", cell: (row) => valueCell(row.baseline, row.unit) },
    { header: "current", kind: "number", cell: (row) => valueCell(row.current, row.unit) },
    { header: "change", kind: "number", cell: changeCell },
    { header: "95% interval", kind: "number", cell: intervalCell },
    { header: "why", kind: "prose", cell: (row) => (oneReason ? "" : row.reason) },
  ];
  const filled = ({ cell }: Filled) => rows.some((row) => !["", "-"].includes(cell(row)));
  return [...names.filter(({ cell }) => rows.some((row) => cell(row) !== "")), ...figures.filter(filled)];
}

function worstFirst(rows: Row[]): Row[] {
  return rows
    .map((row) => ({ row, distance: distanceOf(row) }))
    .sort((a, b) => b.distance - a.distance)
    .map(({ row }) => row);
}

export function sectionsOf({
  comparison: { rows },
  all,
  most: room = Number.POSITIVE_INFINITY,
}: ComparisonReport): Sections {
  const groups = VERDICTS.flatMap((verdict) => {
    const most = Math.min(room, all ? Number.POSITIVE_INFINITY : MAX_ROWS[verdict]);
    const found = most > 0 ? rows.filter((row) => row.verdict === verdict) : [];
    const name = capitalised(verdict);
    return found.length > 0 ? { verdict, name, total: found.length, shown: worstFirst(found).slice(0, most) } : [];
  });
  const large = all || room === 0 ? [] : worstFirst(rows.filter(isExcusedChange));
  if (large.length > 0) {
    groups.push({
      verdict: "unchanged",
      name: EXCUSED_TITLE,
      total: large.length,
      shown: large.slice(0, Math.min(room, MAX_ROWS.improved)),
    });
  }
  const naming = namingOf(
    rows,
    groups.flatMap(({ shown }) => shown),
  );
  const metric = rows[0]?.metric;
  const severalMetrics = rows.some((row) => row.metric !== metric);

  const sections = groups.map(({ verdict, name, total, shown }): Section => {
    const reason = shown.every((row) => row.reason === shown[0]?.reason) ? shown[0]?.reason : undefined;
    const columns = columnsFor(shown, naming, severalMetrics || metric !== "time", reason !== undefined);
    return {
      verdict,
      title: `${name} (${grouped(total)})`,
      folded: FOLDED.includes(verdict) && name !== EXCUSED_TITLE,
      reason,
      columns,
      rows: shown.map((row) => ({ cells: columns.map(({ cell }) => cell(row)), notes: row.changedNotes ?? [] })),
      omitted: total - shown.length,
    };
  });
  return { shared: naming.shared, sections };
}

/** A note that changed on a row that is not listed would otherwise go unseen. */
export function unlistedNotes({
  comparison: { rows },
  all,
}: ComparisonReport): { names: string[]; rows: number } | undefined {
  const quiet = all ? [] : rows.filter((row) => row.changedNotes && row.verdict === "unchanged");
  const names = new Set(quiet.flatMap((row) => row.changedNotes?.map(({ name }) => name) ?? []));
  return quiet.length > 0 ? { names: [...names].sort(), rows: quiet.length } : undefined;
}
