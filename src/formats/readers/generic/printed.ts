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
      // Beside a table, such lines are its summary or the progress towards it.
      if (new EmbeddedTables(results, tables).measure().length === 0) new EmbeddedTables(results, lines).measure();
    },
  },
};
