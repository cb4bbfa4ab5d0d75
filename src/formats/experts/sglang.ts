// SGLang's `logical_count`, saved as JSON: [layers][experts] or [steps][layers][experts], summed over the ranks.

import { PacegateError } from "../../model/error.js";
import type { ExpertCounts } from "../../model/experts.js";
import { plural } from "../../model/words.js";
import { asArray, asObject } from "../input/json.js";
import { chosenIterations, type IterationRange } from "./iterations.js";

const isCount = (value: unknown) => typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER;

export function sglangCounts(document: unknown, file: string, range: IterationRange = {}): ExpertCounts {
  const outer = asArray(asObject(document).logical_count);
  const stepped = Array.isArray(asArray(outer[0])[0]);
  const steps = stepped ? outer.map(asArray) : [outer];
  const layers = (steps[0] ?? []).map((_, layer) => layer);
  const experts = asArray(steps[0]?.[0]).length;
  const fault = (what: string) =>
    new PacegateError(`logical_count${what}. Save it as [layers][experts] or [steps][layers][experts].`, { file });
  if (experts === 0) throw fault(" holds no counts by layer");

  const iterations = chosenIterations([...steps.keys()], range, file);
  const rows = iterations.flatMap((step) => {
    const [ofStep = [], place] = [steps[step], stepped ? `[${step}]` : ""];
    if (ofStep.length !== layers.length) throw fault(`${place} does not have ${plural(layers.length, "layer")}`);
    return ofStep.map(asArray).map((row, layer) => {
      if (row.length === experts && row.every(isCount)) return row as number[];
      throw fault(`${place}[${layer}] is not ${plural(experts, "count")} of 0 or more`);
    });
  });
  const counts = new Float64Array(rows.length * experts);
  for (const [at, row] of rows.entries()) counts.set(row, at * experts);
  return { path: file, experts, iterations, layers, counts };
}
