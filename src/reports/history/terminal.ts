// A history on a terminal: its runs, one benchmark's values, and its steps and drift.

import { type Change, isAlarm, type RunSummary, type Timeline, type Track } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { describeSuite, shortCommit } from "../../model/history.js";
import { formatChange, formatValue, grouped, plural, quoted } from "../../model/words.js";
import { notACommand, visible } from "../escape.js";
import { grid, omittedLines } from "../terminal-text.js";

const MAX_ROWS = 20;
const BARS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 80;

const minuteOf = (date: string): string => date.slice(0, 16).replace("T", " ");

async function newestRows(header: string[], rows: string[][], right: boolean[], all: boolean): Promise<string[]> {
  const shown = (all ? rows : rows.slice(-MAX_ROWS)).toReversed();
  return [...(await grid([header, ...shown], right)), ...omittedLines(rows.length - shown.length, "older")];
}

/** A table of stored runs, newest first. */
export function runLines(runs: RunSummary[], all = false): Promise<string[]> {
  const rows = runs.map(({ id, commit, date, suite, machine, measurements, shard, state }) => [
    shortCommit(id),
    shortCommit(commit),
    minuteOf(date),
    suite,
    machine,
    measurements === undefined ? "" : grouped(measurements),
    [shard && `shard ${shard}`, state !== "kept" && state].filter(Boolean).join(", "),
  ]);
  const header = ["run", "commit", "date (UTC)", "suite", "machine", "measurements", ""];
  const right = header.map((_, at) => at === header.length - 2);
  return newestRows(header, rows, right, all);
}

function sparkline(values: number[]): string {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => BARS[Math.round(((value - least) / (most - least || 1)) * (BARS.length - 1))]).join("");
}

export async function trackLines(timeline: Timeline, track: Track, all = false): Promise<string[]> {
  const points = timeline.commits.flatMap((point, at) => {
    const value = track.values[at];
    return typeof value === "number" ? { ...point, value } : [];
  });
  const rows = points.map(({ commit, date, value }, at) => {
    const before = points[at - 1]?.value;
    return [
      shortCommit(commit),
      minuteOf(date),
      formatValue(value, track.unit),
      before ? formatChange(value / before - 1) : "",
    ];
  });
  return [
    notACommand(visible(`${track.benchmark} (${track.metric}), ${describeSuite(timeline)}`)),
    `  ${sparkline(points.slice(-SPARK_WIDTH).map(({ value }) => value))}`,
    ...(await newestRows(["commit", "date (UTC)", "value", "change"], rows, [false, false, true, true], all)),
  ];
}

const MAX_GROUPS = 10;
const MAX_CHANGES_PER_GROUP = 10;

function headingOf(change: Change): string {
  const { from, commit, date } = change;
  return visible(`${shortCommit(from)}..${shortCommit(commit)}, ${date.slice(0, 10)}, ${describeSuite(change)}`);
}

function changeCells({ verdict, benchmark, metric, unit, before, now, change, waived }: Change): string[] {
  return [
    verdict,
    `${benchmark} (${metric})`,
    `${formatValue(before, unit)} → ${formatValue(now, unit)}`,
    change === null ? "" : formatChange(change),
    waived ? `waived${waived.by ? ` by ${waived.by}` : ""}: ${quoted(waived.reason)}` : "",
  ];
}

async function groupLines(heading: string, changes: Change[], all: boolean): Promise<string[]> {
  const size = ({ change }: Change) => Math.abs(change ?? Number.MAX_VALUE);
  const sorted = changes.toSorted((a, b) => Number(isAlarm(b)) - Number(isAlarm(a)) || size(b) - size(a));
  const shown = all ? sorted : sorted.slice(0, MAX_CHANGES_PER_GROUP);
  const rows = await grid(shown.map(changeCells), [false, false, false, true]);
  return [
    `  ${heading}`,
    ...rows.map((row) => `  ${row}`),
    ...omittedLines(sorted.length - shown.length, "more", "    "),
  ];
}

/** Lists steps or drifts by commit range, newest first. If not all fit, unwaived regressions take priority. */
export async function changeLines(noun: string, changes: Change[], all = false): Promise<string[]> {
  if (changes.length === 0) return [];
  const groups = [...groupBy(changes.toReversed(), headingOf)];
  const regressionsFirst = groups.toSorted(([, a], [, b]) => Number(b.some(isAlarm)) - Number(a.some(isAlarm)));
  const listed = new Set(all ? groups : regressionsFirst.slice(0, MAX_GROUPS));
  const lines = groups.filter((group) => listed.has(group)).map(([heading, some]) => groupLines(heading, some, all));
  return [
    plural(changes.length, noun),
    ...(await Promise.all(lines)).flat(),
    ...omittedLines(groups.length - listed.size),
    "",
  ];
}
