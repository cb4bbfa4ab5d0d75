// Gives each collective of a trace its kind, its process group and its step.

import type { Collective, Group } from "../../diagnose/trace.js";
import { groupBy } from "../../model/group.js";
import { firstWhere } from "../../stats/search.js";
import { asNumbers, asText, type JsonObject } from "../input/json.js";
import { type Communication, type Events, inOrder, type Range } from "./events.js";

/** PyTorch, NCCL and gloo spell these in several ways. The first match wins, so "all_reduce" precedes "reduce". */
const KINDS = [
  "all_reduce",
  "all_gather",
  "reduce_scatter",
  "all_to_all",
  "send_recv",
  "broadcast",
  "barrier",
  "reduce",
  "gather",
  "scatter",
  "send",
  "recv",
].map((kind) => ({ kind, pattern: new RegExp(kind.replaceAll("_", "_?"), "i") }));

const kindIn = (name = "") => KINDS.find(({ pattern }) => pattern.test(name))?.kind;

export const stepNumber = ({ name }: Range) => Number(name.slice(name.indexOf("#") + 1));

/** The range that contains this time. The ranges must be sorted, and must not overlap. */
function rangeAt(ranges: Range[] = [], time: number): Range | undefined {
  const range = ranges[firstWhere(ranges.length, (at) => (ranges[at] as Range).start > time) - 1];
  return range && time <= range.start + range.duration ? range : undefined;
}

function groupFinder(configs: JsonObject[]): (communication: Communication) => Group | undefined {
  const groups = new Map<string, Group>();
  return ({ groupName = "", groupRanks = "" }) => {
    // PyTorch leaves out the middle of a long list.
    const written = /^\[[\d, ]+\]$/.test(groupRanks) ? groupRanks : "";
    if (!groupName && !written) return undefined;
    const id = `${groupName} ${groupRanks}`;
    if (!groups.has(id)) {
      const config = configs.find(({ pg_name }) => asText(pg_name) === groupName);
      const ranks = written.match(/\d+/g)?.map(Number) ?? asNumbers(config?.ranks);
      groups.set(id, { id, ranks: ranks.length > 0 ? ranks : undefined });
    }
    return groups.get(id);
  };
}

/** `configs` describes the rank's process groups. */
export function collectivesOf(events: Events, configs: JsonObject[]): Collective[] {
  const launches = events.collectiveLaunches();
  const [steps, barriers] = [inOrder(events.steps), inOrder(events.barriers)];
  const calls = groupBy(inOrder(events.calls), ({ thread }) => thread);
  const groupOf = groupFinder(configs);
  const dummies = new Map<Range, Collective>();

  const collectives = inOrder(events.communications).map((communication) => {
    const { name, duration, sequence, peer } = communication;
    // A kernel runs long after its launch, whose time is used. gloo runs on its own thread while the caller waits.
    const launch = launches.get(communication.correlation);
    const issued = launch?.start ?? communication.start;
    const call = launch && rangeAt(calls.get(launch.thread), issued);
    const kind = kindIn(communication.kind) ?? kindIn(call?.name) ?? kindIn(name) ?? "other";
    const step = rangeAt(steps, issued);
    const collective = {
      kind,
      duration: duration / 1e6,
      step: step && stepNumber(step),
      group: groupOf(communication),
      sequence,
      peer,
    };
    const barrier = rangeAt(barriers, issued);
    const inside = name.startsWith("gloo:") || launch?.thread === barrier?.thread;
    // The barrier is the last all-reduce in its range: an asynchronous one of the model's may start there too.
    if (barrier && inside && (kind === "all_reduce" || kind === "other")) dummies.set(barrier, collective);
    return collective;
  });
  for (const dummy of dummies.values()) dummy.kind = "barrier";
  return collectives;
}
