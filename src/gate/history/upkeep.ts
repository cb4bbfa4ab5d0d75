// Changing the stored history: dropping, pruning, copying and carrying over runs, renaming suites, and waiving changes.

import { Rewrite } from "../../git/rewrite.js";
import { copyHistory } from "../../history/copy.js";
import { byTime, listRuns, loadRuns, withoutDropped } from "../../history/load.js";
import { listChosen, summaryOf } from "../../history/overview.js";
import { commitOf } from "../../history/record.js";
import { deleteRuns, renameRuns } from "../../history/suites.js";
import { carryRuns, dropRuns, removeRuns, restoreRuns, runsNamed, runsOlderThan } from "../../history/upkeep.js";
import { addWaiver, listWaivers } from "../../history/waivers.js";
import type { RunSummary } from "../../model/analyses/timeline.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_WINDOW, shortCommit } from "../../model/history.js";
import { matches } from "../../model/names.js";
import { schemeOf } from "../../model/store-address.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import { plural, quoted } from "../../model/text/words.js";
import type { Waiver } from "../../model/waiver.js";
import { storeError } from "../../stores/store.js";
import { type Project, pick } from "../project.js";

/** Drops a run, or all of a commit's, from every baseline, or restores them. Returns those whose state changed. */
export async function setDropped(
  project: Project,
  name: string,
  dropped: boolean,
  reason?: string,
): Promise<RunSummary[]> {
  const [store, { git }] = [await project.store(), project];
  const isRef = !/^[0-9a-f]+$/i.test(name) && (await git.inRepository());
  const named = await runsNamed(store, project.chosen, (isRef && (await git.resolveCommit(name))) || name);
  const entries = named.filter((entry) => entry.dropped !== dropped);
  if (dropped) await dropRuns(store, entries, reason && withoutSecrets(reason));
  else await restoreRuns(store, entries);
  return entries.map((entry) => summaryOf({ ...entry, dropped }));
}

export async function prune(project: Project, options: { olderThan: number; keep: number; dryRun?: boolean }) {
  const store = await project.store();
  const entries = await runsOlderThan(project.git, store, project.chosen, {
    ...options,
    base: project.setting("base"),
  });
  if (!options.dryRun && entries.length > 0) await removeRuns(store, entries);
  return { runs: entries.map(summaryOf), location: store.location };
}

/** The config's suite and machine say where results go. They must not silently narrow what is copied or deleted. */
const namedByFlags = ({ settings }: Project) => pick(settings, ["suite", "machine"]);

export async function copyTo(project: Project, address: string) {
  const [from, to] = [await project.store(), await project.openStore(address, { writing: true })];
  try {
    const { warnings, ...counts } = await copyHistory(from, to, namedByFlags(project));
    project.warn(warnings);
    return { ...counts, from: from.location, to: to.location };
  } finally {
    await to.close?.();
  }
}

async function changeableStore(project: Project) {
  if (project.settings.suite !== undefined)
    throw new PacegateError("the suite is an argument here. Leave out --suite.");
  const store = await project.store();
  if (schemeOf(store.location) !== "artifacts") return store;
  throw storeError(
    store.location,
    "cannot rename or delete a suite, since artifacts never change. Move the history to another store with " +
      "`pacegate history copy`, and do it there.",
  );
}

export async function renameSuite(project: Project, suite: string, name: string) {
  const store = await changeableStore(project);
  const { renamed, warnings } = await renameRuns(store, { ...namedByFlags(project), suite }, name);
  project.warn(warnings);
  return { renamed, location: store.location };
}

export async function deleteSuite(project: Project, suite: string, { dryRun }: { dryRun?: boolean }) {
  const store = await changeableStore(project);
  const entries = await deleteRuns(store, { ...namedByFlags(project), suite }, dryRun);
  return { runs: entries.sort(byTime).map(summaryOf), location: store.location };
}

