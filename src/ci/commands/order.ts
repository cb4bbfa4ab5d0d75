// What every command works with.

import type { GitHub, Pull } from "../../forges/github.js";
import type { Suite } from "../../model/suite.js";
import { listed } from "../../model/words.js";
import { markdownCode } from "../../reports/escape.js";
import type { Gate } from "../gate.js";
import type { Plan } from "../types.js";

export interface Setting {
  github: GitHub;
  /** The issue_comment event. */
  payload: unknown;
  /** These three are of the workflow run that the comment started. */
  runId: number;
  runUrl: string;
  workflowPath?: string;
  prefix: string;
  suites: Record<string, Suite>;
  /** The suites that the required check waits for, on a pull request with these labels. */
  expected(labels: string[]): string[];
  gateFor(head: string): Gate;
}

/** A command's circumstances, once its author and commit are accepted. */
export interface Order extends Setting {
  pull: Pull;
  head: string;
  by: string;
}

export interface Answer {
  /** Markdown. */
  reply: string;
  plan?: Plan;
}

export const short = (commit: string) => markdownCode(commit.slice(0, 12));

export const names = (suites: string[]) =>
  listed(
    suites.map((suite) => markdownCode(suite)),
    20,
  );

/** Each argument that is text, as one paragraph. */
export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");
