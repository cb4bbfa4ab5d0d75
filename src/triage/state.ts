// What triage remembers. It is hidden in each issue's body, so triage needs no right to write the store.

import { createHash } from "node:crypto";
import * as z from "zod";
import type { Issue } from "../forges/issues/tracker.js";

const BISECT = z.object({
  /** The range that the history gave. Another range starts a new search. */
  range: z.string(),
  /** What is left of it. */
  good: z.string(),
  bad: z.string(),
  /** The search has ended: with this Markdown to say of it, and with the first slow commit if it found one. */
  result: z.string().optional(),
  commit: z.string().optional(),
  /** A resumed search failed, and began again with the whole range. */
  restarted: z.boolean().optional(),
  /** The budget in seconds with which it failed. A larger one tries again. */
  failedWith: z.number().optional(),
});

const CLOSING = z.object({
  why: z.enum(["recovered", "waived", "resumed", "duplicate"]),
  /** Where the series recovered, or the suite reported again. */
  commit: z.string().optional(),
});

const STATE = z.object({
  kind: z.enum(["regression", "stopped"]),
  /** The same in two issues that two runs opened at once. It never changes. */
  key: z.string(),
  /** The issue's own number, which tells it from a copy. It is added once the issue exists. */
  number: z.number().optional(),
  /** The day on which it was opened, in UTC. */
  opened: z.string(),
  suite: z.string(),
  machine: z.string(),
  /** The number of the store's newest rename that `suite` takes account of. */
  renamed: z.number().optional(),
  /** The first run at the new level, or a stopped suite's last run. */
  commit: z.string(),
  date: z.string(),
  /** The digest of each series' name, with its old and new levels. */
  series: z.array(z.tuple([z.string(), z.number(), z.number()])),
  /** The digest of the title that triage wrote. Any other title is a person's. */
  title: z.string(),
  /** Present if triage closed the issue. */
  closed: CLOSING.optional(),
  /** A person reopened it after that, and so is the one to close it. */
  reopened: z.boolean().optional(),
  bisect: BISECT.optional(),
  /** The pull request of the commit that is to blame, once it has been looked up. */
  pull: z.object({ commit: z.string(), name: z.string().optional(), url: z.string().optional() }).optional(),
  /** By webhook and then by event, the run that sent the message. */
  sent: z.record(z.string(), z.record(z.string(), z.string())),
});

export type State = z.infer<typeof STATE>;
export type Closing = z.infer<typeof CLOSING>;
export type BisectState = z.infer<typeof BISECT>;

/** The parts of a body. `above` and `below` are what people have added. */
export interface Body {
  above: string;
  status: string;
  description: string;
  state: State;
  below: string;
}

export type OwnIssue = Issue & Body;

const START = "<!-- pacegate triage rewrites what follows. Add your own text above this line. -->";
const DESCRIPTION = "<!-- pacegate-description -->";
/** Each marker has a line to itself, which a benchmark's name or a commit's subject never has. */
const STATE_LINE = /^<!-- pacegate-triage ([\w+/=]+) -->[ \t]*$/m;

export function digest(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 10);
}

export function bodyText({ above, status, description, state, below }: Body): string {
  // Parsing puts the keys in one order, so that the same state always gives the same text.
  const hidden = `<!-- pacegate-triage ${Buffer.from(JSON.stringify(STATE.parse(state))).toString("base64")} -->`;
  return [above, START, status, DESCRIPTION, description, hidden, below].filter(Boolean).join("\n\n");
}

function stateIn(encoded: string): State | undefined {
  try {
    return STATE.parse(JSON.parse(Buffer.from(encoded, "base64").toString()));
  } catch {
    return undefined;
  }
}

/** The text before a marker's line, and after it. Without the marker, all of it counts as after. */
function splitAt(marker: string, text: string): [string, string] {
  const lines = text.split("\n");
  const at = lines.indexOf(marker);
  return [
    lines.slice(0, Math.max(at, 0)).join("\n").trim(),
    lines
      .slice(at + 1)
      .join("\n")
      .trim(),
  ];
}

/** Undefined for an issue that triage did not open, such as a person's copy of one. */
export function ownIssue(issue: Issue): OwnIssue | undefined {
  // A browser sends an edited body with CR LF.
  const [text = "", encoded = "", ...rest] = issue.body.replaceAll("\r\n", "\n").split(STATE_LINE);
  const state = stateIn(encoded);
  if (!state || (state.number ?? issue.number) !== issue.number) return undefined;
  const [above, own] = splitAt(START, text);
  const [status, description] = splitAt(DESCRIPTION, own);
  return { ...issue, above, status, description, state, below: rest.join("").trim() };
}
