import { inertJson } from "./escape.js";

const VERSION = 1;
const ENTRIES_PER_CHUNK = 1000;

/**
 * Writes one JSON document, with one line for each entry of a list. It is yielded in chunks, because a million rows
 * exceed the longest string that JavaScript allows.
 */
export function* jsonReport(document: object): Generator<string> {
  yield `{\n  "version": ${VERSION}`;
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue;
    yield `,\n  ${inertJson(key)}: `;
    if (!Array.isArray(value) || typeof value[0] !== "object") {
      yield inertJson(value);
      continue;
    }
    for (let at = 0; at < value.length; at += ENTRIES_PER_CHUNK) {
      const entries = value.slice(at, at + ENTRIES_PER_CHUNK).map(inertJson);
      yield `${at === 0 ? "[" : ","}\n    ${entries.join(",\n    ")}`;
    }
    yield "\n  ]";
  }
  yield "\n}\n";
}
