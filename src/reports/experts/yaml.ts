import type { ExpertReport } from "../../model/analyses/experts.js";
import { PacegateError } from "../../model/error.js";

/** The file that TensorRT-LLM's `moe_config.load_balancer` names. Its layers must be integer keys, not quoted ones. */
export function placementYaml({ placement }: ExpertReport): string {
  if (!placement || placement.path !== null) {
    throw new PacegateError("a .yaml file holds a proposed placement. Give --slots to propose one.");
  }
  return [
    "# Proposed by pacegate. The number of ranks is a comment, since TensorRT-LLM refuses it as a key.",
    `# ep_size: ${placement.ranks}`,
    `num_slots: ${placement.slots}`,
    "layer_updates_per_iter: 0",
    "initial_global_assignments:",
    ...Object.entries(placement.assignments).map(([layer, experts]) => `  ${layer}: [${experts.join(", ")}]`),
    "",
  ].join("\n");
}
