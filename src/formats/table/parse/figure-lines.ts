// Turns lines such as `embed: 140.5 ms` into long tables, one for each caption.

import { groupBy } from "../../../model/group.js";
import { withoutSecrets } from "../../../model/text/secrets.js";
import { parseUnit } from "../../../model/units.js";
import { parseHeader } from "../headers.js";
import type { Table } from "../table.js";
import { hasWord, NAMES, namesParameter, spelt, WORDS } from "../vocabulary.js";
import { captionIn, withoutRepeatNumber } from "./captions.js";

const LINE = /^[\s*•-]{0,20}(\S.{0,120}?) {0,60}(?::| =| took| ->) +(\S.{0,300})$/;
const FIGURE =
  /^(?:([a-z][\w ]{0,30}?)(?: ?[=:] *| +))?(\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?: ?(?:±|\+\/-) ?[\d.]+)? ?([a-zµμ][\w/ ]{0,30})?$/i;
/** The summary of a test runner or a build tool. The times in such a log are not benchmarks. */
const OTHER_TOOL =
  /\b\d+ (passed|passing|failing)\b|^Test Suites:|BUILD (SUCCESS|FAIL)|^Ran \d+ tests? in|^(#|ℹ) pass \d/;
/** How often a benchmark ran, which one that tunes itself changes with its speed. */
const LOOP_COUNT = / ?[([]\d[\d,]* (iter(ation)?s|loops|runs|rounds|samples)[)\]]/i;

/** A row of name, metric, value and unit for each figure on the line. */
function rowsIn(line: string): string[][] {
  const [, label, rest = ""] =
    (line.length < 500 && /(:| =| took| ->) .*\d/.test(line) && LINE.exec(line.trimEnd().replace(/\.$/, ""))) || [];
  if (label === undefined) return [];
  const words = spelt(label);
  if (words.split("_").length > 10 || hasWord(words, WORDS.chore, WORDS.setting)) return [];
  const name = withoutSecrets(withoutRepeatNumber(label.replace(/^\[?(INFO|DEBUG)\]?(:| -)? /, "")));
  const pieces = rest
    .split(/, |[|;()]|\s{2,}(?![a-zµμ/]+(?:$|[\s,]))|(?<=\d ?[nuµm]?s) (?=\w+ ?[=:])/i)
    .filter((piece) => piece.trim() !== "");
  const figures = pieces.map((piece) => {
    const [, metric = "", value, written] = FIGURE.exec(piece.trim()) ?? [];
    const unit = written ?? (/[_([/]/.test(metric || label) ? parseHeader(metric || label).unit : "");
    return value !== undefined && parseUnit(unit).better !== "unknown" ? [name, metric, value, unit] : undefined;
  });
  return figures[0] ? figures.filter((row) => row !== undefined) : [];
}

/** A line such as `checksum: 81f3` may change from run to run, unless it opens a paragraph or names a parameter. */
function mayBeCaption(line: string, previous = ""): boolean {
  const [, label, value = ""] = /^([^:]*): +(\S.*)/.exec(line) ?? [];
  return label === undefined || namesParameter(label) || (!/\w/.test(previous) && !/^\d*\.\d/.test(value));
}

/** Drops the count from `sort (1234 iterations)`, unless it tells two lines apart. */
function dropLoopCounts(rows: string[][]): void {
  for (const [name, alike] of groupBy(rows, ([written = ""]) => written.replace(LOOP_COUNT, "")))
    if (name !== "" && alike.every(([written]) => written === alike[0]?.[0])) for (const row of alike) row[0] = name;
}

export function figureLines(lines: string[]): Table[] {
  const tables: (Table & { rows: string[][] })[] = [];
  let caption: string | undefined;
  let latest = -1;
  let open: { rows: string[][]; numbers: number[] } | undefined;
  for (const [at, line] of lines.entries()) {
    const rows = rowsIn(line);
    if (rows.length === 0) continue;
    let title: string | undefined;
    for (let above = at - 1; above > latest && title === undefined; above--)
      if (mayBeCaption(lines[above] ?? "", lines[above - 1])) title = captionIn(lines[above] ?? "");
    if (title !== undefined && title !== caption) [caption, open] = [title, undefined];
    latest = at;
    if (!open) {
      const numbers: number[] = [];
      open = { rows: [], numbers };
      const lineOf = (row: number) => numbers[row] ?? at + 1;
      tables.push({ header: ["name", "metric", "value", "unit"], rows: open.rows, separator: " ", caption, lineOf });
    }
    open.rows.push(...rows);
    open.numbers.push(...rows.map(() => at + 1));
  }
  for (const { rows } of tables) dropLoopCounts(rows);
  // Any tool may say how long it ran, or how much memory the machine has.
  const isBenchmark = ([name = "", , value = "", unit = ""]: string[]) =>
    parseUnit(unit).better === "higher" ||
    (parseUnit(unit).base === "s" && !NAMES.wholeRun.test(spelt(name)) && !/^\d0*$/.test(value));
  const found = tables.some(({ rows }) => rows.some(isBenchmark));
  return found && !lines.some((line) => OTHER_TOOL.test(line)) ? tables : [];
}
