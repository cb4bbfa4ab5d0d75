// Stores each waiver as one immutable object, and matches waivers to the changes that they cover.

import type { Git } from "../git/git.js";
import { firstContaining } from "../git/log.js";
import { MARGIN } from "../judge/changes/steps.js";
import { exceeds } from "../judge/methods/finding.js";
import type { Change, Timeline } from "../model/analyses/timeline.js";
import { worseBy } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { StoredRun } from "../model/history.js";
import { sha256 } from "../model/text/digest.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { namesRow, namesSuite, type Waiver } from "../model/waiver.js";
import { MIN_DRIFT } from "../stats/drift.js";
import type { Store } from "../stores/store.js";

const VERSION = 1;
const WAIVERS = "waivers/";
const KEY = /^waivers\/([0-9a-f]{40}|[0-9a-f]{64})-[0-9a-f]{16}\.json$/;

interface StoredWaiver extends Waiver {
  key: string;
}

export const isWaiverKey = (key: string) => KEY.test(key);

/** The key does not depend on the date, so a job that runs twice stores only one waiver. */
export async function addWaiver(store: Store, given: Waiver): Promise<void> {
  const { commit, date, suite, benchmark, metric, literal, size, ...words } = given;
  const reason = withoutSecrets(words.reason.trim());
  if (reason === "") throw new PacegateError("a waiver needs a reason. Explain why the change is accepted.");
  const waiver = {
    version: VERSION,
    commit,
    reason,
    by: words.by && withoutSecrets(words.by),
    suite,
    benchmark,
    metric,
    literal,
    size,
  };
  const key = `${WAIVERS}${commit}-${sha256(JSON.stringify(waiver)).slice(0, 16)}.json`;
  if (!KEY.test(key))
    throw new PacegateError(
      `"${commit}" is not a whole commit hash, which a waiver needs. Pass what \`git rev-parse\` prints for it.`,
    );
  await store.put(new Map([[key, Buffer.from(`${JSON.stringify({ ...waiver, date })}\n`)]]));
}

function decode(key: string, bytes: Uint8Array): StoredWaiver | undefined {
  try {
    const { version, commit, reason, by, date, suite, benchmark, metric, literal, size } = JSON.parse(
      Buffer.from(bytes).toString(),
    );
    const texts = [commit, reason, date, by ?? "", suite ?? "", benchmark ?? "", metric ?? ""];
    if (version !== VERSION || texts.some((text) => typeof text !== "string")) return undefined;
    if (commit !== KEY.exec(key)?.[1] || (size !== undefined && !(typeof size === "number" && size >= 0)))
      return undefined;
    return {
      key,
      commit,
      reason,
      by: by ?? undefined,
      date,
      suite: suite ?? undefined,
      benchmark: benchmark ?? undefined,
      metric: metric ?? undefined,
      literal: literal ? true : undefined,
      size,
    };
  } catch {
    return undefined;
  }
}

/** Lists waivers oldest first. An unreadable waiver is skipped, and reported in `warnings`. */
export async function listWaivers(store: Store, warnings: string[] = []): Promise<StoredWaiver[]> {
  const keys = (await store.list(WAIVERS)).filter(isWaiverKey);
  const waivers: StoredWaiver[] = [];
  for (const [key, bytes] of keys.length > 0 ? await store.get(keys) : []) {
    const waiver = decode(key, bytes);
    if (waiver) waivers.push(waiver);
    else warnings.push(`${key} in ${store.location} is damaged or of a newer version, so it waives nothing.`);
  }
  return waivers.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

/** Marks the first of one history's runs that holds each waived commit, so that the judge takes its step as real. */
export async function withWaivers(git: Git, runs: StoredRun[], waivers: Waiver[]): Promise<StoredRun[]> {
  const [marked, commits] = [[...runs], runs.map(({ commit }) => commit)];
  const ofSuite = waivers.filter((waiver) => runs[0] && namesSuite(waiver, runs[0].suite));
  for (const [commit, own] of groupBy(ofSuite, ({ commit }) => commit)) {
    const at = await firstContaining(git, commits, commit);
    const run = marked[at];
    if (run && at > 0) marked[at] = { ...run, waived: [...(run.waived ?? []), ...own] };
  }
  return marked;
}

function isWithin({ before, now, verdict }: Change, { size }: Waiver): boolean {
  if (size === undefined) return true;
  return verdict !== "improved" && !exceeds(worseBy(before, now, now > before ? "lower" : "higher"), size);
}

/** Whether a waiver's commit lies where a change happened. `from`, `to` and `waived` are indexes into the timeline's commits. */
function covers(change: Change, from: number, to: number, waived: number): boolean {
  const margin = change.exact ? 0 : MARGIN;
  if (waived <= Math.max(0, from - margin) || waived > to + margin) return false;
  if (change.kind === "step") return true;
  // Drift that continues after its waiver is reported again.
  return (Math.abs(change.change ?? 1) * (to - waived)) / (to - from) < MIN_DRIFT;
}

/** Sets `waived` on each of a timeline's changes that a waiver covers. */
export async function markWaived(git: Git, timeline: Timeline, changes: Change[], waivers: Waiver[]): Promise<void> {
  const commits = timeline.commits.map(({ commit }) => commit);
  const places = new Map(commits.map((commit, at) => [commit, at]));
  for (const waiver of waivers) {
    const named = changes.filter(
      (change) => namesSuite(waiver, change.suite) && namesRow(waiver, change) && isWithin(change, waiver),
    );
    const waived = named.length > 0 ? await firstContaining(git, commits, waiver.commit) : -1;
    for (const change of named) {
      if (covers(change, places.get(change.from) ?? 0, places.get(change.commit) ?? 0, waived)) change.waived = waiver;
    }
  }
}
