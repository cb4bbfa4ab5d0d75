// Which stored runs are the baseline.

import { Ancestry, type AncestryOptions } from "../git/ancestry.js";
import type { Git } from "../git/git.js";
import type { Base } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_WINDOW, describeSuite, type StoredRun, type SuiteOnMachine, shortCommit } from "../model/history.js";
import { describeShards, missingShards, type Shard } from "../model/shard.js";
import { closest } from "../model/suggest.js";
import { listed, plural } from "../model/words.js";
import type { Store } from "../stores/store.js";
import { type Entry, folderOf } from "./keys.js";
import { byCommit, type Loaded, listRuns, loadRuns, mergeCommit, reportDamage, withoutDropped } from "./load.js";

/** Most histories have their window within this many commits, which spares walking a long one. */
const NEAR = 1000;

interface BaselineOptions extends AncestryOptions {
  /** How many commits' runs to take. */
  window?: number;
  /** Only this shard is being checked. */
  shard?: Shard;
}

export interface StoredBaseline {
  /** One for each commit, oldest first. */
  runs: StoredRun[];
  base: Base;
  /** What the checked shard measured at the newest commit, if that commit had the same number of shards. */
  shard?: StoredRun;
  ancestry?: Ancestry;
  /** The branch's merge base, if the newest of the runs is of an older commit. */
  unrecordedBase?: string;
  warnings: string[];
}

/** Commits that have runs, nearest first, with their distance. */
type Candidates = [commit: string, distance: number][];

/** Without a repository there is no ancestry, so the baseline is the one commit that was named. */
function namedCommit(held: Map<string, Entry[]>, base: string | undefined): Candidates {
  if (base === undefined || !/^[0-9a-f]{7,64}$/i.test(base)) {
    throw new PacegateError(
      "this is not a git repository, so the baseline cannot be found from ancestry. " +
        "Run this in a checkout, or pass --base with the hash of a recorded commit.",
    );
  }
  const fits = [...held.keys()].filter((commit) => commit.startsWith(base.toLowerCase()));
  if (fits.length === 1 || held.size === 0) return fits.map((commit) => [commit, 0]);
  throw new PacegateError(
    `--base ${base} fits ${plural(fits.length, "recorded commit")}. \`pacegate history\` lists them.`,
  );
}

async function nearestCommits(
  ancestry: Ancestry,
  held: Map<string, Entry[]>,
  options: BaselineOptions,
  warnings: string[],
) {
  const wanted = Math.min(options.window ?? DEFAULT_WINDOW, held.size);
  const among = (commits: string[]): Candidates =>
    commits.flatMap(
      (commit, distance): Candidates =>
        held.has(commit) && !(ancestry.onBase && distance === 0) ? [[commit, distance]] : [],
    );
  let found = among(await ancestry.commits({ most: NEAR }));
  if (found.length >= wanted) return found;
  do found = among(await ancestry.commits());
  while (found.length < wanted && (await ancestry.deepen()));
  // The base branch may have been merged into another, and fast-forwarded to it.
  if (found.length === 0) found = among(await ancestry.commits({ firstParent: false }));
  if (!(await ancestry.git.isShallow()) || (found.length > 0 && !ancestry.complaint)) return found;
  const cut = `the checkout is shallow${ancestry.complaint ? ` and could not be deepened (${ancestry.complaint})` : ""}`;
  const advice = "Check out the whole history (fetch-depth: 0).";
  if (found.length === 0) throw new PacegateError(`no ancestor within reach has runs: ${cut}. ${advice}`);
  if (found.length < wanted)
    warnings.push(`${cut}, so the baseline has only ${plural(found.length, "run")}. ${advice}`);
  return found;
}

