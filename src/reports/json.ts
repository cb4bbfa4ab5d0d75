import { inertJson } from "./escape.js";

const VERSION = 1;
const ENTRIES_A_PIECE = 1000;

/**
 * One JSON document, with a line for each entry of a list.
 * It comes in pieces, because a million rows are longer than the longest string.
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
    for (let at = 0; at < value.length; at += ENTRIES_A_PIECE) {
      yield `${at === 0 ? "[" : ","}\n    ${value
        .slice(at, at + ENTRIES_A_PIECE)
        .map(inertJson)
        .join(",\n    ")}`;
    }
    yield "\n  ]";
  }
  yield "\n}\n";
}
