// Which commit and pull request a verdict is for, and where its results are.

import { PacegateError } from "../model/error.js";
import { type Event, githubOf } from "./event.js";
import { gateOf, ifAllowed, type Session } from "./session.js";
import type { Override } from "./types.js";

export interface Target {
  head: string;
  pull?: number;
  labels: string[];
  /** The workflow run that holds the results. */
  run: number;
  /** A job that measured failed or was cancelled. */
  jobsFailed: boolean;
  /** The job `again`, which makes the second runs, is one of them. */
  againFailed?: boolean;
  /** Set where the checkout is the default branch, and the pull request is known only through the API. */
  baseBranch?: string;
}

export async function queuedLabels({ github, pull }: Event): Promise<string[]> {
  return github && pull ? (await github.pull(pull)).labels : [];
}

/** A skip or a waiver follows its commit through the merge queue, and onto the default branch. */
export async function inheritedOverride(session: Session): Promise<Override | undefined> {
  const { kind, github, pull, commit } = session.event;
  if (!github || (kind !== "queue" && kind !== "main")) return undefined;
  return ifAllowed(session, "read pull requests and checks", async () => {
    const pulls =
      kind === "queue"
        ? pull
          ? [await github.pull(pull)]
          : []
        : (await github.pullsOf(commit)).filter(({ merged }) => merged);
    for (const { head } of pulls) {
      const override = (await gateOf(session, head.commit)?.read())?.override;
      if (override?.kind === "waive" || (override?.kind === "skip" && kind === "queue")) return override;
    }
    return undefined;
  });
}

/** Nothing that the run uploaded is asked which pull request it is. Undefined if there is nothing to do. */
async function forkTarget({ event }: Session): Promise<Target | undefined> {
  const { workflow_run: run, repository, action } = event.payload;
  if (!run)
    throw new PacegateError("the event holds no workflow run. Check that GITHUB_EVENT_PATH names this run's event.");
  const from = run.head_repository;
  // Any other run had a token that could report by itself.
  const readOnly = from && (from.id !== repository?.id || run.actor?.login === "dependabot[bot]");
  if (run.event !== "pull_request" || !readOnly || action !== "completed" || !run.head_branch) return undefined;
  if (["skipped", "action_required"].includes(run.conclusion ?? "")) return undefined;
  const pulls = await githubOf(event).pullsFrom(from.owner.login, run.head_branch);
  const own = pulls.filter(({ head }) => head.commit === run.head_sha && head.repositoryId === from.id);
  const pull = own.find(({ base }) => base.branch === repository?.default_branch) ?? own[0];
  const jobsFailed = run.conclusion !== "success";
  return (
    pull && {
      head: run.head_sha,
      pull: pull.number,
      labels: pull.labels,
      run: run.id,
      jobsFailed,
      baseBranch: pull.base.branch,
    }
  );
}

export async function targetOf(session: Session): Promise<Target | undefined> {
  const { event, flags } = session;
  if (event.kind === "fork") return forkTarget(session);
  const { jobs = {} } = flags;
  const failed = (job?: { result?: string }) => job?.result === "failure" || job?.result === "cancelled";
  const common = { run: event.run.id, jobsFailed: Object.values(jobs).some(failed), againFailed: failed(jobs.again) };
  if (event.kind === "queue") return { ...common, head: event.head, labels: await queuedLabels(event) };
  if (event.kind !== "comment") return { ...common, head: event.head, pull: event.pull, labels: event.labels };
  const { pull: number, head } = flags.plan ?? {};
  if (number === undefined || head === undefined) return undefined;
  const pull = await githubOf(event).pull(number);
  return { ...common, head, pull: number, labels: pull.labels, baseBranch: pull.base.branch };
}

/** Where the branch left its base. `measured` is the results' own word, and counts only as a test merge of this head. */
export async function branchPoint(
  event: Event,
  { head, baseBranch }: Target,
  measured?: string,
): Promise<string | undefined> {
  if (baseBranch === undefined) return undefined;
  const github = githubOf(event);
  const parents =
    measured !== head && /^[0-9a-f]{40}$/.test(measured ?? "") ? await github.parentsOf(measured ?? "") : undefined;
  return github.mergeBase(baseBranch, parents?.length === 2 && parents[1] === head ? (parents[0] ?? head) : head);
}
