// Reads the placement file of TensorRT-LLM's expert load balancer.

import { parse } from "yaml";
import type { Placement } from "../../model/analyses/experts.js";
import { messageOf, PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import { plural, quoted } from "../../model/text/words.js";
import { asObject, isCount } from "../input/json.js";
import { withSource } from "../input/source.js";

/** TensorRT-LLM does not need the number of ranks in the file, so it may be absent. */
type PlacementFile = Omit<Placement, "ranks"> & { ranks?: number };

function parseYaml(text: string, file: string): unknown {
  try {
    // Layers may share one list through an alias, and an alias of a flat list copies nothing.
    return parse(text, { logLevel: "error", maxAliasCount: 10_000 });
  } catch (error) {
    const [reason] = messageOf(error).split(/:?\n/);
    throw new PacegateError(`this is not valid YAML: ${reason}. Give the load balancer's file.`, { file });
  }
}

/** `file` is the load balancer's own YAML, or a model's config that holds it as `moe_config.load_balancer`. */
export async function readPlacement(file: string, input: InputOptions): Promise<PlacementFile> {
  const fault = (message: string) => new PacegateError(message, { file });
  const text = await withSource(file, (source) => source.text(), input);
  const document = asObject(parseYaml(text, file));
  const inner = asObject(document.moe_config).load_balancer ?? document;
  if (typeof inner === "string") throw fault(`it only names the placement. Give ${quoted(inner)} itself.`);
  const { num_slots: slots, ep_size, initial_global_assignments } = asObject(inner);
  const layers = Object.entries(asObject(initial_global_assignments));
  if (layers.length === 0) {
    throw fault("it has no initial_global_assignments, so it places no expert. Use --slots to propose a placement.");
  }
  if (!isCount(slots) || slots === 0) throw fault("num_slots must be a whole number above 0.");
  const commented = /^# ep_size: (\d+)\s*$/m.exec(text)?.[1];
  const ranks = ep_size ?? (commented === undefined ? undefined : Number(commented));
  if (ranks !== undefined && (!isCount(ranks) || ranks === 0)) throw fault("ep_size must be a whole number above 0.");

  const assignments: Placement["assignments"] = {};
  for (const [layer, experts] of layers) {
    if (!/^\d{1,15}$/.test(layer))
      throw fault(`${quoted(layer)} in initial_global_assignments is not a layer's number.`);
    if (!Array.isArray(experts) || !experts.every(isCount))
      throw fault(`layer ${layer} is not a list of experts' numbers.`);
    if (experts.length !== slots)
      throw fault(`layer ${layer} has ${plural(experts.length, "slot")}, but num_slots is ${slots}.`);
    assignments[Number(layer)] = experts;
  }
  return { path: file, slots, ranks, assignments };
}
