import type { Format, LineReader } from "../../format.js";
import type { Results } from "../../results.js";
import { durationIn, isNumeric } from "../../table/cells.js";
import { EmbeddedTables } from "../../table/embedded.js";
import { parseHeader } from "../../table/headers.js";
import { withoutRunDetails } from "../../table/parse/captions.js";
import { type MarkdownTable, markdownTables, RULE_MARKERS } from "../../table/parse/markdown.js";

/** The headings below the document's title. They distinguish rows of the same name in two tables. */
function sectionOf({ headings }: MarkdownTable): string {
  const titles = headings.slice(1).map((title = "") => withoutRunDetails(title));
  return titles.filter(Boolean).join("/").normalize();
}

/** A table of plain text is skipped, so that its irregular rows cause no errors. */
function mayHoldFigures({ header, rows }: MarkdownTable): boolean {
  const isFigure = (cell: string) => isNumeric(cell) || durationIn(cell) !== undefined;
  return rows.some((cells) => cells.some(isFigure)) || header.some((name) => parseHeader(name).unit !== "");
}

function start(results: Results): LineReader {
  const tables = new EmbeddedTables(results);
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
      tables.measure();
    },
  };
}

export const markdown: Format = {
  name: "markdown",
  aliases: ["md"],
  title: "Markdown tables, anywhere in a document or a log",
  gated: "each column of measured values",
  log: { markers: RULE_MARKERS, fallback: true, start },
};
