// Edits FlagScale's and Megatron's JSON files.

import type { Node } from "jsonc-parser";
import type { Entry, GoldenDocument } from "../formats/gold/document.js";
import { parseJson } from "../formats/input/json.js";
import { PacegateError } from "../model/error.js";
import { nameOf } from "../model/names.js";
import type { Measurement } from "../model/run.js";
import { applySplices, nodeFinder, removing, replacing, type Splice, soleDocument, withItems } from "./splice.js";
import { type Editor, spell, type Update } from "./update.js";

type Find = ReturnType<typeof nodeFinder>;

function bySteps(
  text: string,
  find: Find,
  { path, whole = path }: Entry,
  figures: string[],
  steps: number[],
): Splice[] {
  const bounds = {
    start_step: steps[0],
    end_step: steps.at(-1),
    step_interval: (steps.at(-1) ?? 1) - (steps.at(-2) ?? 0),
  };
  const present = find(whole).children?.map((property) => property.children?.[0]?.value);
  return [
    withItems(
      text,
      find(path),
      figures.map((figure, at) => `"${steps[at]}": ${figure}`),
    ),
    ...Object.entries(bounds).flatMap(([key, value]) =>
      present?.includes(key) ? replacing(find([...whole, key]), String(value)) : [],
    ),
  ];
}

function rewrite(text: string, find: Find, entry: Entry, current: Measurement, value: number): Splice[] {
  const node = find(entry.path);
  const figures = (current.samples ?? [value]).map((sample) => spell(sample, entry.figure.unit));
  if (node.type === "array") return [withItems(text, node, figures)];
  if (node.type !== "object") return [replacing(node, spell(value, entry.figure.unit))];
  return bySteps(text, find, entry, figures, current.steps ?? figures.map((_, at) => at + 1));
}

/** A figure with no name of its own is known by its metric, whatever the log is called. */
function isFor({ row }: Update, { figure }: Entry): boolean {
  const { benchmark, metric } = row.formerly ?? row;
  const params = figure.params && nameOf(figure.params as Record<string, string>);
  return (
    metric === figure.metric &&
    (figure.name === undefined ? !params || benchmark.endsWith(params) : benchmark === figure.name)
  );
}

export function documentEditor(kind: GoldenDocument): Editor {
  return (text, updates, context) => {
    const document = soleDocument(text, context.file);
    const find = nodeFinder(text, context.file);
    const splices: Splice[] = [];
    const gone = new Set<Node>();
    for (const entry of kind.entries(document, { ...context, warn() {} }).entries) {
      const { row, current } = updates.find((update) => isFor(update, entry)) ?? {};
      const property = row?.verdict === "removed" ? find(entry.whole ?? entry.path).parent : undefined;
      if (property) gone.add(property);
      else if (row?.current != null && current) splices.push(...rewrite(text, find, entry, current, row.current));
    }
    const containers = new Set([...gone].flatMap(({ parent }) => parent ?? []));
    const edited = applySplices(text, [
      ...splices,
      ...[...containers].flatMap((container) => removing(container, gone)),
    ]);
    if (gone.size === 0 || kind.recognises(parseJson(edited.replace(/^\ufeff/, ""), context.file)[0]?.value))
      return edited;
    throw new PacegateError(
      "without its removed figures it would be no golden file. Measure them, or pass --only with the other rows.",
      { file: context.file },
    );
  };
}