/** Moves runs and waivers to the commits that replaced theirs in a rewrite: all that can be matched, or one `pair`. */
export async function carry(project: Project, pair?: [from: string, to: string]) {
  const [store, { git, chosen }] = [await project.store({ writing: true }), project];
  if (!(await git.inRepository())) throw new PacegateError("this is not a git repository. Run this in a clone.");
  const entries = withoutDropped(await listChosen(store, chosen)).sort(byTime);
  const waivers = await listWaivers(store);
  const commits = [...new Set([...waivers, ...entries].map(({ commit }) => commit))];
  const rewrite = await Rewrite.of(git, commits, [project.setting("base")]);
  const named = async ([from, to]: [string, string]) => {
    const successor = await commitOf(git, to);
    return new Map((await runsNamed(store, chosen, from)).map(({ commit }) => [commit, successor]));
  };
  const successors = await (pair ? named(pair) : rewrite.successors([...rewrite.strays]));
  const left = entries.filter(({ commit }) => rewrite.lost.has(commit) && !successors.has(commit));
  const newest = left.at(-1);
  const unmatched =
    newest &&
    `no commit of the base branch matches ${plural(left.length, "run")}, the newest of ${shortCommit(newest.commit)}. ` +
      "Run this in a whole clone that still has the old commits, or name a pair: `pacegate history carry OLD NEW`.";
  if (unmatched && successors.size === 0) throw new PacegateError(unmatched);

  const { carried, warnings } = await carryRuns(store, entries, successors);
  for (const waiver of waivers) {
    const commit = successors.get(waiver.commit);
    if (commit) await addWaiver(store, { ...waiver, commit });
  }
  // A commit that some branch still holds may be the baseline of that branch, so it keeps its runs.
  const moved = carried.filter(({ commit }) => rewrite.lost.has(commit));
  if (moved.length > 0) await dropRuns(store, moved, "carried over to the commit that replaced this one");
  project.warn([...warnings, ...(unmatched && !pair ? [unmatched] : [])]);
  return { carried: carried.length, location: store.location };
}

/** The commit that a name stands for in the checkout, or else in the store. */
async function waivableCommit(project: Project, name: string): Promise<string> {
  if (project.settings.machine !== undefined)
    throw new PacegateError("a waiver covers every machine. Leave out --machine.");
  const [store, { git }] = [await project.store(), project];
  const resolved = (await git.inRepository()) ? await git.resolveCommit(name) : undefined;
  if (resolved) return resolved;
  const known = [...(await listWaivers(store)), ...(await listRuns(store))].map(({ commit }) => commit);
  const [commit, rival] = new Set(known.filter((hash) => name.length >= 4 && hash.startsWith(name.toLowerCase())));
  if (commit && !rival) return commit;
  throw new PacegateError(
    `${quoted(name)} does not name one commit, here or in the store. Fetch it, or give more of its hash.`,
  );
}

export async function waive(project: Project, waiver: Omit<Waiver, "date">): Promise<void> {
  const [store, { suite, benchmark: pattern }] = [await project.store(), waiver];
  // Otherwise a mistyped pattern would show only when the nightly job fails again.
  if (pattern !== undefined) {
    const { runs } = await loadRuns(store, (await listRuns(store, { suite })).sort(byTime).slice(-DEFAULT_WINDOW));
    if (!runs.some(({ run }) => run.measurements.some(({ benchmark }) => matches(pattern, benchmark)))) {
      project.warn([
        `${quoted(pattern)} matches no benchmark of the newest runs. A pattern must match the whole name.`,
      ]);
    }
  }
  await addWaiver(store, { ...waiver, date: new Date().toISOString() });
}

/** Waives the commit that `name` refers to, and returns its hash. The waiver's author is GITHUB_ACTOR, or git's user. */
export async function waiveNamed(
  project: Project,
  name: string,
  { reason, benchmark }: Pick<Waiver, "reason" | "benchmark">,
): Promise<string> {
  const { env, git, chosen } = project;
  const commit = await waivableCommit(project, name);
  const by = env.GITHUB_ACTOR || ((await git.inRepository()) ? await git.ask(["config", "user.name"]) : undefined);
  await waive(project, { commit, by, reason, suite: chosen.suite, benchmark });
  return commit;
}

/** Returns the commit's hash, and how many of its waivers were removed. */
export async function unwaive(project: Project, name: string, benchmark?: string) {
  const wanted = { commit: await waivableCommit(project, name), suite: project.chosen.suite, benchmark };
  const store = await project.store();
  const fits = (waiver: Waiver) =>
    (["commit", "suite", "benchmark"] as const).every((key) => [undefined, waiver[key]].includes(wanted[key]));
  const keys = (await listWaivers(store)).filter(fits).map(({ key }) => key);
  if (keys.length === 0)
    throw new PacegateError(
      `${shortCommit(wanted.commit)} has no such waiver. \`pacegate history --json\` lists them.`,
    );
  await store.remove(keys);
  return { commit: wanted.commit, count: keys.length };
}
