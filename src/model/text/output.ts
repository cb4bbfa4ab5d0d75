// What pacegate prints and saves: text in pieces, and JSON documents.

/** A file's content, whole or as a sequence of chunks. */
export type Content = string | Uint8Array | Iterable<string | Uint8Array>;

export function piecesOf(content: Content): Iterable<string | Uint8Array> {
  return typeof content === "string" || content instanceof Uint8Array ? [content] : content;
}

const VERSION = 1;
const ENTRIES_PER_CHUNK = 1000;

export const codePoint = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Like `JSON.stringify`, but also escapes characters that a terminal or a CI runner would interpret as commands. */
export function inertJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#\w{0,12}\[)/g,
    codePoint,
  );
}

/**
 * Writes one JSON document, with one line for each entry of a list. It is yielded in chunks, because a million rows
 * exceed the longest string that JavaScript allows.
 */
export function* jsonDocument(document: object): Generator<string> {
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
