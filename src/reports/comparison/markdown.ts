import type { Comparison, Difference } from "../../model/comparison.js";
import { grouped } from "../../model/text/words.js";
import { markdownBlock, markdownCode, markdownText, withCommands } from "../escape.js";
import type { ComparisonReport } from "../report.js";
import { adviceOf } from "./advice.js";
import { whyBlocks } from "./causes.js";
import { frontierSections } from "./frontier.js";
import { logLines, logsOf } from "./logs.js";
import { type Section, sectionsOf, unlistedNotes } from "./sections.js";
import { snippetsOf } from "./snippets.js";
import {
  environmentOf,
  explanationOf,
  headlineOf,
  otherWarnings,
  outcomeShown,
  overallOf,
  patternOf,
  uncountedOf,
  waiversOf,
  warmupOf,
} from "./wording.js";

const MARKS = { fail: "❌ Fail", waived: "⚠️ Waived", warn: "⚠️ Warn", pass: "✅ Pass" };

const code = (text: string) => markdownCode(text);

const sentence = (text: string) => withCommands(text, code, markdownText);

function noteCell(notes: Difference[]): string {
  const span = (text: string | null) => markdownCode(text ?? "none", true);
  return notes
    .map(({ name, baseline, current }) => `${markdownText(name)}: ${span(baseline)} → ${span(current)}`)
    .join("<br>");
}

function tableOf({ columns, rows }: Section): string {
  const withNotes = rows.some(({ notes }) => notes.length > 0);
  const line = (cells: string[], last: string) => `| ${(withNotes ? [...cells, last] : cells).join(" | ")} |`;
  const cellAt = (text: string, at: number) =>
    columns[at]?.kind === "name" ? markdownCode(text, true) : markdownText(text);
  const headers = columns.map(({ header }) => markdownText(header));
  const alignments = columns.map(({ kind }) => (kind === "number" ? "--:" : "---"));
  return [
    line(headers, "changed notes"),
    line(alignments, "---"),
    ...rows.map(({ cells, notes }) => line(cells.map(cellAt), noteCell(notes))),
  ].join("\n");
}

function sectionBlocks(section: Section): string[] {
  const { folded, title, reason, omitted } = section;
  const body = [tableOf(section), ...(omitted > 0 ? [`And ${grouped(omitted)} more.`] : [])];
  if (!folded) return [`**${title}**${reason ? `: ${markdownText(reason)}` : ""}`, ...body];
  return [
    `<details><summary>${title}</summary>`,
    ...(reason ? [`Why: ${markdownText(reason)}.`] : []),
    ...body,
    "</details>",
  ];
}

/** The report's first line, without the marks of a heading. */
export function titleOf(comparison: Comparison, pull?: ComparisonReport["pull"]): string {
  return `${MARKS[outcomeShown(comparison, pull)]}: ${sentence(headlineOf(comparison))}`;
}

function warningBlocks(warning: string): string[] {
  const [first = "", ...log] = warning.includes("\n") ? logLines(warning) : [warning];
  return [`> Warning: ${markdownText(first)}`, ...(log.length > 0 ? [markdownBlock(log)] : [])];
}

function openingBlocks({ comparison, labels, pull }: ComparisonReport): string[] {
  const overall = overallOf(comparison, code);
  return [
    `### ${titleOf(comparison, pull)}`,
    ...waiversOf(comparison, code, markdownText).map((waiver) => `> ${waiver.replace(/^Waived/, "**$&**")}`),
    `Comparing ${code(labels.current)} against ${code(labels.baseline)}${overall ? `: ${overall}` : ""}.`,
    ...explanationOf(comparison).map(sentence),
    ...environmentOf(comparison, code),
    ...(comparison.pattern ? [`**${patternOf(comparison.pattern, code)}**`] : []),
  ];
}

export function markdownReport(report: ComparisonReport): string {
  const { shared, sections } = sectionsOf(report, true);
  const notes = unlistedNotes(report, code);
  const blocks = [
    ...openingBlocks(report),
    ...logsOf(report, code).flatMap(({ title, names, lines }) => [
      `**${title}**: ${names}`,
      ...(lines.length > 0 ? [markdownBlock(lines)] : []),
    ]),
    // Causes come before the rows, which are the first to be cut from a long comment.
    ...whyBlocks(report),
    ...[...sections, ...frontierSections(report)].flatMap(sectionBlocks),
    ...(shared.length > 0 ? [`Every row has ${shared.map(code).join(" ")}.`] : []),
    ...(notes ? [`${notes}.`] : []),
    ...(report.all ? [] : uncountedOf(report.comparison, code)),
    ...otherWarnings(report.comparison).flatMap(warningBlocks),
    ...snippetsOf(report).flatMap(({ lead, language, lines }) => [sentence(lead), markdownBlock(lines, language)]),
    ...[...warmupOf(report), ...adviceOf(report)].map(sentence),
  ];
  return `${blocks.join("\n\n")}\n`;
}
