// Earlier attempts on a commit count as repeats, so that retrying until green does not work.
// GitHub may drop an attempt's artifacts when it is retried, so the check run remembers the rows in doubt.

import { createHash } from "node:crypto";
import { type Comparison, isSlow } from "../model/comparison.js";
import { type Identity, IdentityMap } from "../model/names.js";
import { isMeasured, type Run } from "../model/run.js";
import type { Attempt } from "./types.js";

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

/** These runs, and then the earlier ones. What was measured then does not stand in for what is missing now. */
export function withEarlier(runs: Run[], earlier: Attempt[]): Run[] {
  const [ids, present] = [new Set(runs.map(idOf)), setOf(runs.flatMap((run) => run.measurements))];
  const others = earlier.filter(({ id }) => !ids.has(id));
  return [...runs, ...others.map(({ measurements }) => ({ measurements: measurements.filter((m) => present.get(m)) }))];
}

/** A crash is not remembered: a retry may mend that. */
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
