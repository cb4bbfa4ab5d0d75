// What a comparison's reports say of the profiles of its worst rows.

import type { BenchmarkExplanation } from "../../model/profile.js";
import { grouped } from "../../model/text/words.js";
import { type Escape, markdownCode, markdownText, notACommand, visible } from "../escape.js";
import { causeSentence, closingOf } from "../explain/wording.js";
import type { ComparisonReport } from "../report.js";

const MOST_CAUSES = 3;

export function whyTitle({ suite, benchmark }: BenchmarkExplanation, code: Escape): string {
  return `Why ${code(suite ? `${suite}: ${benchmark}` : benchmark)} is slower`;
}

/** The sentences after the causes that are shown. */
function closing(explanation: BenchmarkExplanation, shown: number): string {
  const more = explanation.causes.length - shown;
  const omitted = more > 0 ? [`And ${grouped(more)} more.`] : [];
  return [...omitted, ...closingOf(explanation), ...explanation.warnings].join(" ");
}

/** For a terminal: the title, and then the indented causes. */
export function whyLines(explanation: BenchmarkExplanation, all = false): string[] {
  const causes = explanation.causes.slice(0, all ? undefined : MOST_CAUSES);
  const lines = [
    ...causes.map((cause) => causeSentence(cause, explanation)),
    visible(closing(explanation, causes.length)),
  ];
  return [whyTitle(explanation, visible), ...lines.map((line) => notACommand(`  ${line}`))];
}

export function whyBlocks(report: Pick<ComparisonReport, "explanations" | "all" | "most">): string[] {
  const { explanations = [], all, most } = report;
  return explanations.slice(0, most).flatMap((explanation) => {
    const causes = explanation.causes.slice(0, all ? undefined : MOST_CAUSES);
    const list = causes.map((cause) => `- ${causeSentence(cause, explanation, markdownCode, markdownText)}`);
    const title = `**${whyTitle(explanation, markdownCode)}**`;
    return [title, list.join("\n"), markdownText(closing(explanation, causes.length))].filter(Boolean);
  });
}
