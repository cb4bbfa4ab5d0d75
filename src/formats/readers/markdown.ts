import type { Format, LineReader } from "../format.js";
import type { Results } from "../results.js";
import { durationIn, isNumeric } from "../table/cells.js";
import { parseHeader } from "../table/headers.js";
import { type MarkdownTable, markdownTables, RULE_MARKERS } from "../table/markdown.js";
import { Tables } from "../table/several.js";

/** Dates, clock times and commits, which would give every run new names. */
const OF_THIS_RUN =
  /\b(\d{4}-\d\d-\d\d(T[\d:.+-]+Z?)?|\d\d:\d\d(:\d\d)?|(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40})\b/g;

/** The headings below the document's title. They tell the same row of two tables apart. */
function sectionOf({ headings }: MarkdownTable): string {
  const titles = headings.slice(1).map((title = "") =>
    title
      .replace(OF_THIS_RUN, "")
      .replace(/\(\)|\s+/g, " ")
      .trim(),
  );
  return titles.filter(Boolean).join("/").normalize();
}

/** A table of prose is not held to the rules for results. */
function mayHoldFigures({ header, rows }: MarkdownTable): boolean {
  const isFigure = (cell: string) => isNumeric(cell) || durationIn(cell) !== undefined;
  return rows.some((cells) => cells.some(isFigure)) || header.some((name) => parseHeader(name).unit !== "");
}

function start(results: Results): LineReader {
  const tables = new Tables<MarkdownTable>(results);
  const finder = markdownTables(
    () => true,
    (table) => {
      const section = sectionOf(table);
      if (mayHoldFigures(table)) tables.keep(section === "" ? table : { ...table, scope: { section } });
    },
  );
  return {
    line: finder.line,
    end() {
      finder.end();
      for (const { strays } of tables.measure()) for (const { text, line } of strays) results.unreadable(text, line);
    },
  };
}

export const markdown: Format = {
  name: "markdown",
  aliases: ["md"],
  title: "Markdown tables, anywhere in a document or a log",
  gated: "each column of figures",
  log: { markers: RULE_MARKERS, lastResort: true, start },
};
