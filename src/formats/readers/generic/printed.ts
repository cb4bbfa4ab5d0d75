import type { Format } from "../../format.js";

const OPEN_BOX = /[|│┃║]\s*$/;

export const printed: Format = {
  name: "printed",
  title: "Boxed or aligned tables in a log (tabulate, rich, pandas), or lines such as `embed: 140.5 ms`",
  gated: "each metric whose name or unit tells its direction",
  lastResort: {
    async text(text, results) {
      const { printedIn } = await import("../../table/parse/printed.js");
      const { EmbeddedTables } = await import("../../table/embedded.js");
      const { tables, lines } = printedIn(text);
      if (new EmbeddedTables(results, tables).measure()) {
        // A box that is still open at the end of the log has lost rows.
        results.closed = text.endsWith("\n") && !OPEN_BOX.test(text.slice(-4096));
      } else {
        // These are read only without a table, beside which they are its summary or the progress towards it.
        new EmbeddedTables(results, lines).measure();
      }
    },
  },
};
