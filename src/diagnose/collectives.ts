// Matches each collective call with the same call on the other ranks of its group.
// Only order and durations are used, so the ranks' clocks need not agree.

import { groupBy } from "../model/group.js";
import { listed, plural } from "../model/text/words.js";
import { minOf } from "../stats/quantiles.js";
import type { Collective, Trace } from "./trace.js";

interface Call {
  rank: number;
  collective: Collective;
}

/** Calls that match each other in order: one kind of collective in one group, or sends from one rank to another. */
interface Channel {
  kind: string;
  /** The ranks that take part, if the trace names them. */
  ranks?: number[];
  calls: Call[];
}

export interface Matching {
  /** The transfer time of each matched collective, which is its shortest duration among the ranks. */
  transfers: Map<Collective, number>;
  warnings: string[];
}

const isPointToPoint = ({ kind }: Collective) => kind === "send" || kind === "recv";

/** Returns the sending and the receiving rank, if known. In a group of two, the peer is implied. */
function endsOf({ rank, collective }: Call, world: number[]): number[] | undefined {
  const members = collective.group?.ranks ?? world;
  const peer = collective.peer ?? (members.length === 2 ? members.find((other) => other !== rank) : undefined);
  if (peer === undefined) return undefined;
  return collective.kind === "send" ? [rank, peer] : [peer, rank];
}

function channelsOf(traces: Trace[]): { channels: Channel[]; peerless: number } {
  const traced = traces.map(({ rank }) => rank);
  const world = traces[0]?.worldSize === 2 ? [0, 1] : (traces[0]?.worldSize ?? 0) > 2 ? [] : traced;
  const channels = new Map<string, Channel>();
  let peerless = 0;
  const calls = traces.flatMap(({ rank, collectives }) => collectives.map((collective) => ({ rank, collective })));
  for (const call of calls) {
    const { kind, group } = call.collective;
    const ends = isPointToPoint(call.collective) ? endsOf(call, world) : null;
    if (ends === undefined) {
      peerless++;
      continue;
    }
    const key = `${group?.id} ${ends ?? kind}`;
    if (channels.get(key)?.calls.push(call)) continue;
    channels.set(key, {
      kind: ends ? "send and recv" : kind,
      ranks: ends ?? (group ? group.ranks : traced),
      calls: [call],
    });
  }
  return { channels: [...channels.values()], peerless };
}

const byRank = (calls: Call[]) => [...groupBy(calls, ({ rank }) => rank).values()];

function linesUp(calls: Call[], size: number): boolean {
  const ranks = byRank(calls);
  return ranks.length === size && ranks.every(({ length }) => length * size === calls.length);
}

/** Splits a channel into batches. Within a batch, every rank's nth call is the same collective. */
function batchesOf({ calls }: Channel, size: number, sameSteps: boolean): Call[][] {
  // Sequence numbers cannot match a send with its recv: they differ when a rank has several peers.
  const numbered = calls.every(({ collective }) => collective.sequence !== undefined && !isPointToPoint(collective));
  if (!numbered && sameSteps && linesUp(calls, size)) return [calls];
  // Batching by sequence number or by step keeps one lost call from misaligning all the later ones.
  return [...groupBy(calls, ({ collective }) => (numbered ? collective.sequence : (collective.step ?? -1))).values()];
}

function pair(batch: Call[], transfers: Matching["transfers"]): void {
  const ranks = byRank(batch);
  for (let at = 0; at < batch.length / ranks.length; at++) {
    const same = ranks.map((calls) => (calls[at] as Call).collective);
    const shortest = minOf(same.map(({ duration }) => duration));
    for (const collective of same) transfers.set(collective, shortest);
  }
}

function mismatch({ kind, calls }: Channel, members: number[], left: number): string {
  const own = groupBy(calls, ({ rank }) => rank);
  const counts = [...groupBy(members, (rank) => own.get(rank)?.length ?? 0)].map(
    ([count, ranks]) => `${count} on rank${ranks.length > 1 ? "s" : ""} ${listed(ranks.map(String))}`,
  );
  return `${kind} (${counts.join("; ")}; ${plural(left, "call")} left over)`;
}

export function matchCollectives(traces: Trace[], sameSteps: boolean): Matching {
  const { channels, peerless } = channelsOf(traces);
  const traced = new Set(traces.map(({ rank }) => rank));
  const transfers: Matching["transfers"] = new Map();
  const mismatches: string[] = [];
  for (const channel of channels) {
    const members = [...new Set([...(channel.ranks ?? []), ...channel.calls.map(({ rank }) => rank)])].filter((rank) =>
      traced.has(rank),
    );
    let left = 0;
    for (const batch of batchesOf(channel, members.length, sameSteps)) {
      if (linesUp(batch, members.length)) pair(batch, transfers);
      else left += batch.length;
    }
    if (left > 0) mismatches.push(mismatch(channel, members, left));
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
