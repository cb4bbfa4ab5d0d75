// Diagnoses a distributed job from its ranks' traces: which rank the others wait for, and which kernels changed.
// A collective's transfer time is its shortest duration over the ranks. The rest of its duration is waiting.

import type {
  CommunicationTimes,
  KernelChange,
  KindTimes,
  RankReport,
  RankTimes,
  StepTimes,
} from "../model/analyses/ranks.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { formatValue, grouped, listed, percent, plural } from "../model/text/words.js";
import { argMax, maxOf, mean, median } from "../stats/quantiles.js";
import { type Matching, matchCollectives } from "./collectives.js";
import type { Collective, Trace } from "./trace.js";

/** Waiting for less than this share of the traced time is too little to name a straggler or to count as a change. */
export const NEGLIGIBLE_WAITING = 0.05;
/** If more than this share of a rank's communication is unmatched, its waiting time is treated as unknown. */
const MAX_UNMATCHED = 0.25;

function splitOf(collectives: Collective[], { transfers }: Matching, ranks = 1): CommunicationTimes {
  const split = { communication: 0, waiting: 0, transfer: 0, unmatched: 0 };
  for (const collective of collectives) {
    const { duration } = collective;
    const transfer = transfers.get(collective);
    split.communication += duration / ranks;
    if (transfer === undefined) split.unmatched += duration / ranks;
    else {
      split.transfer += transfer / ranks;
      split.waiting += (duration - transfer) / ranks;
    }
  }
  return split;
}

function stragglerOf(ranks: RankTimes[], missing: number): Pick<RankReport, "straggler" | "conclusive" | "reason"> {
  const unknown = (reason: string) => ({ straggler: null, conclusive: false, reason });
  // A late rank delays all the others equally, so if its trace is missing the rest look balanced.
  const caveat =
    missing > 0 ? ` With ${plural(missing, "rank")} missing, they may all wait for one that has no trace.` : "";
  const none = (reason: string) =>
    missing > 0
      ? unknown(`None of the traced ranks stands out.${caveat}`)
      : { straggler: null, conclusive: true, reason };
  const [least, ...others] = ranks
    .filter(({ communication }) => communication > 0)
    .sort((a, b) => a.waiting - b.waiting);
  if (!least) return unknown("The traces hold no collectives.");
  if (others.length === 0)
    return unknown("The collectives of at least two ranks are needed to tell waiting from transfer.");
  if ([least, ...others].some(({ unmatched, communication }) => unmatched > MAX_UNMATCHED * communication)) {
    return unknown("Too many collectives do not line up to tell who waits.");
  }
  const usual = median([least, ...others].map(({ waiting }) => waiting));
  const [own, theirs] = [least.waiting, usual].map((time) => formatValue(time, "s"));
  // This median excludes the rank that waits least. With only two ranks, including it would halve the difference.
  const lost = median(others.map(({ waiting }) => waiting)) - least.waiting;
  if (least.waiting >= usual / 2 && usual > 0) {
    return none(`No rank waits less than half as long as the median rank: the least is ${own}, the median ${theirs}.`);
  }
  if (lost <= NEGLIGIBLE_WAITING * median(ranks.map(({ span }) => span))) {
    return none(
      `The others wait ${formatValue(lost, "s")} longer than the rank that waits least, under ${percent(NEGLIGIBLE_WAITING)} of the traced time.`,
    );
  }
  return {
    straggler: least.rank,
    conclusive: missing === 0,
    reason: `The others wait for it: it waits ${own}, and the median rank ${theirs}.${caveat}`,
  };
}

const collectivesOf = (traces: Trace[]) => traces.flatMap(({ collectives }) => collectives);

function kindsOf(traces: Trace[], matching: Matching): KindTimes[] {
  return [...groupBy(collectivesOf(traces), ({ kind }) => kind)]
    .map(([kind, calls]) => ({ kind, count: calls.length / traces.length, ...splitOf(calls, matching, traces.length) }))
    .sort((a, b) => b.communication - a.communication);
}

