// PyTorch's profiler traces, from a CPU, CUDA or ROCm.

import { sum } from "../../stats/quantiles.js";
import type { Source } from "../input/source.js";
import { startsLikeTrace } from "../trace/detect.js";
import { emptyTrace, gpuOf, rankOf, wholeSteps } from "../trace/events.js";
import { scanTrace } from "../trace/scanner.js";
import { nestEvents } from "../trace/stacks.js";
import { Timeline } from "../trace/timeline.js";
import type { ProfileContent, ProfileFormat } from "./format.js";
import { CallTree } from "./tree.js";

async function read(source: Source): Promise<ProfileContent> {
  const timeline = new Timeline(source.name);
  const header = await scanTrace(source, (event) => timeline.take(event));
  if (timeline.count + timeline.steps.length === 0) throw emptyTrace(source.name);
  const [steps, tree] = [wholeSteps(timeline.steps), new CallTree(source.name)];
  const span = nestEvents(timeline, steps, tree);
  const elapsed = steps.length > 0 ? sum(steps.map(({ duration }) => duration)) : span;
  const gpu = timeline.roles.has("device") ? gpuOf(header) : undefined;
  return {
    unit: "s",
    steps: steps.length || undefined,
    elapsed: elapsed / 1e6,
    rank: rankOf(header, source.name),
    communication: timeline.collectives.covered() / 1e6,
    environment: gpu ? { gpu } : {},
    roots: tree.roots,
  };
}

export const pytorch: ProfileFormat = { name: "pytorch", detect: ({ bytes }) => startsLikeTrace(bytes), read };