async function whyAbsent(store: Store, line: SuiteOnMachine, entries: Entry[]): Promise<string> {
  const start = `there is no baseline for ${describeSuite(line)} in ${store.location}`;
  if (entries.length > 0) {
    const dropped = entries.length - withoutDropped(entries).length;
    const rest = dropped > 0 ? ` (${dropped} dropped; \`pacegate history\` lists them)` : "";
    return `${start}: it has ${plural(entries.length, "run")}${rest}, but none in use is of an earlier commit of the base branch. Record one, or pass --base HEAD to judge uncommitted work.`;
  }
  const lines = [...groupBy(await listRuns(store), folderOf).values()].map((runs) => ({ ...(runs[0] as Entry), runs }));
  if (lines.length === 0)
    return `${start}, which is empty or does not exist. If --store is right, \`pacegate record\` on the default branch starts one.`;
  const held = lines.map((other) => `${describeSuite(other)} (${plural(other.runs.length, "run")})`).sort();
  const guess = (key: keyof SuiteOnMachine, same: keyof SuiteOnMachine) => {
    const names = lines.filter((other) => other[same] === line[same]).map((other) => other[key]);
    const name = closest(line[key], names) ?? (names.length === 1 ? names[0] : undefined);
    return name && ` Did you mean --${key} ${name}?`;
  };
  return `${start}. It holds ${listed(held, 20)}.${guess("machine", "suite") ?? guess("suite", "machine") ?? " Choose one with --suite and --machine."}`;
}

function checkShards(commit: string, runs: StoredRun[], only: Shard | undefined): void {
  const missing = missingShards(runs).filter(({ index, count }) => only?.count !== count || only.index === index);
  if (missing.length === 0) return;
  throw new PacegateError(
    `${describeShards(missing)} of the baseline, ${shortCommit(commit)}, did not report. Record what is missing, ` +
      `or pass over that commit with \`pacegate history drop ${shortCommit(commit)}\`.`,
  );
}

export async function loadBaseline(
  git: Git,
  store: Store,
  line: SuiteOnMachine,
  options: BaselineOptions,
): Promise<StoredBaseline> {
  const [entries, inside] = await Promise.all([listRuns(store, line), git.inRepository()]);
  const held = groupBy(withoutDropped(entries), ({ commit }) => commit);
  const warnings: string[] = [];
  const ancestry =
    inside && (held.size > 0 || options.base !== undefined) ? await Ancestry.find(git, options) : undefined;
  let candidates: Candidates = inside ? [] : namedCommit(held, options.base);
  if (ancestry) candidates = await nearestCommits(ancestry, held, options, warnings);

  const window = options.window ?? DEFAULT_WINDOW;
  const loaded: Loaded = { runs: [], damaged: [] };
  for (let at = 0; at < candidates.length && loaded.runs.length === 0; at += window) {
    const more = await loadRuns(
      store,
      candidates.slice(at, at + window).flatMap(([commit]) => held.get(commit) ?? []),
    );
    loaded.runs = more.runs;
    loaded.damaged.push(...more.damaged);
  }
  // No run is of an ancestor. A few are read anyway, so that a damaged store is not mistaken for a new one.
  if (candidates.length === 0) reportDamage(store, await loadRuns(store, [...held.values()].slice(0, 8).flat()));
  warnings.push(...reportDamage(store, loaded));

  const sound = byCommit(loaded);
  const used = candidates.filter(([commit]) => sound.has(commit));
  const [commit, distance] = used[0] ?? [null, null];
  const base = { commit, distance, runs: used.length };
  if (commit === null)
    return { runs: [], base: { ...base, absent: await whyAbsent(store, line, entries) }, ancestry, warnings };
  const newest = sound.get(commit) ?? [];
  checkShards(commit, newest, options.shard);
  const own = newest.filter(
    ({ shard }) => shard && shard.index === options.shard?.index && shard.count === options.shard.count,
  );
  const shard = own.length > 0 ? mergeCommit(own) : undefined;
  return {
    runs: used.map(([one]) => mergeCommit(sound.get(one) ?? [])).reverse(),
    base,
    shard,
    ancestry,
    unrecordedBase: distance && !ancestry?.onBase ? ancestry?.mergeBase : undefined,
    warnings,
  };
}
