import type { Comparison, Difference, Standing } from "../../model/comparison.js";
import { grouped, quotedName } from "../../model/text/words.js";
import { logLine, notACommand, visible } from "../escape.js";
import type { ComparisonReport } from "../report.js";
import { grid, type Paint, painter, type Style, wrapped } from "../terminal-text.js";
import { adviceOf } from "./advice.js";
import { whyLines } from "./causes.js";
import { frontierSections } from "./frontier.js";
import { logsOf } from "./logs.js";
import { type Section, sectionsOf, unlistedNotes } from "./sections.js";
import { snippetsOf } from "./snippets.js";
import {
  environmentOf,
  explanationOf,
  headlineOf,
  outcomeShown,
  overallOf,
  patternOf,
  uncountedOf,
  waiversOf,
  warmupOf,
} from "./wording.js";

const LONG_NAME = 100;
const STYLES: Partial<Record<Standing | Comparison["outcome"], Style>> = {
  fail: ["bold", "red"],
  failed: ["bold", "red"],
  regressed: ["bold", "red"],
  warn: ["bold", "yellow"],
  waived: ["bold", "yellow"],
  suspect: ["bold", "yellow"],
  jumped: ["bold", "yellow"],
  removed: ["bold", "yellow"],
  pass: ["bold", "green"],
  improved: ["bold", "green"],
};

const indented = (line: string) => logLine(`  ${line}`);

/** What --all would add. The reader of a pull request's log cannot pass it. */
const allHint = ({ pull }: ComparisonReport, adds: string) => (pull ? "" : `; --all ${adds}`);

/** Prints a changed note. Long values go one above the other, which makes the difference easier to see. */
function noteLines({ name, baseline, current }: Difference): string[] {
  const [label, before, after] = [`      ${visible(name)}: `, visible(baseline ?? "none"), visible(current ?? "none")];
  const lines =
    before.length + after.length < 70
      ? [`${label}${before} → ${after}`]
      : [label + before, `${"→ ".padStart(label.length)}${after}`];
  return lines.map(notACommand);
}

/** If a name is wider than the screen, its column moves to the end so that the numbers stay visible. */
function withLongNameLast(section: Section): Section {
  if (section.rows.every(({ cells }) => (cells[0]?.length ?? 0) <= LONG_NAME)) return section;
  const rotated = <T>(items: T[]) => [...items.slice(1), ...items.slice(0, 1)];
  const rows = section.rows.map(({ cells, notes }) => ({ cells: rotated(cells), notes }));
  return { ...section, columns: rotated(section.columns), rows };
}

async function sectionLines(
  { verdict, title, reason, columns, rows, omitted }: Section,
  paint: Paint,
  hint: string,
): Promise<string[]> {
  const right = columns.map(
    ({ kind }, at) => kind === "number" || rows.every(({ cells }) => /^[\d.]*$/.test(cells[at] ?? "")),
  );
  const [header = "", ...lines] = await grid(
    [columns.map((column) => column.header), ...rows.map(({ cells }) => cells)],
    right,
  );
  return [
    "",
    paint(STYLES[verdict] ?? "bold", title) + (reason ? `: ${visible(reason)}` : ""),
    paint("dim", header),
    ...lines.flatMap((line, at) => [
      line,
      ...(rows[at]?.notes ?? []).flatMap(noteLines).map((note) => paint("dim", note)),
    ]),
    ...(omitted > 0 ? [`  and ${grouped(omitted)} more${hint}`] : []),
  ];
}

function openingLines({ comparison, labels, pull }: ComparisonReport, paint: Paint): string[] {
  const outcome = outcomeShown(comparison, pull);
  const overall = overallOf(comparison);
  return [
    `${paint(STYLES[outcome] ?? "bold", outcome.toUpperCase())}  ${visible(headlineOf(comparison))}`,
    ...waiversOf(comparison).map((waiver) => paint("yellow", visible(waiver))),
    logLine(`${labels.current} against ${labels.baseline}${overall ? `: ${overall}` : ""}`),
    ...[...explanationOf(comparison), ...environmentOf(comparison)].map(visible),
    ...(comparison.pattern ? ["", paint("bold", visible(patternOf(comparison.pattern)))] : []),
  ];
}

/** The warnings are left out: on a terminal they go to standard error. */
export async function terminalReport(report: ComparisonReport, colour = false): Promise<string> {
  const paint = painter(colour);
  const { shared, sections } = sectionsOf(report);
  const notes = unlistedNotes(report);
  const closing = [
    ...(shared.length > 0 ? wrapped(["Every row has", ...shared]) : []),
    ...(notes ? [visible(`${notes}${allHint(report, "shows them")}.`)] : []),
    ...(report.all ? [] : uncountedOf(report.comparison, undefined, allHint(report, "says why")).map(visible)),
    ...warmupOf(report),
  ];
  const snippets = snippetsOf(report).map(({ lead, lines }) => [lead, ...lines.map(indented)]);
  const why = (report.explanations ?? []).map((explanation) => {
    const [title = "", ...causes] = whyLines(explanation, report.all);
    return [paint("bold", title), ...causes];
  });
  const advice = adviceOf(report).map(visible);
  const lines = [
    openingLines(report, paint),
    ...logsOf(report, quotedName).map(({ verdict, title, names, lines }) => [
      "",
      `${paint(STYLES[verdict] ?? "bold", title)}: ${visible(names)}`,
      ...lines.map(indented),
    ]),
    ...(await Promise.all(
      [...sections, ...frontierSections(report)].map((section) =>
        sectionLines(withLongNameLast(section), paint, allHint(report, "lists every row")),
      ),
    )),
    ...[...why, closing, ...snippets, advice].filter((block) => block.length > 0).map((block) => ["", ...block]),
  ];
  return `${lines.flat().join("\n")}\n`;
}
