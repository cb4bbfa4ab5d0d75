// Loads whole histories, for the commands that need more than a baseline.

import type { Git } from "../git/git.js";
import { alongMainline } from "../git/mainline.js";
import type { RunSummary } from "../model/analyses/timeline.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { StoredRun, SuiteOnMachine } from "../model/history.js";
import { compareText } from "../model/names.js";
import { listed, plural } from "../model/text/words.js";
import type { Store } from "../stores/store.js";
import { withCorrections } from "./corrections.js";
import { type Entry, folderOf } from "./keys.js";
import {
  byCommit,
  byTime,
  describeStored,
  type Loaded,
  listRuns,
  loadRuns,
  mergeCommit,
  reportDamage,
  withoutDropped,
} from "./load.js";

export interface SuiteHistory extends SuiteOnMachine {
  /** One merged run per commit of the base branch, oldest first. */
  runs: StoredRun[];
}

export interface History {
  lines: SuiteHistory[];
  /** Every stored run, oldest first. */
  summaries: RunSummary[];
  warnings: string[];
}

/** Like `listRuns`, but throws if the store has runs and none is of the chosen suite and machine. */
export async function listChosen(store: Store, chosen: Partial<SuiteOnMachine>): Promise<Entry[]> {
  const entries = await listRuns(store, chosen);
  const wanted = Object.entries(chosen).map(([key, name]) => `${key} "${name}"`);
  if (entries.length > 0 || wanted.length === 0) return entries;
  const stored = await describeStored(store);
  if (stored.length === 0) return [];
  throw new PacegateError(
    `${store.location} has no runs of ${wanted.join(" on ")}. It holds ${listed(stored, 20)}. Choose one with --suite and --machine.`,
  );
}

export function summaryOf({ id, commit, time, suite, machine, dropped }: Entry): RunSummary {
  return { id, commit, date: new Date(time).toISOString(), suite, machine, state: dropped ? "dropped" : "kept" };
}

function summariesOf(entries: Entry[], { runs, damaged }: Loaded): RunSummary[] {
  const summaries = new Map(entries.toSorted(byTime).map((entry) => [entry.id, summaryOf(entry)]));
  for (const entry of entries) if (entry.dropped) summaries.set(entry.id, summaryOf(entry));
  for (const { entry } of damaged) summaries.set(entry.id, { ...summaryOf(entry), state: "damaged" });
  for (const { entry, run } of runs) {
    const shard = run.shard && `${run.shard.index}/${run.shard.count}`;
    summaries.set(entry.id, { ...summaryOf(entry), measurements: run.measurements.length, shard });
  }
  return [...summaries.values()];
}

export async function loadHistory(
  git: Git,
  store: Store,
  chosen: Partial<SuiteOnMachine>,
  base?: string,
): Promise<History> {
  const entries = await listChosen(store, chosen);
  const loaded = await loadRuns(store, withoutDropped(entries));
  const warnings = reportDamage(store, loaded);
  const commits = [...new Set(loaded.runs.map(({ run }) => run.commit))];
  const { ordered: mainline, unplaced } = await alongMainline(git, commits, base);
  if (mainline.length < commits.length) {
    const others = plural(commits.length - mainline.length, "commit");
    warnings.push(`the series leave out ${others} of other branches; --base follows another branch.`);
  }
  if (unplaced.size > 0) {
    warnings.push(
      `${plural(unplaced.size, "commit is", "commits are")} not in this checkout. Such commits are ordered by date, and may belong to other branches. Fetch the whole history to be sure.`,
    );
  }
  const lines = [...groupBy(loaded.runs, ({ entry }) => folderOf(entry))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, own]) => {
      const stored = byCommit({ runs: own });
      const merged = mainline
        .filter((commit) => stored.has(commit))
        .map((commit) => mergeCommit(stored.get(commit) ?? []));
      const runs = withCorrections(
        merged,
        merged.findLast(({ reading }) => reading),
      );
      return merged[0] ? { suite: merged[0].suite, machine: merged[0].machine, runs } : [];
    });
  return { lines, summaries: summariesOf(entries, loaded), warnings };
}
