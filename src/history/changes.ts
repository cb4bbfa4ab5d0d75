// The steps and drifts of a timeline, with the waivers that cover them.

import { askGit } from "../git/git.js";
import { inRepository } from "../git/repository.js";
import { changesOf } from "../judge/steps.js";
import { matches } from "../model/names.js";
import type { Policy } from "../model/policy.js";
import type { Change, Timeline, Waiver } from "../model/timeline.js";
import { MIN_DRIFT } from "../stats/drift.js";

/** Noise may place a step this many runs from its cause. */
const MARGIN = 2;

/** The index of the first of the commits that holds this one's work, or -1. */
async function firstHolding(commits: string[], commit: string): Promise<number> {
  if (commits.includes(commit) || !(await inRepository())) return commits.indexOf(commit);
  const found = await askGit(["rev-list", "--ancestry-path", "--ignore-missing", "--stdin"], {
    input: `${commits.join("\n")}\n^${commit}\n`,
    env: { GIT_NO_LAZY_FETCH: "1" },
  });
  const descendants = new Set(found?.split("\n"));
  return commits.findIndex((candidate) => descendants.has(candidate));
}

function covers(change: Change, from: number, to: number, waived: number): boolean {
  const margin = change.exact ? 0 : MARGIN;
  if (waived <= Math.max(0, from - margin) || waived > to + margin) return false;
  if (change.kind === "step") return true;
  // Creep that goes on after its waiver is news again.
  return (Math.abs(change.change ?? 1) * (to - waived)) / (to - from) < MIN_DRIFT;
}

export async function changesWithWaivers(timeline: Timeline, waivers: Waiver[], policy?: Policy): Promise<Change[]> {
  const changes = changesOf(timeline, policy);
  const commits = timeline.commits.map(({ commit }) => commit);
  const places = new Map(commits.map((commit, at) => [commit, at]));
  for (const waiver of waivers) {
    const { suite = "*", benchmark = "*" } = waiver;
    const named = changes.filter((change) => matches(suite, change.suite) && matches(benchmark, change.benchmark));
    const waived = named.length > 0 ? await firstHolding(commits, waiver.commit) : -1;
    for (const change of named) {
      if (covers(change, places.get(change.from) ?? 0, places.get(change.commit) ?? 0, waived)) change.waived = waiver;
    }
  }
  return changes;
}
