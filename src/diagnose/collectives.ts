// Matches each collective call with the same call on the other ranks of its group.
// Only order and durations are used, so the ranks' clocks need not agree.

import { groupBy } from "../model/group.js";
import { listed, plural } from "../model/words.js";
import type { Collective, Trace } from "./trace.js";

interface Call {
  rank: number;
  collective: Collective;
}

/** The calls of one kind in one group, or from one rank to another. */
interface Lane {
  kind: string;
  /** Those that take part, if the trace says. */
  ranks?: number[];
  calls: Call[];
}

export interface Matching {
  /** The shortest duration among the ranks, for each collective that lines up. */
  transfers: Map<Collective, number>;
  warnings: string[];
}

const isPointToPoint = ({ kind }: Collective) => kind === "send" || kind === "recv";

/** The sender and the receiver. A group of two needs to name neither. */
function endsOf({ rank, collective }: Call, world: number[]): number[] | undefined {
  const members = collective.group?.ranks ?? world;
  const peer = collective.peer ?? (members.length === 2 ? members.find((other) => other !== rank) : undefined);
  if (peer === undefined) return undefined;
  return collective.kind === "send" ? [rank, peer] : [peer, rank];
}

function lanesOf(traces: Trace[]): { lanes: Lane[]; peerless: number } {
  const traced = traces.map(({ rank }) => rank);
  const world = traces[0]?.worldSize === 2 ? [0, 1] : (traces[0]?.worldSize ?? 0) > 2 ? [] : traced;
  const lanes = new Map<string, Lane>();
  let peerless = 0;
  for (const call of traces.flatMap(({ rank, collectives }) =>
    collectives.map((collective) => ({ rank, collective })),
  )) {
    const { kind, group } = call.collective;
    const ends = isPointToPoint(call.collective) ? endsOf(call, world) : null;
    if (ends === undefined) {
      peerless++;
      continue;
    }
    const key = `${group?.id} ${ends ?? kind}`;
    if (lanes.get(key)?.calls.push(call)) continue;
    lanes.set(key, {
      kind: ends ? "send and recv" : kind,
      ranks: ends ?? (group ? group.ranks : traced),
      calls: [call],
    });
  }
  return { lanes: [...lanes.values()], peerless };
}

const byRank = (calls: Call[]) => [...groupBy(calls, ({ rank }) => rank).values()];

function linesUp(calls: Call[], size: number): boolean {
  const ranks = byRank(calls);
  return ranks.length === size && ranks.every(({ length }) => length * size === calls.length);
}

/** Sets of calls, within each of which the ranks' first calls belong together, and their second, and so on. */
function batchesOf({ calls }: Lane, size: number, sameSteps: boolean): Call[][] {
  // A send and its recv have different numbers where a rank has several peers.
  const numbered = calls.every(({ collective }) => collective.sequence !== undefined && !isPointToPoint(collective));
  if (!numbered && sameSteps && linesUp(calls, size)) return [calls];
  // Step by step, one lost call spoils only its own step.
  return [...groupBy(calls, ({ collective }) => (numbered ? collective.sequence : (collective.step ?? -1))).values()];
}

function pair(batch: Call[], transfers: Matching["transfers"]): void {
  const ranks = byRank(batch);
  for (let at = 0; at < batch.length / ranks.length; at++) {
    const same = ranks.map((calls) => (calls[at] as Call).collective);
    const shortest = same.reduce((least, { duration }) => Math.min(least, duration), Number.POSITIVE_INFINITY);
    for (const collective of same) transfers.set(collective, shortest);
  }
}

function mismatch({ kind, calls }: Lane, members: number[], left: number): string {
  const own = groupBy(calls, ({ rank }) => rank);
  const counts = [...groupBy(members, (rank) => own.get(rank)?.length ?? 0)].map(
    ([count, ranks]) => `${count} on rank${ranks.length > 1 ? "s" : ""} ${listed(ranks.map(String))}`,
  );
  return `${kind} (${counts.join("; ")}; ${plural(left, "call")} left over)`;
}

export function matchCollectives(traces: Trace[], sameSteps: boolean): Matching {
  const { lanes, peerless } = lanesOf(traces);
  const traced = new Set(traces.map(({ rank }) => rank));
  const transfers: Matching["transfers"] = new Map();
  const mismatches: string[] = [];
  for (const lane of lanes) {
    const members = [...new Set([...(lane.ranks ?? []), ...lane.calls.map(({ rank }) => rank)])].filter((rank) =>
      traced.has(rank),
    );
    let left = 0;
    for (const batch of batchesOf(lane, members.length, sameSteps)) {
      if (linesUp(batch, members.length)) pair(batch, transfers);
      else left += batch.length;
    }
    if (left > 0) mismatches.push(mismatch(lane, members, left));
  }
  const warnings: string[] = [];
  if (mismatches.length > 0) {
    warnings.push(
      `collectives do not line up across the ranks: ${listed(mismatches, 3)}. ` +
        "Their time counts as unmatched. Profile the same steps of one job on every rank.",
    );
  }
  if (peerless > 0) {
    warnings.push(
      `the traces name no peer for ${plural(peerless, "call")} of send and recv. Their time counts as unmatched.`,
    );
  }
  return { transfers, warnings };
}
