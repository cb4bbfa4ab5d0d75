import { quoted } from "../../../model/words.js";
import type { Format } from "../../format.js";
import { namedEntries } from "../../identity.js";
import { asEntries, asNumber, asText, has } from "../../input/json.js";
import { refuseTooMany } from "../../measurement-limit.js";
import type { Results } from "../../results.js";

function read(document: unknown, results: Results): void {
  const entries = asEntries(document);
  refuseTooMany(entries, results.file, ({ name }) => [asText(name)?.trim() ?? ""]);
  for (const { name, entry } of namedEntries(entries, (e) => e.name, results, "entry # has no name")) {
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
  json: { recognises: (document) => asEntries(document).some((entry) => has(entry, "name", "unit", "value")), read },
};
