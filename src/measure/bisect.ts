// Finds the commit that made a benchmark slower, with paired runs against a good commit.

import type { Git } from "../git/git.js";
import type { Row } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import type { Case } from "../model/suite.js";
import { formatChange } from "../model/words.js";
import { type BisectOptions, type Probe, Search, TRIES } from "./probes.js";
import type { RunContext } from "./runner.js";

export interface Bisection {
  /** The first slow commit that could be measured. */
  commit: string;
  subject: string;
  /** It, and any broken ones just before it. */
  candidates: string[];
  /** The last fast commit, which `evidence` holds it against. */
  parent: string;
  evidence: Row;
  /** The bad end against the good. */
  ends: Row;
  probes: Probe[];
}

/** From the good commit to the bad, along first parents where those lead there. */
async function pathBetween(git: Git, good: string, bad: string): Promise<string[]> {
  if (good === bad || (await git.ask(["merge-base", good, bad])) !== good) {
    throw new PacegateError(
      `${shortCommit(good)} is not an ancestor of ${shortCommit(bad)}. Name the older, faster commit first.`,
    );
  }
  const lines = (await git.output(["rev-list", "--parents", "--ancestry-path", `${good}..${bad}`])).split("\n");
  const parents = new Map(lines.map((line) => [line.split(" ")[0], line.split(" ").slice(1)]));
  const path = [bad];
  while (path[0] !== good) path.unshift(parents.get(path[0])?.find((one) => one === good || parents.has(one)) ?? good);
  return path;
}

export async function bisect(
  git: Git,
  cases: Case[],
  context: RunContext,
  good: string,
  bad: string,
  options: BisectOptions,
): Promise<Bisection> {
  const path = await pathBetween(git, good, bad);
  const search = new Search(context, options);
  const broken = new Set<string>();
  try {
    const target = await search.confirmEnds(cases, good, bad);
    for (let attempt = 1; ; attempt++) {
      let [fast, slow] = [good, bad];
      const between = () => path.slice(path.indexOf(fast) + 1, path.indexOf(slow));
      const untried = () => between().filter((commit) => !broken.has(commit));
      for (let left = untried(); left.length > 0; left = untried()) {
        const probe = await search.probe(target, good, left[left.length >> 1] as string);
        if (probe.state === "broken") broken.add(probe.commit);
        else if (probe.state === "slow") slow = probe.commit;
        else fast = probe.commit;
        search.probes.push(probe);
        options.onProbe?.(probe, untried().length);
        await search.closeAllBut(good, fast, slow);
      }
      // One unlucky probe misleads a whole search, so its answer is measured afresh.
      const evidence = await search.evidence(target, fast, slow);
      if (evidence?.verdict === "regressed") {
        const subject = await git.output(["log", "-1", "--format=%s", slow]);
        const candidates = [...between(), slow];
        return { commit: slow, subject, candidates, parent: fast, evidence, ends: target.row, probes: search.probes };
      }
      if (attempt < TRIES) continue;
      throw new PacegateError(
        `${target.row.benchmark} is ${formatChange(target.row.change ?? 0)} between the ends, but no one commit is measurably slower ` +
          `than its parent. Half of the slowdown is reached near ${shortCommit(slow)}: it may be creep. Or raise --budget.`,
      );
    }
  } finally {
    await search.close();
  }
}
