import type { Format } from "../../format.js";
import { EmbeddedTables } from "../../table/embedded.js";

export const printed: Format = {
  name: "printed",
  title: "Boxed or aligned tables in a log (tabulate, rich, pandas), or lines such as `embed: 140.5 ms`",
  gated: "each figure whose name or unit tells its direction",
  lastResort: {
    async text(text, results) {
      const { printedIn } = await import("../../table/printed.js");
      const { tables, lines } = printedIn(text);
      const measured = new EmbeddedTables(results, tables).measure();
      for (const { malformedRows } of measured)
        for (const { text, line } of malformedRows) results.unreadable(text, line);
      // Beside a table, such lines are its summary or the progress towards it.
      if (measured.length === 0) new EmbeddedTables(results, lines).measure();
    },
  },
};
