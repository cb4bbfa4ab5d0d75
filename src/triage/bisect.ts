// Bisecting an issue's range. Each step is saved in the issue, so that the next run goes on where this one ended.

import type { Progress } from "../gate/progress.js";
import type { Project } from "../gate/project.js";
import { bisect } from "../gate/running/paired.js";
import type { ChangeGroup } from "../model/analyses/timeline.js";
import { PacegateError } from "../model/error.js";
import { describeSuite } from "../model/history.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { isUnsettled, regressionsIn } from "./findings.js";
import type { Issues } from "./issues.js";
import type { BisectState, OwnIssue } from "./state.js";
import { bisectionText, failedBisectionText } from "./text.js";

/** Opens the project for running benchmarks, until the signal aborts. */
export type Measuring = <T>(
  options: { signal: AbortSignal; onProgress(event: Progress): void },
  work: (project: Project) => Promise<T>,
) => Promise<T>;

export interface Search {
  issue: OwnIssue;
  group: ChangeGroup;
  state: BisectState;
}

/** Why this job cannot bisect the group, if it cannot. */
function obstacleTo(project: Project, group: ChangeGroup): string | undefined {
  const { definition, machine } = project.suite(group.suite);
  if (!definition) return "pacegate.yml does not declare the suite, so there is no command to run";
  if (machine !== group.machine) return "this is another machine. Run triage there, with --machine";
  return group.commitCount === undefined ? "this checkout lacks its commits. Fetch the whole history" : undefined;
}

/** The search that the issue still needs, if any. No single commit is to blame for drift. */
export function searchFor(project: Project, issues: Issues, issue: OwnIssue, budget: number): Search | undefined {
  const [group] = issues.findings.of(issue).groups;
  if (!issue.open || !group || !isUnsettled(group) || group.kind !== "step") return undefined;
  const [saved, range] = [issue.state.bisect, `${group.from}..${group.commit}`];
  // A race is better evidence than the history's estimate, so a commit that was found stands though the range shifts.
  if (saved?.commit || (saved?.range === range && budget <= (saved.failedWith ?? 0))) return undefined;
  const obstacle = obstacleTo(project, group);
  if (obstacle) {
    project.warn([`issue ${issue.number}, of ${describeSuite(group)}, is not bisected: ${obstacle}.`]);
    return undefined;
  }
  const { good, bad, restarted }: Omit<BisectState, "range"> =
    saved?.range === range ? saved : { good: group.from, bad: group.commit };
  return { issue, group, state: { range, good, bad, restarted } };
}

interface Limits {
  /** The run's whole budget, in seconds, and whether this search has all of it. */
  budget: number;
  first: boolean;
  /** Aborts when the budget is spent. */
  deadline: AbortSignal;
  interrupt?: AbortSignal;
}

export async function runSearch(issues: Issues, search: Search, measuring: Measuring, limits: Limits): Promise<void> {
  const { group, state: start } = search;
  const { budget, first, deadline, interrupt } = limits;
  let [state, saving] = [start, Promise.resolve(search.issue)];
  const save = (issue: OwnIssue, bisect: BisectState) => issues.update(issue, (old) => ({ ...old, bisect }));

  function onProgress(event: Progress): void {
    if (event.type !== "probe" || event.probe.state === "broken") return;
    state = { ...state, [event.probe.state === "fast" ? "good" : "bad"]: event.probe.commit };
    // A failure here is left to the last save, which holds the same and more.
    saving = saving.then((issue) => save(issue, state).catch(() => issue));
  }

  let ending: Partial<BisectState> = {};
  const failed = (cause: string) => ({ result: failedBisectionText(withoutSecrets(cause)), failedWith: budget });
  try {
    const worst = regressionsIn(group).find(({ recovered }) => recovered === undefined);
    const options = { suites: [group.suite], benchmark: worst?.benchmark };
    const signal = AbortSignal.any([deadline, ...(interrupt ? [interrupt] : [])]);
    const found = await measuring({ signal, onProgress }, (project) => bisect(project, start.good, start.bad, options));
    ending = { commit: found.commit, result: bisectionText(found, issues.links) };
  } catch (error) {
    if (deadline.aborted || interrupt?.aborted) {
      // A search that cannot finish one step in a whole budget is marked as failed, or it would try again every night.
      if (deadline.aborted && first && state === start)
        ending = failed(
          `the budget of ${budget} s was too small for one step. Run triage with a larger --budget to continue.`,
        );
    } else if (error instanceof PacegateError) {
      const whole = { good: group.from, bad: group.commit };
      // One unlucky step may have misled a search that was resumed, so the whole range gets one more.
      const resumed = start.good !== whole.good || start.bad !== whole.bad;
      ending = resumed && !start.restarted ? { ...whole, restarted: true } : { ...whole, ...failed(error.message) };
    } else throw error;
  }
  await save(await saving, { ...state, ...ending });
}