/** Returns the times of the steps that every rank traced. */
function stepsOf(traces: Trace[], matching: Matching): StepTimes[] {
  const calls = groupBy(collectivesOf(traces), ({ step }) => step);
  return [...(traces[0]?.steps.keys() ?? [])]
    .filter((step) => traces.every(({ steps }) => steps.has(step)))
    .map((step) => ({
      step,
      time: maxOf(traces.map(({ steps }) => steps.get(step) ?? 0)),
      ...splitOf(calls.get(step) ?? [], matching, traces.length),
    }));
}

function missingRanks(traces: Trace[], size: number): string[] {
  if (size <= traces.length) return [];
  const traced = new Set(traces.map(({ rank }) => rank));
  const first = Array.from({ length: Math.min(size, traces.length + 5) }, (_, rank) => rank)
    .filter((rank) => !traced.has(rank))
    .slice(0, 5);
  const count = size - traces.length;
  const more = count > first.length ? [`${grouped(count - first.length)} more`] : [];
  const names = listed([...first.map(String), ...more], 6);
  return [
    `${count === 1 ? `rank ${names} is` : `ranks ${names} are`} missing, of ${grouped(size)}. ` +
      "Waiting for a missing rank cannot be told from transfer. Give every rank's trace.",
  ];
}

function unnamedGroups(traces: Trace[]): string[] {
  const unnamed = traces.some(({ subgroups, collectives }) => subgroups && collectives.some(({ group }) => !group));
  if (!unnamed || traces.length < 2) return [];
  return [
    "the job has several process groups, and some collectives do not name theirs. They are matched across all ranks, which may count transfer as waiting.",
  ];
}

/** `traces` holds one trace for each rank, in order of rank. */
export function diagnoseRanks(traces: Trace[]): RankReport {
  const sameSteps = new Set(traces.map(({ steps }) => [...steps.keys()].join())).size === 1;
  const size = traces.reduce((most, { rank, worldSize = 0 }) => Math.max(most, rank + 1, worldSize), 0);
  const missing = Math.max(0, size - traces.length);
  // A lone trace is not matched: its whole durations would count as transfer, as if it never waited.
  const matching: Matching =
    traces.length > 1 ? matchCollectives(traces, sameSteps) : { transfers: new Map(), warnings: [] };
  const ranks = traces.map(({ rank, collectives, activity }) => ({
    rank,
    ...splitOf(collectives, matching),
    ...activity,
  }));
  const otherSteps = sameSteps
    ? []
    : ["the ranks traced different steps. Only those that all of them traced count as steps."];
  return {
    ...stragglerOf(ranks, missing),
    missing,
    device: traces.some(({ device }) => device === "gpu") ? "gpu" : "cpu",
    ranks,
    collectives: kindsOf(traces, matching),
    steps: stepsOf(traces, matching),
    warnings: [...missingRanks(traces, size), ...otherSteps, ...unnamedGroups(traces), ...matching.warnings],
  };
}

/** The kernels whose time changed, largest change first. Times are per step, so the traces may differ in length. */
export function kernelChanges(baseline: Trace[], current: Trace[]): KernelChange[] {
  const both = [...baseline, ...current];
  if (new Set(both.map(({ device }) => device)).size > 1) {
    throw new PacegateError(
      "some traces hold GPU kernels and some only CPU operators. Profile both jobs with the same activities.",
    );
  }
  if (new Set(both.map(({ steps }) => steps.size > 0)).size > 1) {
    throw new PacegateError("some traces mark their steps and some do not. Profile both jobs with the same schedule.");
  }
  const ranksOf = (traces: Trace[]) => traces.map(({ rank }) => rank).join();
  const sameRanks = current.length > 1 && ranksOf(baseline) === ranksOf(current);

  const changeOf = (name: string): KernelChange => {
    const timeIn = ({ kernels, steps }: Trace) => (kernels.get(name) ?? 0) / (steps.size || 1);
    const [before, after] = [baseline.map(timeIn), current.map(timeIn)];
    const moves = after.map((time, at) => Math.abs(time - (before[at] ?? 0)));
    const rank = sameRanks ? current[argMax(moves)]?.rank : undefined;
    return { name, baseline: mean(before), current: mean(after), difference: mean(after) - mean(before), rank };
  };
  return [...new Set(both.flatMap(({ kernels }) => [...kernels.keys()]))]
    .map(changeOf)
    .filter(({ difference }) => Math.abs(difference) > 1e-12)
    .sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
}
