// What is said when the run of a comment's command ends.

import type { GitHub } from "../forges/github.js";
import { markdownCode, markdownText } from "../reports/escape.js";
import type { Plan } from "./jobs.js";
import { MARKS, type SuiteState } from "./state.js";

export const shortHash = (commit: string) => markdownCode(commit.slice(0, 12));

/** Each argument that is text, as one paragraph. */
export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

/** Says nothing unless a comment started the run. */
export async function replyAtEnd(
  github: GitHub,
  plan: Plan,
  runUrl: string,
  states: Map<string, SuiteState>,
): Promise<void> {
  const { pull, head, suites, narrowed, buildOnly } = plan;
  if (pull === undefined || head === undefined) return;
  const rows = suites.map((suite) => {
    const { outcome = "error", headline = "" } = states.get(suite) ?? {};
    return `| ${markdownCode(suite, true)} | ${MARKS[outcome]} | ${markdownText(headline.slice(0, 200))} |`;
  });
  const opening = sentences(
    `[The run](${runUrl}) of ${shortHash(head)} has ended.`,
    buildOnly && "Only the setup commands ran.",
    narrowed && "It does not change the required check.",
  );
  await github.addComment(pull, [opening, "", "| suite | outcome | |", "| --- | --- | --- |", ...rows].join("\n"));
}
