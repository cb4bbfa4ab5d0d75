// A race of two commits: its verdicts so far, and which benchmarks its next pair should run.
// The paired interval alone decides that a row is slower. The odds only say where to spend the time.

import type { Comparison, Row } from "../model/comparison.js";
import { byIdentity } from "../model/names.js";
import type { Policy } from "../model/policy.js";
import { endingOf, FAILED_METRIC, type Pairs, type Run } from "../model/run.js";
import { MIN_FOR_SPREAD } from "../stats/odds.js";
import { compare } from "./compare.js";

/** A series gets no more pairs once its odds of being slower fall to this. */
const DROP_AT = 0.1;
/** One pair runs at most this share of the series. */
const BATCH = 0.1;
/** Past the budget, a series goes on only if its odds are over 1, and over this times the number of series. */
const CLEAR_SUSPECT = 0.05;
/** A gain is followed up if its odds are over this, and over the number of series. */
const CLEAR_GAIN = 20;

/** One run for each pair. A series that has no samples, such as one that failed, is in all. */
function runsOf(side: Run, count: number): Run[] {
  return Array.from({ length: count }, (_, at) => ({
    ...endingOf([side]),
    measurements: side.measurements.flatMap(({ samples, ...rest }) => {
      const value = samples?.length ? samples[at] : rest.value;
      return value === undefined ? [] : { ...rest, value };
    }),
  }));
}

export function judgeRace({ base, head }: Pairs, policy: Policy): Comparison {
  const count = head.measurements.reduce((most, { samples }) => Math.max(most, samples?.length ?? 0), 1);
  // What failed on the base has nothing to be compared with, but excuses the same failure on the head.
  const failing = byIdentity(head.measurements.filter(({ failure, metric }) => failure && metric !== FAILED_METRIC));
  const baseline = runsOf(
    { ...base, measurements: base.measurements.filter((one) => !one.failure || failing.get(one)) },
    count,
  );
  const comparison = compare({
    baseline,
    current: runsOf(head, count),
    policy: { ...policy, method: "paired" },
    race: true,
  });
  return { ...comparison, race: comparison.race && { commit: base.commit, ...comparison.race } };
}

/** The rows that are worth another pair, the most promising first. */
export function openRows(rows: Row[], overtime: boolean): Row[] {
  const count = rows.filter(({ pairs }) => pairs).length;
  const least = overtime ? Math.max(1, CLEAR_SUSPECT * count) : DROP_AT;
  // A small suite takes a second pair whatever the first showed, since that is its only way to learn its noise.
  const isOpen = ({ odds, pairs = 0 }: Row) =>
    odds && (odds.slower > least || (!overtime && count < MIN_FOR_SPREAD && pairs < 2));
  const suspects = rows.filter(isOpen).sort((a, b) => (b.odds?.slower ?? 0) - (a.odds?.slower ?? 0));
  const gains = rows.filter((row) => !isOpen(row) && (row.odds?.faster ?? 0) > Math.max(CLEAR_GAIN, count));
  // A sweep's figure is measured again by running its deciding points.
  return [...suspects, ...gains].flatMap(
    (row) => row.slo?.points.map((benchmark) => ({ ...row, benchmark, formerly: undefined })) ?? row,
  );
}

/** The first few of the open rows, but none that is far less suspect than the first. */
export function nextBatch(open: Row[], rows: Row[]): Row[] {
  const count = rows.filter(({ pairs }) => pairs).length;
  const least = Math.min(count, open[0]?.odds?.slower ?? 0) / 2;
  const batch = open.filter(({ odds }) => least < DROP_AT / 2 || (odds?.slower ?? 0) >= least);
  const size = Math.ceil(count * BATCH);
  // The deciding points of a sweep are of use only together.
  const last = batch[size - 1]?.slo;
  return batch.filter((row, at) => at < size || (last && row.slo === last));
}
