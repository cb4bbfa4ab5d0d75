// PyTorch's profiler traces, from a CPU, CUDA or ROCm.

import { sum } from "../../stats/quantiles.js";
import { asNumber, asObject, asObjects, asText } from "../input/json.js";
import type { Source } from "../input/source.js";
import { startsLikeTrace } from "../trace/detect.js";
import { emptyTrace, wholeSteps } from "../trace/events.js";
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
  nestEvents(timeline, steps, tree);
  // The GPU's name is the only metadata that is kept, since the rest may name a user or a host.
  const gpu = timeline.roles.has("device") ? asText(asObjects(header.deviceProperties)[0]?.name) : undefined;
  const rank = asNumber(asObject(header.distributedInfo).rank);
  return {
    unit: "s",
    ...(steps.length > 0 && { steps: steps.length, elapsed: sum(steps.map(({ duration }) => duration / 1e6)) }),
    environment: { ...(gpu && { gpu }), ...(rank !== null && { rank: String(rank) }) },
    roots: tree.roots,
  };
}

export const pytorch: ProfileFormat = { name: "pytorch", detect: ({ bytes }) => startsLikeTrace(bytes), read };
