// Chooses the stored runs that form the baseline, by git ancestry.

import { Ancestry, type AncestryOptions } from "../git/ancestry.js";
import type { Git } from "../git/git.js";
import type { Base } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_WINDOW, EXPECTED_RUNS, type StoredRun, type SuiteOnMachine, shortCommit } from "../model/history.js";
import { byIdentity } from "../model/names.js";
import { describeShards, missingShards, type Shard } from "../model/shard.js";
import { plural } from "../model/text/words.js";
import { type Store, storeError } from "../stores/store.js";
import { whyAbsent } from "./absent.js";
import { type Entry, entriesIn, prefixOf } from "./keys.js";
import { byCommit, type Loaded, listRuns, loadRuns, mergeCommit, reportDamage, withoutDropped } from "./load.js";

/** How many commits to search first. That usually fills the window, without walking a long history to its root. */
const INITIAL_DEPTH = 1000;

export interface BaselineOptions extends AncestryOptions {
  /** How many commits' runs to take. */
  window?: number;
  /** Set when only this shard is being checked. */
  shard?: Shard;
}

export interface StoredBaseline {
  /** One merged run per commit, oldest first. */
  runs: StoredRun[];
  base: Base;
  /** What the checked shard measured at the newest commit, if that commit had the same number of shards. */
  shard?: StoredRun;
  /** The same for every shard that the newest commit declared. */
  shards?: StoredRun[];
  /** There is no baseline, though the store has runs that should have been one. `base.absent` says why. */
  cutOff?: boolean;
  ancestry?: Ancestry;
  /** The merge base, if it has no stored run and the baseline is therefore an older commit. */
  unrecordedBase?: string;
  warnings: string[];
}

/** Commits that have stored runs, nearest first, each with its distance from the merge base. */
type Candidates = [commit: string, distance: number][];

/** Without a repository there is no ancestry, so the baseline is the one commit that was named. */
function namedCommit(stored: Map<string, Entry[]>, base: string | undefined): Candidates {
  if (base === undefined || !/^[0-9a-f]{7,64}$/i.test(base)) {
    throw new PacegateError(
      "this is not a git repository, so the baseline cannot be found from ancestry. " +
        "Run this in a checkout, or pass --base with the hash of a recorded commit.",
    );
  }
  const fits = [...stored.keys()].filter((commit) => commit.startsWith(base.toLowerCase()));
  if (fits.length === 1 || stored.size === 0) return fits.map((commit) => [commit, 0]);
  throw new PacegateError(
    `--base ${base} matches ${plural(fits.length, "recorded commit")}. \`pacegate history\` lists them.`,
  );
}

async function nearestCommits(
  ancestry: Ancestry,
  stored: Map<string, Entry[]>,
  options: BaselineOptions,
  warnings: string[],
) {
  const wanted = Math.min(options.window ?? DEFAULT_WINDOW, stored.size);
  const among = (commits: string[]): Candidates =>
    commits.flatMap(
      (commit, distance): Candidates =>
        stored.has(commit) && !(ancestry.onBase && distance === 0) ? [[commit, distance]] : [],
    );
  let found = among(await ancestry.commits({ most: INITIAL_DEPTH }));
  if (found.length >= wanted) return found;
  do found = among(await ancestry.commits());
  while (found.length < wanted && (await ancestry.deepen()));
  // The runs may be on a second parent: the base branch was merged into another branch, then fast-forwarded to it.
  if (found.length === 0) found = among(await ancestry.commits({ firstParent: false }));
  if (!(await ancestry.git.isShallow()) || (found.length > 0 && !ancestry.complaint)) return found;
  const shallow = `the checkout is shallow${ancestry.complaint ? ` and could not be deepened (${ancestry.complaint})` : ""}`;
  const advice = "Check out the whole history (fetch-depth: 0).";
  if (found.length === 0) throw new PacegateError(`no ancestor within reach has runs: ${shallow}. ${advice}`);
  if (found.length < wanted)
    warnings.push(`${shallow}, so the baseline has only ${plural(found.length, "run")}. ${advice}`);
  return found;
}

/**
 * What each shard of the newest commit is due to measure. `commits` holds the runs of the newest few, newest first.
 * A shard that was cut short there still owes what it measured before.
 */
function shardsOf([newest = [], ...earlier]: StoredRun[][]): StoredRun[] {
  const labelOf = ({ shard }: StoredRun) => shard && describeShards([shard]);
  if (!newest.some(labelOf)) return [];
  const [measured, before] = [byIdentity(newest.flatMap((run) => run.measurements)), groupBy(earlier.flat(), labelOf)];
  return [...groupBy(newest, labelOf)].map(([label, runs]) => {
    const owed = (before.get(label) ?? []).flatMap((run) => run.measurements.filter((one) => !measured.get(one)));
    const merged = mergeCommit(runs);
    return { ...merged, shard: runs[0]?.shard, measurements: [...merged.measurements, ...owed] };
  });
}

