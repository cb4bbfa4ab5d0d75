import type { Format } from "../../format.js";
import { EmbeddedTables } from "../../table/embedded.js";

export const records: Format = {
  name: "records",
  title: "JSON and JSON Lines of your own: lists of records, columns of arrays, nested objects",
  gated: "each field of measured values",
  lastResort: {
    async json(documents, results) {
      const { tablesIn } = await import("../../table/parse/records.js");
      new EmbeddedTables(results, tablesIn(documents, results.file)).measure();
    },
  },
};
