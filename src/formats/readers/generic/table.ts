import type { Format } from "../../format.js";
import { measureTable } from "../../table/measure.js";

export const table: Format = {
  name: "table",
  aliases: ["csv", "tsv"],
  title: "CSV and TSV, wide or long",
  gated: "each column of measured values",
  table: { recognises: () => true, read: measureTable },
};