function checkShards(commit: string, runs: StoredRun[], only: Shard | undefined): void {
  const missing = missingShards(runs).filter(({ index, count }) => only?.count !== count || only.index === index);
  if (missing.length === 0) return;
  throw new PacegateError(
    `${describeShards(missing)} of the baseline, ${shortCommit(commit)}, did not report. Record what is missing, ` +
      `or leave that commit out with \`pacegate history drop ${shortCommit(commit)}\`.`,
  );
}

/**
 * Lists a suite's runs. Where the store can look commits up, and the nearest ones fill the window, it lists only theirs,
 * so that the time does not grow with the history.
 */
async function listEnough(
  store: Store,
  suite: SuiteOnMachine,
  window: number,
  findAncestry: () => Promise<Ancestry>,
): Promise<Entry[]> {
  // Whether a missing ancestry is an error depends on what the store holds, so the caller decides that.
  const ancestry = store.listPrefixes && (await findAncestry().catch(() => undefined));
  if (!ancestry || !store.listPrefixes) return listRuns(store, suite);
  const commits = await ancestry.commits({ most: INITIAL_DEPTH });
  const nearest = entriesIn(await store.listPrefixes(commits.map((commit) => prefixOf(suite, commit))));
  // The commit being checked may be among them, and is not its own baseline.
  const fills = new Set(withoutDropped(nearest).map(({ commit }) => commit)).size > window;
  return fills ? nearest : listRuns(store, suite);
}

export async function loadBaseline(
  git: Git,
  store: Store,
  suite: SuiteOnMachine,
  options: BaselineOptions,
): Promise<StoredBaseline> {
  const window = options.window ?? DEFAULT_WINDOW;
  let finding: Promise<Ancestry> | undefined;
  const findAncestry = () => {
    finding ??= Ancestry.find(git, options);
    return finding;
  };
  const [entries, inside] = await Promise.all([listEnough(store, suite, window, findAncestry), git.inRepository()]);
  const stored = groupBy(withoutDropped(entries), ({ commit }) => commit);
  const warnings: string[] = [];
  const ancestry = inside && (stored.size > 0 || options.base !== undefined) ? await findAncestry() : undefined;
  let candidates: Candidates = inside ? [] : namedCommit(stored, options.base);
  if (ancestry) candidates = await nearestCommits(ancestry, stored, options, warnings);

  const loaded: Loaded = { runs: [], damaged: [] };
  for (let at = 0; at < candidates.length && loaded.runs.length === 0; at += window) {
    const more = await loadRuns(
      store,
      candidates.slice(at, at + window).flatMap(([commit]) => stored.get(commit) ?? []),
    );
    loaded.runs = more.runs;
    loaded.damaged.push(...more.damaged);
  }
  // No ancestor has a run. Read a few runs anyway, so that a damaged store is not mistaken for a new one.
  if (candidates.length === 0) reportDamage(store, await loadRuns(store, [...stored.values()].slice(0, 8).flat()));
  warnings.push(...reportDamage(store, loaded));

  if (candidates.length > 0 && loaded.runs.length === 0) {
    throw storeError(
      store.location,
      "lists runs of this commit's ancestors, but gives none of them. Check the store, and try again.",
    );
  }

  const readable = byCommit(loaded);
  const used = candidates.filter(([commit]) => readable.has(commit));
  const [commit, distance] = used[0] ?? [null, null];
  const base = { commit, distance, runs: used.length };
  if (commit === null) {
    const { absent, cutOff } = await whyAbsent(store, suite, entries, ancestry, options.base);
    return { runs: [], base: { ...base, absent }, cutOff, ancestry, warnings };
  }
  checkShards(commit, readable.get(commit) ?? [], options.shard);
  const shards = shardsOf(used.slice(0, EXPECTED_RUNS).map(([one]) => readable.get(one) ?? []));
  const shard = shards.find(
    ({ shard }) => shard?.index === options.shard?.index && shard?.count === options.shard?.count,
  );
  return {
    runs: used.map(([one]) => mergeCommit(readable.get(one) ?? [])).reverse(),
    base,
    shard,
    shards,
    ancestry,
    unrecordedBase: distance && !ancestry?.onBase ? ancestry?.mergeBase : undefined,
    warnings,
  };
}
