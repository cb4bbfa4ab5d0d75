import { quoted } from "../../model/words.js";
import { refuseTooMany } from "../census.js";
import type { Format } from "../format.js";
import { asNumber, asObjects, asText, has, type JsonObject } from "../input/json.js";
import type { Results } from "../results.js";

/** A script that appends its results writes one entry a line. */
function entriesOf(document: unknown): JsonObject[] {
  return asObjects(Array.isArray(document) ? document : [document]);
}

function read(document: unknown, results: Results): void {
  const entries = entriesOf(document);
  refuseTooMany(entries, results.file, ({ name }) => [asText(name)?.trim() ?? ""]);
  for (const [index, entry] of entries.entries()) {
    const name = asText(entry.name);
    if (name === undefined) {
      results.warn(`entry ${index + 1} has no name, and is passed over.`);
      continue;
    }
    const value = asNumber(entry.value);
    const written = asText(entry.value);
    const failure = written === undefined ? "it has no value" : `its value, ${quoted(written)}, is no number`;
    results.add({ name, unit: asText(entry.unit) ?? "", value, failure: value === null ? failure : undefined });
  }
}

export const customJson: Format = {
  name: "custom-json",
  title: "github-action-benchmark's custom JSON: `[{ name, unit, value }]`",
  gated: "each figure whose unit tells its direction",
  json: { recognises: (document) => entriesOf(document).some((entry) => has(entry, "name", "unit", "value")), read },
};
