import type { Explanation } from "../../model/profile.js";
import { notACommand, visible } from "../escape.js";
import { type Paint, painter, wrapped } from "../terminal-text.js";
import { causeDetail, causeSentence, closingOf, type ExplanationReport, headlineOf, sidesOf } from "./wording.js";

/** Wraps a sentence, and indents all its lines alike. */
const indented = (text: string) => wrapped(text).map((line) => notACommand(`   ${line.trimStart()}`));

/** The numbered causes, and what follows them. */
export function explanationLines(explanation: Explanation, paint: Paint): string[] {
  const causes = explanation.causes.flatMap((cause, at) => {
    const [first = "", ...rest] = indented(causeSentence(cause, explanation));
    const detail = indented(causeDetail(cause, explanation)).map((line) => paint("dim", line));
    return [`${at + 1}. ${first.trimStart()}`, ...rest, ...detail, ""];
  });
  return [...causes, ...closingOf(explanation).flatMap(wrapped)];
}

export function explanationReport({ explanation, labels }: ExplanationReport, { colour = false } = {}): string {
  const paint = painter(colour);
  const headline = paint(explanation.causes.length > 0 ? ["bold", "red"] : "bold", visible(headlineOf(explanation)));
  return [headline, visible(sidesOf(labels)), "", ...explanationLines(explanation, paint), ""].join("\n");
}
