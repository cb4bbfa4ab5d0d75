// Finds the waivers that commit messages state: those of the change being judged, and those of main's history.

import { relative } from "node:path";
import { CONFIG_NAMES } from "../../config/load.js";
import { slashed } from "../../disk/paths.js";
import { Ancestry } from "../../git/ancestry.js";
import { commitsBetween, messagesIn } from "../../git/log.js";
import { addWaiver, listWaivers } from "../../history/waivers.js";
import { type Notice, noticesOf } from "../../model/comparison.js";
import type { StoredRun } from "../../model/history.js";
import { TRAILER_KEY, trailersIn } from "../../model/trailer.js";
import type { CommitMessage, Trailer, Waiver } from "../../model/waiver.js";
import type { Project } from "../project.js";

export interface Trailers {
  /** False where the config turns trailers off. */
  enabled: boolean;
  /** Those of the change being judged. */
  own: Trailer[];
  /** Those that main gained between the baseline's commit and the merge base. */
  main: Trailer[];
  notices: Notice[];
}

const isOn = ({ config }: Project) => config.trailers !== false;

/** Whether the config turned trailers off at a commit. The usual names count too, as a branch may move or delete it. */
async function wasOffAt(project: Project, commit: string): Promise<boolean> {
  const { git, config, cwd } = project;
  const own = config.file === undefined ? [] : [`./${slashed(relative(cwd, project.path(config.file)))}`];
  const { parseYaml } = await import("../../config/yaml.js");
  for (const path of [...own, ...CONFIG_NAMES.map((name) => `./${name}`), ...CONFIG_NAMES]) {
    const source = await git.ask(["cat-file", "blob", `${commit}:${path}`]);
    if (source) return (parseYaml(source, []).value as { trailers?: unknown } | undefined)?.trailers === false;
  }
  return false;
}

/** The trailers in `messages`, unless the config turns them off, now or at the commit that the change starts from. */
async function readTrailers(project: Project, messages: CommitMessage[], start: string): Promise<Trailers> {
  const warnings: string[] = [];
  const own = messages.flatMap((message) => trailersIn(message, warnings));
  const written = own.length + warnings.length > 0;
  if (isOn(project) && !(written && (await wasOffAt(project, start))))
    return { enabled: true, own, main: [], notices: noticesOf("waiver", warnings) };
  const off = `a ${TRAILER_KEY} trailer waives nothing here, as the config of this branch or its base has \`trailers: false\`.`;
  return { enabled: false, own: [], main: [], notices: noticesOf("waiver", written ? [off] : []) };
}

/** The messages of `from..to`. A range that cannot be had whole gives none, since it might hold older trailers of main. */
async function logOf({ git }: Project, from: string, to: string) {
  let fetcher: Ancestry | undefined;
  const deepen = async () => {
    const isFirst = fetcher === undefined;
    fetcher ??= await Ancestry.find(git, { from }).catch(() => undefined);
    // A commit that was made here is not on the remote, and so cannot be asked for.
    return Boolean(
      (await fetcher?.deepen(false, await git.resolveCommits([to]))) || (isFirst && (await fetcher?.deepen())),
    );
  };
  const commits = from === to ? [] : await commitsBetween(git, from, to, deepen);
  const messages = commits?.length === 0 ? [] : await messagesIn(git, [to, `^${from}`]);
  if (commits) return { commits, messages, notices: [] };
  const shallow = `the checkout is too shallow to tell which ${TRAILER_KEY} trailers are new, so none of them applies. Check out the whole history (fetch-depth: 0).`;
  return { commits: [], messages: [], notices: noticesOf("waiver", messages.length > 0 ? [shallow] : []) };
}

/** The trailers that were stored for these commits, or for any, because a squash merge may have lost them. */
async function keptFor(project: Project, commits?: string[]): Promise<Trailer[]> {
  if (commits?.length === 0 || !isOn(project)) return [];
  const stored = await listWaivers(await project.store());
  return stored.flatMap(({ size, ...one }) =>
    size !== undefined && (commits?.includes(one.commit) ?? true) ? { ...one, size } : [],
  );
}

const sameWaiver = (a: Omit<Trailer, "commit">, b: Omit<Trailer, "commit">) =>
  a.benchmark === b.benchmark && a.size === b.size && a.reason === b.reason;

