// Earlier attempts on a commit count as repeats, so that retrying until green does not work.
// GitHub may drop an attempt's artifacts when it is retried, so the check run remembers the rows in doubt.

import { createHash } from "node:crypto";
import { type Comparison, isSlow } from "../model/comparison.js";
import { type Identity, IdentityMap } from "../model/names.js";
import { isMeasured, type Measurement, type Run } from "../model/run.js";

/** An earlier run of one head commit, cut down to the rows that were in doubt. */
export interface Attempt {
  id: string;
  measurements: Measurement[];
}

const MOST_ROWS = 200;
const MOST_ATTEMPTS = 12;

function idOf({ measurements }: Run): string {
  return createHash("sha256")
    .update(measurements.map(({ value }) => value).join())
    .digest("hex")
    .slice(0, 12);
}

function setOf(identities: Identity[]): IdentityMap<true> {
  const set = new IdentityMap<true>();
  for (const identity of identities) set.set(identity, true);
  return set;
}

/** The earlier attempts as runs. They hold only what is measured now too, so that they cannot hide a missing row. */
export function earlierRuns(runs: Run[], earlier: Attempt[]): Run[] {
  const [ids, present] = [new Set(runs.map(idOf)), setOf(runs.flatMap((run) => run.measurements))];
  const others = earlier.filter(({ id }) => !ids.has(id));
  return others.map(({ measurements }) => ({ measurements: measurements.filter((m) => present.get(m)) }));
}

/** The attempts to remember after these runs. A crash is left out, since a retry may mend it. */
export function remembered(runs: Run[], earlier: Attempt[], { rows, overall }: Comparison): Attempt[] {
  const doubtful = rows.filter((row) => isSlow(row) || isSlow(overall));
  const worstFirst = doubtful.toSorted((a, b) => Number(b.verdict === "regressed") - Number(a.verdict === "regressed"));
  const wanted = setOf([...earlier.flatMap(({ measurements }) => measurements), ...worstFirst.slice(0, MOST_ROWS)]);
  const fresh = runs.map((run) => ({
    id: idOf(run),
    measurements: run.measurements
      .filter((measurement) => wanted.get(measurement) && isMeasured(measurement))
      .map(({ benchmark, metric, unit, better, value }) => ({ benchmark, metric, unit, better, value })),
  }));
  const added = fresh.filter(
    ({ id, measurements }) => measurements.length > 0 && !earlier.some((old) => old.id === id),
  );
  return [...earlier, ...added].slice(0, MOST_ATTEMPTS);
}
