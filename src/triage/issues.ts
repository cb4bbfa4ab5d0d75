// Opening an issue, and keeping it up to date. Each write is one request that holds the whole state, so a run may die
// between any two.

import type { Issue, Tracker } from "../forges/issues/tracker.js";
import type { Project } from "../gate/project.js";
import { PacegateError } from "../model/error.js";
import type { CommitLinks } from "../model/history.js";
import { type Rename, suiteAfter } from "../model/history.js";
import { listed } from "../model/text/words.js";
import { type Finding, type Findings, seriesOf } from "./findings.js";
import type { News } from "./news.js";
import { type Route, routeOf } from "./routes.js";
import { bodyText, digest, type OwnIssue, ownIssue, type State } from "./state.js";
import { descriptionOf, statusOf, titleOf } from "./text.js";

/** What a run did to an issue, or in a dry run would do. */
export interface IssueAction extends Pick<OwnIssue, "number" | "url" | "title" | "body"> {
  action: "opened" | "edited" | "closed" | "reopened";
  labels?: string[];
  assignees?: string[];
}

const isDuplicate = ({ open, state }: OwnIssue) => !open && state.closed?.why === "duplicate";

/** Triage leaves a mark when it closes an issue. Without one, a person closed it. */
const closedByPerson = ({ open, state }: OwnIssue) => !open && !state.closed;

export class Issues {
  /** By the issue's number. */
  readonly actions = new Map<number, IssueAction>();
  private readonly known = new Map<number, OwnIssue>();

  constructor(
    private readonly project: Project,
    private readonly tracker: Tracker,
    readonly findings: Findings,
    private readonly renames: Rename[],
    readonly links?: CommitLinks,
  ) {}

  /** Oldest first. */
  get all(): OwnIssue[] {
    return [...this.known.values()].filter((issue) => !isDuplicate(issue)).sort((a, b) => a.number - b.number);
  }

  get(number: number): OwnIssue {
    return this.known.get(number) as OwnIssue;
  }

  /** One of triage's issues, under the name that its suite has today. */
  private own(given: Issue): OwnIssue | undefined {
    const issue = ownIssue(given);
    if (!issue) return undefined;
    const later = this.renames.filter(({ number }) => number > (issue.state.renamed ?? 0));
    const state = { ...issue.state, suite: suiteAfter(later, issue.state), renamed: this.renames.at(-1)?.number };
    return { ...issue, state };
  }

  async load(): Promise<void> {
    for (const issue of (await this.tracker.issues()).flatMap((one) => this.own(one) ?? []))
      this.known.set(issue.number, issue);
  }

  route(state: State, finding: Finding): Route {
    return routeOf(this.project.config.triage ?? {}, this.project.env, state, finding);
  }

  /** Labels and assignees are set only here, so that people can change them. */
  async open({ finding, state }: News): Promise<void> {
    const route = this.route(state, finding);
    const body = bodyText({
      above: "",
      status: "",
      description: descriptionOf(finding, route, this.links),
      state: { ...state, renamed: this.renames.at(-1)?.number },
      below: "",
    });
    const wanted = { title: titleOf(finding), body, labels: route.labels, assignees: route.assign };
    const issue = await this.tracker.create(wanted);
    const { number, url } = issue;
    this.actions.set(number, { action: "opened", number, url, ...wanted });
    this.known.set(number, this.own(issue) ?? unmarked(url));
    const assigned = issue.assignees.map((name) => name.toLowerCase());
    const left = route.assign.filter((name) => !assigned.includes(name.toLowerCase()));
    if (left.length > 0)
      this.project.warn([`${url} could not be assigned to ${listed(left)}. Check triage.rules, and who has access.`]);
  }

  /** The issue as the forge has it now. */
  async reload({ number }: OwnIssue): Promise<OwnIssue> {
    const fresh = await this.tracker.issue(number);
    const issue = this.own(fresh) ?? unmarked(fresh.url);
    this.known.set(number, issue);
    return issue;
  }

  /** Brings an issue up to date, with `change` made to its state. It writes nothing if nothing differs. */
  async update(known: OwnIssue, change = (state: State) => state): Promise<OwnIssue> {
    if (!this.revised(known, change)) return known;
    // A person or another run may have changed the issue since it was listed, which after a bisect is long ago.
    const issue = await this.reload(known);
    const next = this.revised(issue, change);
    if (!next) return issue;
    const { number, url, title, body, open } = next;
    await this.tracker.edit(number, {
      body,
      ...(title !== issue.title && { title }),
      ...(open !== issue.open && { open }),
    });
    this.known.set(number, next);
    const earlier = this.actions.get(number);
    const action = open === issue.open ? (earlier?.action ?? "edited") : open ? "reopened" : "closed";
    this.actions.set(number, { ...earlier, action, number, url, title, body });
    return next;
  }

  /** Whether the issue should be open, and the state that says why. */
  private settled(issue: OwnIssue, state: State, { groups, stopped, relapsed, closing }: Finding): [boolean, State] {
    if (issue.open && (state.closed || state.reopened)) return [true, { ...state, closed: undefined, reopened: true }];
    // Of the issues that runs opened at the same time, the first stays.
    if (
      issue.open &&
      this.all.some((other) => other.open && other.number < issue.number && other.state.key === state.key)
    )
      return [false, { ...state, closed: { why: "duplicate" } }];
    if (issue.open) return [!closing, { ...state, closed: closing }];
    // The waiver was withdrawn, or the recovery did not last.
    const isBack = !closing && (groups.length > 0 || stopped !== undefined || relapsed);
    return isBack ? [true, { ...state, closed: undefined, sent: {} }] : [false, state];
  }

  /** Undefined if the issue is as it should be. */
  private revised(issue: OwnIssue, change: (state: State) => State): OwnIssue | undefined {
    if (closedByPerson(issue) || isDuplicate(issue)) return undefined;
    const finding = this.findings.of(issue);
    const [open, state] = this.settled(issue, { ...change(issue.state), number: issue.number }, finding);
    const next = { ...issue, open, state };
    // Once an issue is closed, its text stays as it is.
    if (open || issue.open) {
      const [group] = finding.groups;
      if (group) Object.assign(state, { commit: group.commit, date: group.date, series: seriesOf(finding.groups) });
      if (group || finding.stopped) {
        next.description = descriptionOf(finding, this.route(state, finding), this.links);
        if (digest(issue.title) === state.title) next.title = titleOf(finding);
        if (next.title !== issue.title) state.title = digest(next.title);
      }
      next.status = statusOf(state, finding, this.links);
    }
    next.body = bodyText(next);
    return next.body === bodyText(issue) && open === issue.open ? undefined : next;
  }
}

function unmarked(url: string): never {
  throw new PacegateError(`${url} has lost the hidden line that triage identifies it by. Restore the earlier text.`);
}
