// A history's changes with their context, and the suites that have stopped reporting.

import type { Git } from "../../git/git.js";
import { rangeOf } from "../../git/log.js";
import { tipsOf } from "../../git/mainline.js";
import type { History, SuiteHistory } from "../../history/overview.js";
import { markWaived, withWaivers } from "../../history/waivers.js";
import { learnedNoise } from "../../judge/calibration/calibrate.js";
import { groupOf } from "../../judge/changes/groups.js";
import { movesOf } from "../../judge/changes/moves.js";
import { originsOf } from "../../judge/changes/origin.js";
import { measuredTracksOf } from "../../judge/changes/steps.js";
import { HABIT_RUNS, hasStopped } from "../../judge/changes/stopped.js";
import { clustersOf } from "../../judge/changes/together.js";
import type { ChangeGroup, HistoryReport, StoppedSuite } from "../../model/analyses/timeline.js";
import { DEFAULT_WINDOW, isSameSuite } from "../../model/history.js";
import { sha256 } from "../../model/text/digest.js";
import type { Waiver } from "../../model/waiver.js";
import { minOf } from "../../stats/quantiles.js";
import type { Project } from "../project.js";

const MAX_COMMITS = 50;

async function commitsOf(git: Git, from: string, to: string): Promise<Pick<ChangeGroup, "commits" | "commitCount">> {
  const { commits, whole } = await rangeOf(git, from, [to]);
  return {
    commits: commits.slice(0, MAX_COMMITS).map(({ commit, subject, author }) => ({ commit, subject, author })),
    ...(whole && { commitCount: commits.length }),
  };
}

/** One suite's timeline with the steps, drift and noise of each series, and the same changes as groups. */
export async function changesIn(
  project: Project,
  { suite, machine, runs }: SuiteHistory,
  waivers: Waiver[],
): Promise<{ timeline: HistoryReport["timelines"][number]; groups: ChangeGroup[] }> {
  const { git } = project;
  const policy = project.policyFor(suite);
  const measured = measuredTracksOf(runs, policy);
  const commits = runs.map(({ commit, date }) => ({ commit, date }));
  const timeline = { suite, machine, commits, tracks: measured.map(({ track }) => track) };
  const moves = movesOf(timeline, measured, policy);
  await markWaived(
    git,
    timeline,
    moves.map(({ change }) => change),
    waivers,
  );

  const hasGit = moves.length > 0 && (await git.inRepository());
  const clusters = clustersOf(moves);
  // Finding the identities searches the history many times over, and most reports show none, so it waits until one is read.
  let origins: string[] | undefined;
  const idOf = (at: number) => {
    origins ??= originsOf(timeline, clusters);
    return sha256(JSON.stringify([suite, machine, origins[at]])).slice(0, 12);
  };
  const groups: ChangeGroup[] = [];
  for (const [at, cluster] of clusters.entries()) {
    project.signal?.throwIfAborted();
    const group = groupOf(timeline, runs, cluster);
    const range = hasGit ? await commitsOf(git, group.from, group.commit) : { commits: [] };
    groups.push({
      get id() {
        return idOf(at);
      },
      ...group,
      ...range,
    });
  }
  const changes = moves.filter(({ lasting }) => lasting).map(({ change }) => change);
  const window = project.setting("window") ?? DEFAULT_WINDOW;
  const noise = learnedNoise(await withWaivers(git, runs, waivers), policy, window);
  return { timeline: { ...timeline, changes, noise }, groups };
}

/** `recorded` is the commits of all the suites, oldest first. It stands in for those that the checkout lacks. */
export async function stoppedSuites(
  project: Project,
  { lines, summaries }: History,
  recorded: string[],
  now: number,
): Promise<StoppedSuite[]> {
  const { git } = project;
  const tips = lines.length > 0 && (await git.inRepository()) ? await tipsOf(git, project.setting("base")) : [];
  const stopped: StoppedSuite[] = [];
  for (const { suite, machine, runs } of lines) {
    const recent = runs.slice(-HABIT_RUNS.most);
    const [first, last] = [recent[0], recent.at(-1)];
    if (!first || !last) continue;
    const since = tips.length > 0 ? await rangeOf(git, last.commit, tips) : undefined;
    const missed = new Set(recorded.slice(recorded.indexOf(last.commit) + 1));
    const commitsSince = Math.max(
      missed.size,
      since?.commits.filter(({ commit }) => commit !== last.commit).length ?? 0,
    );
    if (commitsSince === 0) continue;
    const span = since?.whole ? await rangeOf(git, first.commit, [last.commit]) : undefined;
    const advance = span?.whole ? span.commits.length : recorded.indexOf(last.commit) - recorded.indexOf(first.commit);
    // A commit that is measured again, night after night, is still being reported.
    const latest = summaries.findLast((run) => isSameSuite(run, { suite, machine }) && run.commit === last.commit);
    const date = latest?.date ?? last.date;
    // A missed commit existed when another suite measured it, whatever date git gives it.
    const known = [
      since?.whole ? (since.commits.at(-1)?.time ?? []) : [],
      summaries.filter(({ commit }) => missed.has(commit)).map((run) => Date.parse(run.date)),
    ].flat();
    const silence = {
      times: [...recent.slice(0, -1), { date }].map((run) => Date.parse(run.date)).sort((a, b) => a - b),
      stride: advance / Math.max(1, recent.length - 1),
      commitsSince,
      atLeast: since?.whole === false && missed.size === 0,
      due: known.length > 0 ? minOf(known) : undefined,
    };
    if (hasStopped(silence, now))
      stopped.push({
        suite,
        machine,
        commit: last.commit,
        date,
        commitsSince,
        ...(!since?.whole && { atLeast: true }),
      });
  }
  return stopped;
}
