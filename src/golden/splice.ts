import { type Node, parseTree, visit } from "jsonc-parser";
import { parseJson, withPlainNumbers } from "../formats/input/json.js";
import { PacegateError } from "../model/error.js";

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function applySplices(text: string, splices: Splice[]): string {
  const pieces: string[] = [];
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(text.slice(at, splice.start), splice.text);
    at = Math.max(at, splice.end);
  }
  return pieces.join("") + text.slice(at);
}

export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
}

export function textOf(text: string, { offset, length }: Node): string {
  return text.slice(offset, offset + length);
}

export function replacing({ offset, length }: Node, text: string): Splice {
  return { start: offset, end: offset + length, text };
}

export function soleDocument(text: string, file: string): unknown {
  const [first, second] = parseJson(text.replace(/^\ufeff/, ""), file);
  if (!second) return first?.value;
  throw new PacegateError("a second JSON document starts here, so the file cannot be edited. Merge the two.", {
    file,
    line: second.line,
  });
}

/** An object's values by key. If a key is repeated, the first value wins. */
function valuesOf({ type, children = [] }: Node): Map<string, Node> {
  const values = new Map<string, Node>();
  for (const property of type === "object" ? children : []) {
    const [key, value] = property.children ?? [];
    if (value && !values.has(key?.value)) values.set(key?.value, value);
  }
  return values;
}

/** Returns a function that finds a node of a JSON text by its path of keys. */
export function nodeFinder(text: string, file: string): (path: string[]) => Node {
  const root = parseTree(withPlainNumbers(text.replace(/^\ufeff/, " ")), [], { allowTrailingComma: true });
  // An object may have thousands of keys, so index it once and avoid a linear search for each lookup.
  const indexes = new Map<Node, Map<string, Node>>();
  const valueAt = (object: Node | undefined, key: string) => {
    if (object && !indexes.has(object)) indexes.set(object, valuesOf(object));
    return object && indexes.get(object)?.get(key);
  };
  return (path) => {
    const node = path.reduce(valueAt, root);
    if (node) return node;
    throw new PacegateError(`${path.join(".")} cannot be edited in place. Save the file as plain JSON.`, { file });
  };
}

/** Parses only the positions of the items in a top-level list. A full syntax tree takes 30 times the text's size. */
export function shallowList(text: string, key: string, file: string): Node {
  const children: Node[] = [];
  const starts: number[] = [];
  let list: Node | undefined;
  let within = false;
  let faulty = false;
  const begin = (offset: number) => void starts.push(offset);
  const end = (type: Node["type"]) => (at: number, size: number) => {
    const offset = starts.pop() ?? 0;
    const node = { type, offset, length: at + size - offset };
    if (within && starts.length === 2) children.push(node);
    if (within && starts.length === 1 && type === "array") list = { ...node, children };
  };
  const visitor = {
    onObjectProperty(name: string) {
      if (starts.length === 1) within = name === key && !list;
    },
    onError() {
      faulty = true;
    },
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end("object"),
    onArrayEnd: end("array"),
    onLiteralValue(_: unknown, offset: number, length: number) {
      if (within && starts.length === 2) children.push({ type: "null", offset, length });
    },
  };
  visit(text.replace(/^\ufeff/, " "), visitor, { allowTrailingComma: true });
  // The fault may be a second document, which is refused, or only a NaN.
  if (faulty) soleDocument(text, file);
  if (list) return list;
  throw new PacegateError(`${key} cannot be edited in place. Save the file as plain JSON.`, { file });
}

/** What the text puts between two items of an array or object. */
export function separatorOf(text: string, container: Node): string {
  const [first, second] = container.children ?? [];
  if (!first) return `,${lineEndOf(text)}    `;
  const between = second ? text.slice(first.offset + first.length, second.offset) : "";
  const lead = text.slice(container.offset + 1, first.offset);
  return /^\s*,\s*$/.test(between) ? between : `,${lead.slice(lead.trimEnd().length) || " "}`;
}

/** Replaces the items of an array or object, keeping its current indentation and separators. */
export function withItems(text: string, container: Node, items: string[]): Splice {
  const [first, last] = [container.children?.[0], container.children?.at(-1)];
  const joined = items.join(separatorOf(text, container));
  if (first && last) return { start: first.offset, end: last.offset + last.length, text: joined };
  const lineEnd = lineEndOf(text);
  const [start, end] = [container.offset + 1, container.offset + container.length - 1];
  return { start, end, text: items.length > 0 ? `${lineEnd}    ${joined}${lineEnd}  ` : "" };
}

/** Removes items from an array or object, each together with one comma. */
export function removing(container: Node, gone: Set<Node>): Splice[] {
  const items = container.children ?? [];
  const lastKept = items.findLastIndex((item) => !gone.has(item));
  const endOf = (item: Node | undefined) => (item ? item.offset + item.length : container.offset + 1);
  return items.flatMap((item, at) => {
    if (!gone.has(item)) return [];
    const next = items[at + 1];
    return at < lastKept && next
      ? { start: item.offset, end: next.offset, text: "" }
      : { start: endOf(items[at - 1]), end: endOf(item), text: "" };
  });
}
