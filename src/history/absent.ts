// Why a suite has no baseline: it is new, or a misspelt name or a rewritten branch has cut it off from its runs.

import type { Ancestry } from "../git/ancestry.js";
import { Rewrite } from "../git/rewrite.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_WINDOW, describeSuite, type SuiteOnMachine } from "../model/history.js";
import { closest } from "../model/text/suggest.js";
import { listed, plural, quoted } from "../model/text/words.js";
import type { Store } from "../stores/store.js";
import { type Entry, folderOf } from "./keys.js";
import { byTime, listRuns, withoutDropped } from "./load.js";

const KEYS = ["suite", "machine"] as const;

const loosely = (name: string) =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_.,:/\\\p{Dash}]/gu, "");

/** Names a stored suite or machine, if the wanted one differs from it only in case or separators. */
function respelt(wanted: SuiteOnMachine, stored: SuiteOnMachine[]): string | undefined {
  type Key = (typeof KEYS)[number];
  const same = (other: SuiteOnMachine, key: Key) => other[key] === wanted[key].normalize();
  const alike = (other: SuiteOnMachine, key: Key) => loosely(other[key]) === loosely(wanted[key]);
  const twin = stored.find((other) => KEYS.every((key) => alike(other, key)) && !KEYS.every((key) => same(other, key)));
  const names = KEYS.flatMap((key) => {
    const other = twin ?? stored.find((one) => same(one, key)) ?? stored.find((one) => alike(one, key));
    return other && !same(other, key) ? `the ${key} ${quoted(other[key])}` : [];
  });
  return names.join(" and ") || undefined;
}

/** Runs of other branches are no sign of a rewrite, nor is a branch that left its base before the first run. */
async function wasRewritten({ git, mergeBase }: Ancestry, entries: Entry[], base?: string): Promise<boolean> {
  const commits = [...new Set(entries.sort(byTime).map(({ commit }) => commit))];
  const rewrite = await Rewrite.of(git, commits, [base, mergeBase]);
  const start = entries.find(({ commit }) => !rewrite.strays.has(commit))?.time ?? Number.POSITIVE_INFINITY;
  const earlier = entries.filter(({ time }) => time < start).map(({ commit }) => commit);
  if (earlier.some((commit) => rewrite.lost.has(commit))) return true;
  return (await rewrite.successors([...new Set(earlier)].slice(-DEFAULT_WINDOW))).size > 0;
}

/** `entries` are the suite's own runs. `cutOff` says that runs exist which should have been its baseline. */
export async function whyAbsent(
  store: Store,
  wanted: SuiteOnMachine,
  entries: Entry[],
  ancestry?: Ancestry,
  base?: string,
): Promise<{ absent: string; cutOff?: boolean }> {
  const start = `there is no baseline for ${describeSuite(wanted)} in ${store.location}`;
  const [all, kept] = [await listRuns(store), withoutDropped(entries)];
  const histories = [...groupBy(all, folderOf).values()].map((runs) => ({ ...(runs[0] as Entry), runs }));
  const inUse = histories.filter(({ runs }) => withoutDropped(runs).length > 0);
  const names = respelt(wanted, inUse);
  if (names) {
    const absent = `${start}, which holds a name that differs only in case or separators. Did you mean ${names}? If this one is new, record it on the default branch.`;
    return { absent, cutOff: true };
  }
  if (ancestry && kept.length > 0 && (await wasRewritten(ancestry, [...kept], base))) {
    const absent = `${start}: it has ${plural(kept.length, "run")}, but none of an earlier commit, as if the base branch had been rewritten. \`pacegate history carry\` moves the runs to the new commits, and recording the base branch starts a new history. A branch from before the rewrite also needs a rebase.`;
    return { absent, cutOff: true };
  }
  if (entries.length > 0) {
    const dropped = entries.length - kept.length;
    const rest = dropped > 0 ? ` (${dropped} dropped; \`pacegate history\` lists them)` : "";
    return {
      absent: `${start}: it has ${plural(entries.length, "run")}${rest}, but none in use is of an earlier commit of the base branch. Record one. To judge uncommitted work, set the base to HEAD, as \`--base HEAD\` does.`,
    };
  }
  if (histories.length === 0) {
    return {
      absent: `${start}, which is empty or does not exist. If that is the right store, recording the default branch starts one, as CI or \`pacegate record\` does.`,
    };
  }
  const available = histories.map((other) => `${describeSuite(other)} (${plural(other.runs.length, "run")})`).sort();
  const guess = (key: keyof SuiteOnMachine, same: keyof SuiteOnMachine) => {
    const names = histories.filter((other) => other[same] === wanted[same]).map((other) => other[key]);
    const name = closest(wanted[key], names) ?? (names.length === 1 ? names[0] : undefined);
    return name && ` Did you mean the ${key} ${quoted(name)}?`;
  };
  const advice = guess("machine", "suite") ?? guess("suite", "machine") ?? " Choose one by its suite and machine.";
  return { absent: `${start}. It holds ${listed(available, 20)}.${advice}` };
}
