// The rest of the first step: which commit and pull request a verdict is for, and what is known of them so far.

import type { GoldenVersions } from "../gate/judging/baselines.js";
import { configEdits } from "../gate/paths.js";
import type { Project } from "../gate/project.js";
import type { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import type { CommitMessage } from "../model/waiver.js";
import { type Event, githubOf } from "./event.js";
import type { Needs, Plan } from "./jobs.js";
import type { CheckState, Override } from "./state/state.js";

const MOST_GOLDEN_BYTES = 32 * 2 ** 20;

/** An event whose `head`, `pull` and `labels` are those of the commit to judge. */
export interface Target extends Event {
  /** The workflow run that holds the results. */
  resultsRun: number;
  /** A job that measured failed or was cancelled. */
  jobsFailed: boolean;
  /** The job `again`, which makes the second runs, is one of them. */
  againFailed?: boolean;
  /** Set where the checkout is the default branch, and the pull request is known only through the API. */
  baseBranch?: string;
  /** What earlier jobs left in the commit's check run or comment. */
  state?: CheckState;
  /** A skip or a waiver that holds for the commit. */
  override?: Override;
  /** The messages of the pull request's commits, where git's own log may lack them. */
  messages?: CommitMessage[];
  /** How a pull request that is checked out edits the config. */
  edits?: string[];
}

/** The merge queue's event does not carry its pull request's labels. */
export async function labelsOf({ kind, github, pull, labels }: Event): Promise<string[]> {
  return kind === "queue" && github && pull ? (await github.pull(pull)).labels : labels;
}

/** A skip or a waiver follows its commit through the merge queue, and a waiver also onto the default branch. */
export async function inheritedOverride(event: Event): Promise<Override | undefined> {
  const { kind, github, pull, commit } = event;
  if (!github || (kind !== "queue" && kind !== "main")) return undefined;
  return event.ifAllowed("read pull requests and checks", async () => {
    const queued = kind === "queue" && pull ? [await github.pull(pull)] : [];
    const merged = kind === "main" ? (await github.pullsOf(commit)).filter(({ merged }) => merged) : [];
    for (const { head, number } of [...queued, ...merged]) {
      const override = (await event.keeper(head.commit, number)?.read())?.override;
      if (override?.kind === "waive" || (override?.kind === "skip" && kind === "queue")) return override;
    }
    return undefined;
  });
}

/** How many commits of one push are looked up. The merge queue lands up to 100 pull requests at once. */
const MOST_LANDED = 100;

/** The pull requests that a push to the default branch merged. */
async function mergedPulls({ github, commit, before }: Event, git: Git): Promise<number[]> {
  const range = ["rev-list", "--first-parent", `--max-count=${MOST_LANDED}`, `${before}..${commit}`, "--"];
  const pulls = new Set<number>();
  for (const landed of (before && (await git.ask(range))?.split("\n")) || [commit])
    for (const { number, merged } of (await github?.pullsOf(landed)) ?? []) if (merged) pulls.add(number);
  return [...pulls];
}

/** A trusted job has not checked the pull request out, and a squash may drop a waiver's trailer. */
async function messagesOf(event: Event, target: Target, git: Git): Promise<CommitMessage[] | undefined> {
  const { kind, github } = event;
  if (!github || kind === "pull" || kind === "branch") return undefined;
  const messages = await event.ifAllowed("read pull requests", async () => {
    const pulls = kind === "main" ? await mergedPulls(event, git) : [target.pull ?? event.pull ?? []].flat();
    const all: CommitMessage[] = [];
    for (const pull of pulls) all.push(...(await github.commitsOf(pull)));
    return pulls.length > 0 ? all : undefined;
  });
  // In a trusted job, git's log would give the default branch's trailers.
  return target.baseBranch === undefined ? messages : (messages ?? []);
}

/** Finds the pull request through the API alone, since a fork controls all that its run uploaded. */
async function forkTarget(event: Event): Promise<Target | undefined> {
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
      ...event,
      head: run.head_sha,
      pull: pull.number,
      labels: pull.labels,
      resultsRun: run.id,
      jobsFailed,
      baseBranch: pull.base.branch,
    }
  );
}

