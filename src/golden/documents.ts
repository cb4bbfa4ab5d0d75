// Edits FlagScale's and Megatron's JSON files.

import type { Node } from "jsonc-parser";
import type { Entry, GoldenDocument } from "../formats/golden/document.js";
import { PacegateError } from "../model/error.js";
import { IdentityMap, nameOf } from "../model/names.js";
import type { Measurement } from "../model/run.js";
import { applySplices, nodeFinder, removing, replacing, type Splice, soleDocument, withItems } from "./splice.js";
import { type Editor, formatInUnit, type Update } from "./update.js";

type Find = ReturnType<typeof nodeFinder>;

function bySteps(text: string, find: Find, entry: Entry, figures: string[], steps: number[]): Splice[] {
  const { path, whole = path } = entry;
  const bounds = {
    start_step: steps[0],
    end_step: steps.at(-1),
    step_interval: (steps.at(-1) ?? 1) - (steps.at(-2) ?? 0),
  };
  const present = find(whole).children?.map((property) => property.children?.[0]?.value);
  const items = figures.map((figure, at) => `"${steps[at]}": ${figure}`);
  return [
    withItems(text, find(path), items),
    ...Object.entries(bounds).flatMap(([key, value]) =>
      present?.includes(key) ? replacing(find([...whole, key]), String(value)) : [],
    ),
  ];
}

function rewrite(text: string, find: Find, entry: Entry, current: Measurement, value: number): Splice[] {
  const node = find(entry.path);
  const figures = (current.samples ?? [value]).map((sample) => formatInUnit(sample, entry.figure.unit));
  if (node.type === "array") return [withItems(text, node, figures)];
  if (node.type !== "object") return [replacing(node, formatInUnit(value, entry.figure.unit))];
  return bySteps(text, find, entry, figures, current.steps ?? figures.map((_, at) => at + 1));
}

/** An unnamed figure is named after its log file, so it is matched by the parameters that end its name. */
function endingOf({ name, params }: Entry["figure"]): string | undefined {
  return name === undefined ? nameOf((params ?? {}) as Record<string, string>) : undefined;
}

/** Returns the first matching update for each entry. */
function updatesFor(entries: Entry[], updates: Update[]): (Update | undefined)[] {
  const [byName, byEnding] = [new IdentityMap<{ update?: Update }>(), new IdentityMap<{ update?: Update }>()];
  const lengths = new Set<number>();
  const slots = entries.map(({ figure }) => {
    const ending = endingOf(figure);
    if (ending !== undefined) lengths.add(ending.length);
    const index = ending === undefined ? byName : byEnding;
    const key = { benchmark: ending ?? figure.name ?? "", metric: figure.metric };
    const slot = index.get(key) ?? {};
    index.set(key, slot);
    return slot;
  });
  for (const update of updates) {
    const { benchmark, metric } = update.row.formerly ?? update.row;
    const endings = [...lengths].map((length) => (length > 0 ? benchmark.slice(-length) : ""));
    const fitting = endings.map((ending) => byEnding.get({ benchmark: ending, metric }));
    for (const slot of [byName.get({ benchmark, metric }), ...fitting]) if (slot) slot.update ??= update;
  }
  return slots.map(({ update }) => update);
}

export function documentEditor(kind: GoldenDocument): Editor {
  return (text, updates, context) => {
    const document = soleDocument(text, context.file);
    const find = nodeFinder(text, context.file);
    const splices: Splice[] = [];
    const gone = new Set<Node>();
    const { entries } = kind.entries(document, { ...context, warn() {} });
    const wanted = updatesFor(entries, updates);
    for (const [at, entry] of entries.entries()) {
      const { row, current } = wanted[at] ?? {};
      const property = row?.verdict === "removed" ? find(entry.whole ?? entry.path).parent : undefined;
      if (property) gone.add(property);
      else if (row?.current != null && current) splices.push(...rewrite(text, find, entry, current, row.current));
    }
    const containers = new Set([...gone].flatMap(({ parent }) => parent ?? []));
    const removals = [...containers].flatMap((container) => removing(container, gone));
    const edited = applySplices(text, [...splices, ...removals]);
    if (gone.size === 0 || kind.recognises(soleDocument(edited, context.file))) return edited;
    throw new PacegateError(
      "without its removed rows it would no longer be a golden file. Measure them, or pass --only with the other rows.",
      { file: context.file },
    );
  };
}
