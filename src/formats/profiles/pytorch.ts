// PyTorch's profiler traces, from a CPU, CUDA or ROCm.

import { sum } from "../../stats/quantiles.js";
import { asObjects, asText } from "../input/json.js";
import type { Source } from "../input/source.js";
import { startsLikeTrace } from "../trace/detect.js";
import { emptyTrace, rankOf, wholeSteps } from "../trace/events.js";
import { TraceScanner } from "../trace/scanner.js";
import { nestEvents } from "../trace/stacks.js";
import { Timeline } from "../trace/timeline.js";
import type { ProfileContent, ProfileFormat } from "./format.js";
import { CallTree } from "./tree.js";

async function read(source: Source): Promise<ProfileContent> {
  const timeline = new Timeline(source.name);
  const scanner = new TraceScanner(source.name, (event) => timeline.take(event));
  for await (const chunk of source.chunks()) scanner.push(chunk);
  const header = scanner.end();
  if (timeline.count + timeline.steps.length === 0) throw emptyTrace(source.name);
  const [steps, tree] = [wholeSteps(timeline.steps), new CallTree(source.name)];
  const span = nestEvents(timeline, steps, tree);
  const elapsed = steps.length > 0 ? sum(steps.map(({ duration }) => duration)) : span;
  // The GPU's name is the only metadata that is kept, since the rest may name a user or a host.
  const gpu = timeline.roles.has("device") ? asText(asObjects(header.deviceProperties)[0]?.name) : undefined;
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
