import { quoted } from "../../../model/text/words.js";
import type { Format } from "../../format.js";
import { namedEntries } from "../../identity.js";
import { asEntries, asNumber, asText, has, type JsonObject } from "../../input/json.js";
import { refuseTooMany } from "../../measurement-limit.js";
import type { Results } from "../../results.js";

const OWN_FIELDS = ["name", "unit", "value", "range", "extra"];

/** Whether further fields, such as `size`, tell entries of one name apart. Such a list is read as records. */
function hasParameters(entries: JsonObject[], seen = new Map<string, string>()): boolean {
  return entries.some((entry) => {
    const further = Object.keys(entry).filter((key) => !OWN_FIELDS.includes(key));
    if (further.length === 0) return false;
    const name = `${asText(entry.name)} ${asText(entry.unit)}`;
    const fields = JSON.stringify(further.map((key) => entry[key]));
    const differs = (seen.get(name) ?? fields) !== fields;
    seen.set(name, fields);
    return differs;
  });
}

/** The earlier lines of each JSON Lines file, which comes one entry at a time. */
const earlierLines = () => new Map<string, string>();

function read(document: unknown, results: Results): void {
  const entries = asEntries(document);
  if (hasParameters(entries, results.stateOf(earlierLines))) {
    results.warn(
      "entries of one name count as samples, though they differ. To keep them apart, pass --format records (`format: records` in pacegate.yml).",
    );
  }
  refuseTooMany(entries, results.file, ({ name }) => [asText(name)?.trim() ?? ""]);
  for (const { name, entry } of namedEntries(entries, (e) => e.name, results, "entry # has no name")) {
    const value = asNumber(entry.value);
    const written = asText(entry.value);
    const failure = written === undefined ? "it has no value" : `its value, ${quoted(written)}, is not a number`;
    results.add({ name, unit: asText(entry.unit) ?? "", value, failure: value === null ? failure : undefined });
  }
}

function recognises(document: unknown): boolean {
  const entries = asEntries(document);
  return entries.some((entry) => has(entry, "name", "unit", "value")) && !hasParameters(entries);
}

export const customJson: Format = {
  name: "custom-json",
  title: "github-action-benchmark's custom JSON: `[{ name, unit, value }]`",
  gated: "each metric whose unit tells its direction",
  json: { recognises, read },
};
