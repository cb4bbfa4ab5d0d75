// Earlier attempts on a commit count as repeats, so that retrying until green does not work.
// GitHub may drop an attempt's artifacts when it is retried, so the commit's state remembers the rows in doubt.

import { type Comparison, isSlow, standingOf } from "../../model/comparison.js";
import { byIdentity, type Identity, IdentityMap } from "../../model/names.js";
import { isMeasured, type Measurement, type Pairs, type Run } from "../../model/run.js";
import { sha256 } from "../../model/text/digest.js";

/** An earlier run of one head commit, cut down to the rows that were in doubt. */
export interface Attempt {
  id: string;
  measurements: Measurement[];
  /** The pairs of the rows that a race found slow. */
  pairs?: Pairs;
  /** The benchmarks that were regressed when it was judged. */
  red?: string[];
}

const MOST_ROWS = 200;
const MOST_ATTEMPTS = 12;

function idOf({ measurements }: Run): string {
  return sha256(measurements.map(({ value }) => value).join()).slice(0, 12);
}

/** The earlier attempts as runs. They hold only what is measured now too, so that they cannot hide a missing row. */
export function earlierRuns(runs: Run[], earlier: Attempt[]): Run[] {
  const [ids, present] = [new Set(runs.map(idOf)), byIdentity(runs.flatMap((run) => run.measurements))];
  const others = earlier.filter(({ id, pairs }) => !pairs && !ids.has(id));
  return others.map(({ measurements }) => ({ measurements: measurements.filter((m) => present.get(m)) }));
}

/** Adds the pairs of earlier attempts to this race's, for the series that this one measured too. */
export function withEarlierPairs(pairs: Pairs, earlier: Attempt[]): Pairs {
  const others = earlier.flatMap(({ id, pairs: old }) =>
    old && id !== idOf(pairs.head) && old.base.commit === pairs.base.commit ? old : [],
  );
  const joined = (side: keyof Pairs): Run => {
    const before = new IdentityMap<number[]>();
    for (const old of others.flatMap((one) => one[side].measurements))
      before.set(old, [...(before.get(old) ?? []), ...(old.samples ?? [])]);
    const measurements = pairs[side].measurements.map((one) =>
      one.samples?.length ? { ...one, samples: [...one.samples, ...(before.get(one) ?? [])] } : one,
    );
    return { ...pairs[side], measurements };
  };
  return { base: joined("base"), head: joined("head") };
}

/** The benchmarks that an earlier attempt found regressed. A third race decides by the pairs of all three. */
export function redBefore(earlier: Attempt[]): string[] {
  return earlier.filter(({ pairs }) => pairs).length > 1 ? [] : earlier.flatMap(({ red = [] }) => red);
}

/** The attempts to remember after these runs and this race. A crash is left out, since a retry may mend it. A verdict that waits for more jobs is not `final`. */
export function remembered(
  runs: Run[],
  pairs: Pairs | undefined,
  earlier: Attempt[],
  { rows, overall }: Comparison,
  final: boolean,
): Attempt[] {
  const worst = rows
    .filter((row) => isSlow(row) || isSlow(overall))
    .sort((a, b) => Number(b.verdict === "regressed") - Number(a.verdict === "regressed"))
    .slice(0, MOST_ROWS);
  const wanted = byIdentity<Identity>([...earlier.flatMap(({ measurements }) => measurements), ...worst]);
  const inDoubt = ({ measurements }: Run, withSamples = false) =>
    measurements
      .filter((measurement) => wanted.get(measurement) && isMeasured(measurement))
      .map(({ benchmark, metric, unit, better, value, samples }) => ({
        benchmark,
        metric,
        unit,
        better,
        value,
        ...(withSamples && { samples }),
      }));
  const fresh: Attempt[] = runs.map((run) => ({ id: idOf(run), measurements: inDoubt(run) }));
  if (pairs) {
    const [base, head] = [inDoubt(pairs.base, true), inDoubt(pairs.head, true)];
    fresh.push({
      id: idOf(pairs.head),
      measurements: [],
      pairs: { base: { commit: pairs.base.commit, measurements: base }, head: { measurements: head } },
    });
  }
  const added = fresh.filter(
    ({ id, measurements, pairs }) =>
      (pairs?.head.measurements ?? measurements).length > 0 &&
      !earlier.some((old) => old.id === id && Boolean(old.pairs) === Boolean(pairs)),
  );
  const red = worst.flatMap((row) => (standingOf(row) === "regressed" ? row.benchmark : []));
  const marked = final && red.length > 0 ? added.map((attempt) => ({ ...attempt, red })) : added;
  return [...earlier, ...marked].slice(0, MOST_ATTEMPTS);
}
