// The content of a side-by-side report: a section for each metric, with several scales if the values differ widely.

import type { SideBySide, SideBySideRow } from "../../model/analyses/side-by-side.js";
import { groupBy } from "../../model/group.js";
import { formatChange, grouped, plural } from "../../model/words.js";
import type { BarGroup } from "../charts/grouped-bars.js";
import { configurationNames, fileNames } from "../naming.js";

/** A group gets another scale if its longest bar is less than this share of the longest bar on the current one. */
const MIN_SHARE = 1 / 12;
/** The most bars drawn, which fill some hundreds of pages. A million would take more memory than Node has. */
const MAX_BARS = 20_000;
const DIRECTIONS = { lower: "lower is better", higher: "higher is better", unknown: "not known which way is better" };

export interface Section {
  metric: string;
  direction: string;
  unit: string;
  /** A line for each file with its overall change from the first file. */
  summary: string[];
  /** The groups that share an axis, largest first. */
  scales: BarGroup[][];
}

export interface Outline {
  title: string;
  notes: string[];
  files: string[];
  sections: Section[];
}

function byScale(groups: BarGroup[]): BarGroup[][] {
  const sizeOf = ({ figures }: BarGroup) =>
    Math.max(0, ...figures.map((figure) => (typeof figure === "number" ? Math.abs(figure) : 0)));
  const tops: number[] = [];
  for (const size of groups.map(sizeOf).sort((a, b) => b - a)) {
    if (size > 0 && size < (tops.at(-1) ?? Number.POSITIVE_INFINITY) * MIN_SHARE) tops.push(size);
  }
  const topOf = (size: number) => (size > 0 ? tops.findLast((top) => top >= size) : tops[0]) ?? 0;
  const scales = groupBy(groups, (group) => topOf(sizeOf(group)));
  return [...scales].sort(([a], [b]) => b - a).map(([, scale]) => scale);
}

/** A file's change from the first, as the geometric mean of the ratios, so that every configuration counts equally. */
function againstFirst(rows: SideBySideRow[], files: string[], at: number): string[] {
  const logs = rows.flatMap(({ figures: { 0: first, [at]: own } }) =>
    typeof first === "number" && typeof own === "number" && first > 0 && own > 0 ? Math.log(own / first) : [],
  );
  if (at === 0 || logs.length < 2) return [];
  const change = formatChange(Math.expm1(logs.reduce((sum, log) => sum + log) / logs.length));
  return [`${files[at]}: ${change} (geometric mean of ${plural(logs.length, "configuration")})`];
}

export function outlineOf({ files: paths, rows: all }: SideBySide): Outline {
  const rows = all.slice(0, Math.ceil(MAX_BARS / paths.length));
  const files = fileNames(paths);
  const { names, shared } = configurationNames(rows);
  const metrics = groupBy(rows, ({ metric, unit, better }) => JSON.stringify([metric, unit, better]));
  const sections = [...metrics.values()].flatMap((alike): Section[] => {
    const groups = alike.map(({ benchmark, figures }) => ({ name: names.get(benchmark) ?? benchmark, figures }));
    return alike.slice(0, 1).map(({ metric, unit, better }) => ({
      metric,
      direction: DIRECTIONS[better],
      unit,
      summary: files.flatMap((_, at) => againstFirst(alike, files, at)),
      scales: byScale(groups),
    }));
  });
  const counts = `${plural(names.size, "configuration")}, ${plural(new Set(rows.map((row) => row.metric)).size, "metric")}.`;
  const notes = [files.length > 1 ? `${counts} Percentages are changes from ${files[0]}.` : counts];
  if (rows.length < all.length) {
    notes.push(
      `Only the first ${grouped(rows.length)} of ${plural(all.length, "row")} are drawn and averaged. Choose with --metric, or a rule's \`ignore\`.`,
    );
  }
  if (shared.length > 0) notes.push(`All configurations share: ${shared.join(" ")}`);
  const title = files.length > 1 ? `${plural(files.length, "file")} side by side` : files.join("");
  return { title, notes, files, sections };
}
