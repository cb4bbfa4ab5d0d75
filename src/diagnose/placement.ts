// Places experts in a load balancer's slots so that the ranks get even loads, and checks a placement against a run.

import type { ExpertLoad, Placement } from "../model/analyses/experts.js";
import { PacegateError } from "../model/error.js";
import { grouped, listed, plural } from "../model/text/words.js";
import { argMax, sum } from "../stats/quantiles.js";

const MAX_SLOTS = 8192;
/** Swapping stops when it would take less than this share of its load off the hottest rank. */
const MIN_RELIEF = 1e-4;

/** One of an expert's slots, with its share of the expert's tokens. */
interface Replica {
  expert: number;
  load: number;
}

interface Rank {
  replicas: Replica[];
  load: number;
}

const holds = ({ replicas }: Rank, expert: number) => replicas.some((replica) => replica.expert === expert);

/** Each spare slot goes to the expert whose replicas are heaviest, until that expert has one for every rank. */
function replicate(loads: number[], slots: number, ranks: number): Replica[] {
  const experts = loads.map((load, expert) => ({ expert, load, copies: 1 }));
  for (let spare = slots - loads.length; spare > 0; spare--) {
    const next = experts[argMax(experts.map(({ load, copies }) => (copies < ranks ? load / copies : -1)))];
    if (next) next.copies++;
  }
  return experts.flatMap(({ expert, load, copies }) =>
    Array.from({ length: copies }, () => ({ expert, load: load / copies })),
  );
}

/** The heaviest replica goes first, to the lightest rank with room. A rank without that expert is preferred. */
function pack(replicas: Replica[], count: number): Rank[] {
  const ranks = Array.from({ length: count }, (): Rank => ({ replicas: [], load: 0 }));
  for (const replica of replicas.toSorted((a, b) => b.load - a.load)) {
    const open = ranks.filter((rank) => rank.replicas.length < replicas.length / count);
    const apart = open.filter((rank) => !holds(rank, replica.expert));
    const rank = (apart.length > 0 ? apart : open).reduce((best, each) => (each.load < best.load ? each : best));
    rank.replicas.push(replica);
    rank.load += replica.load;
  }
  return ranks;
}

/** Makes the swap that most relieves the hottest rank and leaves the other rank below it. Returns false if none does. */
function relieve(ranks: Rank[]): boolean {
  const hot = ranks.reduce((most, rank) => (rank.load > most.load ? rank : most));
  let best: { other: Rank; given: Replica; taken: Replica } | undefined;
  let most = MIN_RELIEF * hot.load;
  for (const other of ranks) {
    const offered = other.replicas.filter(({ expert }) => !holds(hot, expert));
    for (const given of hot.replicas.filter(({ expert }) => !holds(other, expert))) {
      for (const taken of offered) {
        const shift = given.load - taken.load;
        const relief = Math.min(shift, hot.load - other.load - shift);
        if (relief > most) [best, most] = [{ other, given, taken }, relief];
      }
    }
  }
  if (!best) return false;
  const exchange = (rank: Rank, out: Replica, into: Replica) => {
    rank.replicas[rank.replicas.indexOf(out)] = into;
    rank.load = sum(rank.replicas.map(({ load }) => load));
  };
  exchange(hot, best.given, best.taken);
  exchange(best.other, best.taken, best.given);
  return true;
}

function place(loads: number[], slots: number, count: number): number[] {
  const ranks = pack(replicate(loads, slots, count), count);
  // The bound only limits the time: every swap is a gain, so stopping after any of them is safe.
  for (let swaps = 0; swaps < slots && relieve(ranks); ) swaps++;
  return ranks.flatMap(({ replicas }) => replicas.map(({ expert }) => expert).sort((a, b) => a - b));
}

function slotsFault(slots: number, ranks: number, experts: number): string | undefined {
  const most = Math.min(experts * ranks, MAX_SLOTS - (MAX_SLOTS % ranks));
  if (slots < experts)
    return `${plural(slots, "slot")} cannot hold ${plural(experts, "expert")}. Give --slots ${Math.ceil(experts / ranks) * ranks} or more.`;
  if (slots > MAX_SLOTS) return `pacegate places at most ${grouped(MAX_SLOTS)} slots. Give fewer.`;
  if (slots > most)
    return `${plural(slots, "slot")} are more than every expert on each of ${plural(ranks, "rank")}. Give --slots ${most} or fewer.`;
  if (slots % ranks === 0) return undefined;
  const below = Math.floor(slots / ranks) * ranks;
  const near = [below, below + ranks].filter((count) => count >= experts).join(" or ");
  return `${plural(slots, "slot")} do not divide among ${plural(ranks, "rank")}. Give --slots ${near}, or other --ranks.`;
}

/** Places each layer by its experts' tokens in all iterations. */
export function proposePlacement({ experts, layers }: ExpertLoad, slots: number, ranks: number): Placement {
  const fault = slotsFault(slots, ranks, experts);
  if (fault) throw new PacegateError(fault);
  // TensorRT-LLM needs a list for every layer of experts, so an idle layer is placed as if its load were even.
  const assignments = layers.map(({ layer, idle, expertLoad }) => [
    layer,
    place(idle ? expertLoad.map(() => 1) : expertLoad, slots, ranks),
  ]);
  return { path: null, slots, ranks, assignments: Object.fromEntries(assignments) };
}

/** Refuses a placement that would lose some of the run's tokens, and so look lighter than it is. */
export function checkPlacement({ path, slots, ranks, assignments }: Placement, run: ExpertLoad): void {
  const fault = (message: string) => new PacegateError(message, { file: path ?? undefined });
  if (slots % ranks !== 0) {
    throw fault(
      `${plural(slots, "slot")} do not divide among ${plural(ranks, "rank")}. Give the --ranks that it was made for.`,
    );
  }
  const oneModel = "Check that both are of one model";
  for (const { layer } of run.layers.filter(({ idle }) => !idle)) {
    const placed = new Set(assignments[layer]);
    if (placed.size === 0) throw fault(`it does not place layer ${layer} of ${run.path}. ${oneModel}.`);
    const unknown = [...placed].find((expert) => expert >= run.experts);
    if (unknown !== undefined) {
      throw fault(
        `layer ${layer} places expert ${unknown}, but ${run.path} has ${plural(run.experts, "expert")}. ${oneModel}.`,
      );
    }
    const lost = Array.from({ length: run.experts }, (_, expert) => expert).filter((expert) => !placed.has(expert));
    if (lost.length > 0) {
      const which = `${lost.length > 1 ? "experts" : "expert"} ${listed(lost.map(String), 3)}`;
      throw fault(
        `layer ${layer} has no slot for ${which}. ${oneModel}, and that ${run.path} was recorded with the load balancer off.`,
      );
    }
  }
}
