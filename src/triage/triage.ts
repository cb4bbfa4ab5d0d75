// Tells people of the lasting changes on the default branch.

import { setTimeout as sleep } from "node:timers/promises";
import { Forbidden } from "../forges/forge.js";
import { openTracker, TRACKER_VARIABLES } from "../forges/issues/open.js";
import type { Tracker } from "../forges/issues/tracker.js";
import { postToWebhook } from "../forges/webhook.js";
import { history, renamesOf } from "../gate/history/history.js";
import type { Project } from "../gate/project.js";
import { commitLinks } from "../git/commit-links.js";
import { PacegateError } from "../model/error.js";
import { announce, type Chat, type Message, webhooksOf } from "./announce.js";
import { type Measuring, runSearch, searchFor } from "./bisect.js";
import { dryTracker } from "./dry-run.js";
import { Findings, timelineOf } from "./findings.js";
import { type IssueAction, Issues } from "./issues.js";
import { type Held, newsIn } from "./news.js";
import type { OwnIssue } from "./state.js";

const PAUSE_MS = 1500;
/** A timer cannot count any further. */
const LONGEST_MS = 2 ** 31 - 1;
const PERMISSIONS = "The token must be able to write issues and to read pull requests.";

export interface TriageOptions {
  /** Seconds for all the bisects together. Without it, nothing is bisected. */
  budget?: number;
  /** In milliseconds since 1970. Nothing older gets a new issue. */
  since?: number;
  dryRun?: boolean;
  measuring: Measuring;
}

export interface Triage {
  issues: IssueAction[];
  messages: Message[];
  /** The ranges that were searched, or in a dry run would be. */
  bisects: { issue: number; good: string; bad: string; commit?: string }[];
  held: Held[];
  /** How many of triage's issues are open afterwards. */
  open: number;
  errors: string[];
}

function trackerFor(project: Project, dryRun?: boolean): Tracker {
  const tracker = openTracker(project.env);
  if (!tracker && !dryRun) throw new PacegateError(`there is no forge to open issues on. ${TRACKER_VARIABLES}`);
  if (!tracker) project.warn(["no forge is set, so this dry run assumes that there are no issues yet."]);
  return tracker && !dryRun ? tracker : dryTracker(tracker);
}

function chatFor(project: Project, sent: Message[], dryRun?: boolean): Chat {
  return {
    require(webhook) {
      if (project.env[webhook] || dryRun) return;
      throw new PacegateError(
        `the variable ${webhook} is not set, so its messages wait. Give it the webhook's address.`,
      );
    },
    pause: () => sleep(dryRun ? 0 : PAUSE_MS),
    async post(message) {
      if (!dryRun) await postToWebhook(message.webhook, project.env[message.webhook] ?? "", message.text);
      sent.push(message);
    },
  };
}

/** Looks up the pull request of the commit that a bisect found, or of the only commit in the range. */
async function linkPull(issues: Issues, tracker: Tracker, issue: OwnIssue): Promise<void> {
  const [group] = issues.findings.of(issue).groups;
  const commit = issue.state.bisect?.commit ?? (group?.commitCount === 1 && group.exact ? group.commit : undefined);
  if (!issue.open || !group || commit === issue.state.pull?.commit) return;
  const pull = commit === undefined ? undefined : { commit, ...(await tracker.pullOf(commit)) };
  await issues.update(issue, (state) => ({ ...state, pull }));
}

export async function triage(project: Project, { budget, since, dryRun, measuring }: TriageOptions): Promise<Triage> {
  const tracker = trackerFor(project, dryRun);
  const report = await history(project);
  if (report.runs.length === 0) {
    throw new PacegateError(
      `${report.location} has no runs of the base branch, so there is nothing to triage. Check --store, and the job that records.`,
    );
  }
  const findings = new Findings(report);
  const issues = new Issues(project, tracker, findings, await renamesOf(project), await commitLinks(project.git));
  const [messages, bisects, errors]: [Message[], Triage["bisects"], Set<string>] = [[], [], new Set()];
  const chat = chatFor(project, messages, dryRun);

  /** One issue or webhook that fails must not keep the others from being told. */
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof PacegateError)) throw error;
      errors.add(error instanceof Forbidden ? `${error.message} ${PERMISSIONS}` : error.message);
    }
  }

  /** With --suite or --machine, the issues of the others are left alone. */
  const chosen = () => issues.all.filter(({ state }) => timelineOf(report, state));

  async function tell({ number }: OwnIssue): Promise<void> {
    await attempt(() => issues.update(issues.get(number)));
    await attempt(() => linkPull(issues, tracker, issues.get(number)));
    for (const webhook of webhooksOf(issues, issues.get(number)))
      await attempt(() => announce(issues, issues.get(number), webhook, chat));
  }

  await issues.load();
  const { news, held } = newsIn(report, findings, issues.all, since);
  for (const one of news) await attempt(() => issues.open(one));
  // Another run may have opened the same issues meanwhile.
  if (news.length > 0) await issues.load();
  for (const issue of chosen()) await tell(issue);

  // People are told first, since a bisect may take hours.
  if (budget !== undefined) {
    const deadline = AbortSignal.timeout(Math.min(Math.ceil(budget * 1000), LONGEST_MS));
    for (const issue of chosen()) {
      const search = searchFor(project, issues, issue, budget);
      if (!search || deadline.aborted || project.signal?.aborted) continue;
      const limits = { budget, first: bisects.length === 0, deadline, interrupt: project.signal };
      if (!dryRun) await attempt(() => runSearch(issues, search, measuring, limits));
      const { good, bad, commit } = (!dryRun && issues.get(issue.number).state.bisect) || search.state;
      bisects.push({ issue: issue.number, good, bad, commit });
      if (commit) await tell(issue);
    }
  }
  const open = issues.all.filter((issue) => issue.open).length;
  return { issues: [...issues.actions.values()], messages, bisects, held, open, errors: [...errors] };
}
