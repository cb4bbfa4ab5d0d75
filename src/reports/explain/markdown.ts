import { markdownCode, markdownText } from "../escape.js";
import { causeDetail, causeSentence, closingOf, type ExplanationReport, headlineOf, sidesOf } from "./wording.js";

export function explanationMarkdown({ explanation, labels }: ExplanationReport): string {
  const causes = explanation.causes.map((cause, at) => {
    const sentence = causeSentence(cause, explanation, markdownCode, markdownText);
    return `${at + 1}. ${sentence}\n    - ${causeDetail(cause, explanation, markdownCode, markdownText)}`;
  });
  const blocks = [
    `### ${markdownText(headlineOf(explanation))}`,
    markdownText(sidesOf(labels)),
    causes.join("\n"),
    markdownText(closingOf(explanation).join(" ")),
    ...explanation.warnings.map((warning) => `Warning: ${markdownText(warning)}`),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