/**
 * Drops a branch's trailers that are spent: their commit was reverted, or `base` has gained a copy of it, as when the
 * branch that this one is stacked on was squashed. The slowdown that they accepted is then no part of this change.
 */
async function withoutSpent({ git }: Project, found: Trailers, base: string, head: string, stored: Trailer[] = []) {
  const reverts = found.own.length > 0 ? await messagesIn(git, [head, `^${base}`], "This reverts commit") : [];
  const isReverted = (commit: string): boolean =>
    reverts.some((one) => one.message.includes(`reverts commit ${commit}`) && !isReverted(one.commit));
  const own: Trailer[] = [];
  for (const trailer of found.own) {
    const gained = (await messagesIn(git, [base, `^${trailer.commit}`])).flatMap((message) => trailersIn(message));
    for (const one of stored.filter((other) => sameWaiver(other, trailer)))
      if (!(await git.run(["merge-base", "--is-ancestor", one.commit, trailer.commit])).ok) gained.push(one);
    if (!isReverted(trailer.commit) && !gained.some((other) => sameWaiver(other, trailer))) own.push(trailer);
  }
  return { ...found, own };
}

/** The trailers that apply to results which are judged against the history up to `baseline`, or raced. */
export async function trailersAt(
  project: Project,
  { mergeBase, onBase }: Ancestry,
  baseline: string | null,
  { commit = "HEAD", messages, running }: { commit?: string; messages?: CommitMessage[]; running?: boolean },
): Promise<Trailers> {
  const main = await logOf(project, baseline ?? mergeBase, mergeBase);
  const kept = await keptFor(project, main.commits);
  // On the default branch the change is all that came after the baseline, unless it is uncommitted work.
  if (onBase && !(running && (await project.git.hasUncommittedWork()))) {
    const found = await readTrailers(project, [...main.messages, ...(messages ?? [])], baseline ?? mergeBase);
    return { ...found, own: [...kept, ...found.own], notices: [...main.notices, ...found.notices] };
  }
  const branch = messages ? { messages, notices: [] } : await logOf(project, mergeBase, commit);
  const written = await readTrailers(project, branch.messages, mergeBase);
  const stored = baseline && written.own.length > 0 ? await keptFor(project) : [];
  const found = await withoutSpent(project, written, mergeBase, commit, stored);
  return {
    ...found,
    main: found.enabled ? [...kept, ...main.messages.flatMap((message) => trailersIn(message))] : [],
    notices: [...branch.notices, ...found.notices],
  };
}

/** The trailers of the commits that HEAD has and `commit` lacks. */
export async function trailersSince(project: Project, commit: string): Promise<Trailers> {
  const { messages, notices } = await logOf(project, commit, "HEAD");
  const found = await withoutSpent(project, await readTrailers(project, messages, commit), commit, "HEAD");
  return { ...found, notices: [...notices, ...found.notices] };
}

function asWaivers(messages: CommitMessage[]): Waiver[] {
  return messages.flatMap((message) =>
    trailersIn(message).map((trailer) => ({ ...trailer, date: new Date(message.date ?? Date.now()).toISOString() })),
  );
}

/** The stored waivers, and the trailers of the commits that these histories span. Oldest first. */
export async function historyWaivers(
  project: Project,
  histories: StoredRun[][],
  warnings: string[],
): Promise<Waiver[]> {
  const waivers: Waiver[] = await listWaivers(await project.store(), warnings);
  const messages = new Map<string, CommitMessage>();
  for (const [first, ...later] of isOn(project) && (await project.git.inRepository()) ? histories : []) {
    const revisions = [...later.map(({ commit }) => commit), `^${first?.commit}`];
    for (const message of later.length > 0 ? await messagesIn(project.git, revisions) : [])
      messages.set(message.commit, message);
  }
  return [...waivers, ...asWaivers([...messages.values()])].sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

/** Stores the trailers in `messages` as waivers of `commit`, whose own message may have lost them. Returns how many. */
export async function keepWaivers(project: Project, commit: string, messages: CommitMessage[]): Promise<number> {
  const waivers = isOn(project) ? asWaivers(messages) : [];
  if (waivers.length === 0 || (await wasOffAt(project, `${commit}^`))) return 0;
  const store = await project.store({ writing: true });
  for (const waiver of waivers) await addWaiver(store, { ...waiver, commit });
  return waivers.length;
}
