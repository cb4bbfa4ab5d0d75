// The content of a side-by-side report: a section for each metric, with several scales if the values differ widely.

import type { SideBySide, SideBySideRow } from "../../model/analyses/side-by-side.js";
import { groupBy } from "../../model/group.js";
import { grouped, plural } from "../../model/text/words.js";
import { mean } from "../../stats/quantiles.js";
import type { BarGroup } from "../charts/grouped-bars.js";
import { fileNames, shortNames } from "../naming.js";
import { areSame, changeOf, differenceOf, marksOf } from "./marks.js";

/** A group gets another scale if its longest bar is less than this share of the longest bar on the current one. */
const MIN_SHARE = 1 / 12;
/** The most bars drawn, which fill some hundreds of pages. A million would take more memory than Node has. */
const MAX_BARS = 20_000;
/** A report of more rows than this, which fill some seven pages, charts only a few of each metric. */
const MAX_ROWS = 100;
/** How many rows such a report charts in all, and the least and the most for one metric. */
const [CHARTED, LEAST, MOST] = [36, 3, 12];
const DIRECTIONS = { lower: "lower is better", higher: "higher is better", unknown: "not known which way is better" };

export interface Section {
  metric: string;
  direction: string;
  unit: string;
  /** Every row of the metric, charted or not. */
  rows: SideBySideRow[];
  /** A line for each file with how it stands against the first, and one on what the chart leaves out. */
  summary: string[];
  /** The groups that share an axis, largest first. */
  scales: BarGroup[][];
}

export interface Outline {
  title: string;
  notes: string[];
  files: string[];
  /** The short name of each benchmark. */
  names: Map<string, string>;
  sections: Section[];
}

const sizeOf = ({ figures }: Pick<BarGroup, "figures">) =>
  Math.max(0, ...figures.map((figure) => (typeof figure === "number" ? Math.abs(figure) : 0)));

function byScale(groups: BarGroup[]): BarGroup[][] {
  const tops: number[] = [];
  for (const size of groups.map(sizeOf).sort((a, b) => b - a)) {
    if (size > 0 && size < (tops.at(-1) ?? Number.POSITIVE_INFINITY) * MIN_SHARE) tops.push(size);
  }
  const topOf = (size: number) => (size > 0 ? tops.findLast((top) => top >= size) : tops[0]) ?? 0;
  const scales = groupBy(groups, (group) => topOf(sizeOf(group)));
  return [...scales].sort(([a], [b]) => b - a).map(([, scale]) => scale);
}

/** A file's change from the first, as the geometric mean of the ratios, so that every benchmark counts equally. */
function meanChange(rows: SideBySideRow[], at: number): string[] {
  const logs = rows.flatMap(({ figures: { 0: first, [at]: own } }) =>
    typeof first === "number" && typeof own === "number" && first > 0 && own > 0 ? Math.log(own / first) : [],
  );
  if (at === 0 || logs.length < 2) return [];
  const ratio = Math.exp(mean(logs));
  const { change } = changeOf(1, ratio, rows[0]?.better ?? "unknown");
  return [`${change} (geometric mean of ${plural(logs.length, "benchmark")})`];
}

const STANDINGS = ["best", "better", "worse", "different", "the same", "failed", "missing", "in another unit"];

/** A line for each file, which counts all the rows and so covers those that are not charted. */
function summaryOf(rows: SideBySideRow[], files: string[]): string[] {
  if (rows.length < 2) return [];
  const counts = files.map(() => new Map<string, number>());
  for (const row of rows) {
    for (const [at, { best, tone }] of marksOf(row).entries()) {
      const [first, own = "missing"] = [row.figures[0], row.figures[at]];
      const count = (word: string) => counts[at]?.set(word, (counts[at].get(word) ?? 0) + 1);
      if (best) count("best");
      if (typeof own !== "number") count(own);
      else if (tone !== "muted") count(tone);
      else if (at > 0 && typeof first === "number") count(areSame(first, own) ? "the same" : "different");
    }
  }
  return files.flatMap((file, at) => {
    const tally = STANDINGS.flatMap((word) => {
      const count = counts[at]?.get(word);
      return count ? `${word} in ${grouped(count)}` : [];
    });
    const parts = [...meanChange(rows, at), tally.join(", ")].filter(Boolean);
    return parts.length > 0 ? `${file}: ${parts.join("; ")}` : [];
  });
}

/** The `most` rows where the files differ most, or the largest of a single file, with a sentence that says so. */
function leading(rows: SideBySideRow[], most: number): { charted: SideBySideRow[]; remark?: string } {
  if (rows.length <= most) return { charted: rows };
  const all = plural(rows.length, "benchmark");
  if (rows[0]?.figures.length === 1) {
    const charted = rows.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, most);
    return { charted, remark: `Charted: the ${most} largest of ${all}.` };
  }
  const differing = rows
    .map((row) => ({ row, difference: differenceOf(row.figures) }))
    .filter(({ difference }) => difference > 0)
    .sort((a, b) => b.difference - a.difference);
  if (differing.length === 0)
    return { charted: rows.slice(0, 1), remark: `The files agree in all ${all}. Charted: the first.` };
  const which = differing.length > most ? `the ${most} that differ most` : "only those";
  return {
    charted: differing.slice(0, most).map(({ row }) => row),
    remark: `The files differ in ${grouped(differing.length)} of ${all}. Charted: ${which}.`,
  };
}

/** With `all`, every row is charted, however long that makes the report. */
export function outlineOf({ files: paths, rows }: SideBySide, all = false): Outline {
  const files = fileNames(paths);
  const { names, shared } = shortNames(rows);
  const metrics = groupBy(rows, ({ metric, unit, better }) => JSON.stringify([metric, unit, better]));
  const share = Math.min(MOST, Math.max(LEAST, Math.floor(CHARTED / metrics.size)));
  const most = all || rows.length <= MAX_ROWS ? rows.length : share;
  const limit = Math.ceil(MAX_BARS / paths.length);
  let wanted = 0;
  const sections = [...metrics.values()].flatMap((alike): Section[] => {
    const { charted, remark } = leading(alike, most);
    const groups = charted
      .slice(0, Math.max(0, limit - wanted))
      .map(({ benchmark, figures, better }) => ({ name: names.get(benchmark) ?? benchmark, figures, better }));
    wanted += charted.length;
    return alike.slice(0, 1).map(({ metric, unit, better }) => ({
      metric,
      direction: DIRECTIONS[better],
      unit,
      rows: alike,
      summary: [...summaryOf(alike, files), ...(remark ? [remark] : [])],
      scales: byScale(groups),
    }));
  });
  const counts = `${plural(names.size, "benchmark")}, ${plural(new Set(rows.map((row) => row.metric)).size, "metric")}.`;
  const notes = [files.length > 1 ? `${counts} Percentages are changes from ${files[0]}.` : counts];
  const total = plural(rows.length, "row");
  if (wanted > limit) {
    notes.push(
      `Only the first ${grouped(limit)} of ${total} are drawn. The HTML report's table lists every row. Choose with --metric, or a rule's \`ignore\`.`,
    );
  } else if (wanted < rows.length) {
    notes.push(
      `The charts show ${grouped(wanted)} of ${total}. The HTML report's table lists every row, and --all charts them all.`,
    );
  }
  if (shared.length > 0) notes.push(`All benchmarks share: ${shared.join(" ")}`);
  const title = files.length > 1 ? `${plural(files.length, "file")} side by side` : files.join("");
  return { title, notes, files, names, sections };
}
