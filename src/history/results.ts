// Results on their way into a store.

import { inRepository, resolveCommit } from "../git/repository.js";
import { PacegateError } from "../model/error.js";
import { describeLine, type Line, type StoredRun, shortCommit } from "../model/history.js";
import { flawOf, isMeasured, type Run } from "../model/run.js";
import { describeShards, type Shard } from "../model/shard.js";
import { plural } from "../model/words.js";
import type { Store } from "../stores/store.js";
import { isCommitHash, type Recorded, recordRuns } from "./record.js";

export interface RecordOptions {
  commit?: string;
  date?: string;
  shard?: Shard;
}

export async function commitOf(ref: string | undefined): Promise<string> {
  if (ref !== undefined && isCommitHash(ref.toLowerCase())) return ref.toLowerCase();
  if (!(await inRepository())) {
    throw new PacegateError("this is not a git repository. Pass --commit with the whole hash of the measured commit.");
  }
  const commit = await resolveCommit(ref ?? "HEAD");
  if (commit) return commit;
  throw new PacegateError(`${ref ?? "HEAD"} is not a commit in this repository. Pass --commit with a whole hash.`);
}

function dateOf(written: string | undefined): string | undefined {
  const time = /^\d{4}-\d\d-\d\d/.test(written ?? "") ? Date.parse(written ?? "") : Number.NaN;
  return time >= 0 ? new Date(time).toISOString() : undefined;
}

/** Stores one run, or repeats of it, and says what became of them. */
export async function recordResults(
  store: Store,
  line: Line,
  results: Run[],
  options: RecordOptions,
): Promise<Recorded & { commit: string; summary: string }> {
  if (!results.some((run) => run.measurements.some(isMeasured))) {
    const failure = results[0]?.measurements.find((measurement) => measurement.failure)?.failure;
    const cause = failure ? `every figure failed: ${failure}` : "nothing was measured";
    throw new PacegateError(`${cause}, so nothing is recorded. Check that the benchmark ran to its end.`);
  }
  if (options.date !== undefined && !dateOf(options.date)) {
    throw new PacegateError(`"${options.date}" is not a date. Write one such as 2026-03-01T12:00:00Z.`);
  }
  const commit = await commitOf(options.commit);
  const runs = results.map(({ measurements, environment, date, shard }): StoredRun => {
    const when = dateOf(options.date) ?? dateOf(date) ?? new Date().toISOString();
    return { ...line, commit, date: when, shard: options.shard ?? shard, environment, measurements };
  });
  const recorded = await recordRuns(store, runs);
  const flaw = flawOf(results);
  if (flaw)
    recorded.warnings.push(`${flaw}. If it is no baseline, run \`pacegate history drop ${shortCommit(commit)}\`.`);
  const named = results[0]?.commit?.toLowerCase();
  if (named && /^[0-9a-f]{7,}$/.test(named) && !commit.startsWith(named) && options.commit === undefined) {
    recorded.warnings.push(
      `the results name the commit ${shortCommit(named)}, but are recorded for HEAD. If that is wrong, pass --commit.`,
    );
  }
  const count = plural(runs[0]?.measurements.length ?? 0, "measurement");
  const what = `${count}${runs[0]?.shard ? ` (${describeShards([runs[0].shard])})` : ""} of ${shortCommit(commit)}`;
  const summary = `${recorded.added > 0 ? "Recorded" : "Already recorded:"} ${what}, ${describeLine(line)}, in ${store.location}.`;
  return { ...recorded, commit, summary };
}
