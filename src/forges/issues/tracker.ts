/** Every issue that pacegate opens has this label, by which another token finds it too. */
export const LABEL = "pacegate";

export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
  open: boolean;
  assignees: string[];
}

export interface NewIssue extends Pick<Issue, "title" | "body" | "assignees"> {
  labels: string[];
}

/** A field that is absent is left unchanged. */
type IssueEdit = Partial<Pick<Issue, "title" | "body" | "open">>;

interface PullLink {
  /** As the forge writes it: `#12`, or `!12`. */
  name: string;
  url: string;
}

/** A repository's issues. */
export interface Tracker {
  /** The open and closed issues that the token's account wrote, or that have the label. Oldest first. */
  issues(): Promise<Issue[]>;
  issue(number: number): Promise<Issue>;
  /** A retry never creates a duplicate. If the forge refuses the assignees, the issue is created without them. */
  create(issue: NewIssue): Promise<Issue>;
  edit(number: number, edit: IssueEdit): Promise<void>;
  /** The merged pull request that brought a commit in. */
  pullOf(commit: string): Promise<PullLink | undefined>;
}

/** Each issue once, oldest first. Lists overlap, and a page repeats an issue if another is opened meanwhile. */
export function inOrder(issues: Issue[]): Issue[] {
  return [...new Map(issues.map((issue) => [issue.number, issue])).values()].sort((a, b) => a.number - b.number);
}

/** Finds an issue whose creation may have taken effect, though the reply was lost. */
export async function withBody(tracker: Tracker, body: string): Promise<Issue | undefined> {
  return (await tracker.issues()).find((issue) => issue.body.trim() === body.trim());
}