async function ownTarget(event: Event, plan?: Plan, jobs: Needs = {}): Promise<Target | undefined> {
  const failed = (job: Needs[string]) => job?.result === "failure" || job?.result === "cancelled";
  const common = {
    ...event,
    resultsRun: event.run.id,
    jobsFailed: Object.values(jobs).some(failed),
    againFailed: failed(jobs.again),
  };
  if (event.kind === "queue") return { ...common, pull: undefined, labels: await labelsOf(event) };
  if (event.kind !== "comment") return common;
  if (plan?.pull === undefined || plan.head === undefined) return undefined;
  const { labels, base } = await githubOf(event).pull(plan.pull);
  return { ...common, head: plan.head, pull: plan.pull, labels, baseBranch: base.branch };
}

/** Undefined if the event leaves nothing to judge. `skip` is a reason to conclude the check without measuring. */
export async function targetOf(
  project: Project,
  event: Event,
  options: { plan?: Plan; jobs?: Needs; skip?: Override; oneJob?: boolean },
): Promise<Target | undefined> {
  const target = await (event.kind === "fork" ? forkTarget(event) : ownTarget(event, options.plan, options.jobs));
  if (!target || options.skip) return target && { ...target, override: options.skip };
  // A step that judges its own files and was told to write no check run keeps no state.
  const inComment = options.oneJob || event.kind === "fork" || event.kind === "comment";
  const keeper = inComment ? event.keeper(target.head, target.pull) : event.checkRun(target.head);
  const state = event.kind === "main" ? undefined : await event.ifAllowed("read checks", () => keeper?.read());
  // A command cancelled that run, and the check run has shown the command's outcome since.
  if (state && event.payload.workflow_run?.conclusion === "cancelled") return undefined;
  // Dependabot's token follows the workflow's permissions, so its run has mostly reported by itself.
  const outcomes = Object.values(state?.suites ?? {}).map(({ outcome }) => outcome);
  const { workflow_run: run, repository } = event.payload;
  const reported = outcomes.length > 0 && !outcomes.includes("error") && !outcomes.includes("pending");
  if (reported && run && run.head_repository?.id === repository?.id) return undefined;
  const override = (await inheritedOverride(event)) ?? state?.override;
  const messages = await messagesOf(event, target, project.git);
  const edits = event.kind === "pull" ? await configEdits(project, { base: event.base }) : [];
  return { ...target, state, messages, edits, override: override?.kind === "reuse" ? undefined : override };
}

/** Where a pull request that is not checked out left its base. `measured` is trusted only if it is a test merge of the head. */
export async function mergeBaseOf(target: Target, measured = ""): Promise<string | undefined> {
  const { head, baseBranch } = target;
  if (baseBranch === undefined) return undefined;
  const github = githubOf(target);
  const parents = measured !== head && /^[0-9a-f]{40}$/.test(measured) ? await github.parentsOf(measured) : undefined;
  return github.mergeBase(baseBranch, parents?.length === 2 && parents[1] === head ? (parents[0] ?? head) : head);
}

/** Fetches a golden file as the pull request has it, and as its merge base does. `start` is from `mergeBaseOf`. */
export async function goldenVersions(
  { github, pull, head: commit, baseBranch }: Target,
  path: string,
  start?: string,
): Promise<GoldenVersions> {
  if (!github || !pull) return {};
  const at = (ref: string) => github.file(path, ref, MOST_GOLDEN_BYTES);
  const branch = baseBranch ?? (await github.pull(pull)).base.branch;
  // A test merge also holds the base's later changes, so the head is compared with the merge base instead.
  const [head, base] = [await at(commit), await at(await github.mergeBase(branch, commit))];
  if (start === undefined) return { head, base };
  const untouched = head && base ? Buffer.from(head).equals(base) : head === base;
  return { judged: (untouched && (await at(start))) || head || null, head, base };
}
