import type { Format } from "../../format.js";
import { EmbeddedTables } from "../../table/embedded.js";

const OPEN_BOX = /[|│┃║]\s*$/;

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
      // A box that is still open at the end of the log has lost rows.
      if (measured.length > 0) results.closed = text.endsWith("\n") && !OPEN_BOX.test(text.slice(-4096));
      // Beside a table, such lines are its summary or the progress towards it.
      if (measured.length === 0) new EmbeddedTables(results, lines).measure();
    },
  },
};
