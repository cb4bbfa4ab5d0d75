// A history on a terminal: its runs, one benchmark's values, and its steps and drift.

import type { ChangeGroup, RunSummary, StoppedSuite, Timeline, Track } from "../../model/analyses/timeline.js";
import type { Difference } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { describeSuite, shortCommit } from "../../model/history.js";
import { dayOf } from "../../model/text/duration.js";
import { formatChange, formatValue, grouped, plural } from "../../model/text/words.js";
import { logLine, visible } from "../escape.js";
import { cappedGrid, grid, omittedLines } from "../terminal-text.js";
import { changeCells, commitsText, groupsToList, lastRunText, notesOf, rangeText, sharedText } from "./wording.js";

const MAX_ROWS = 20;
const BARS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 80;

const minuteOf = (date: string): string => date.slice(0, 16).replace("T", " ");

const newestRows = (header: string[], rows: string[][], right: boolean[], all: boolean) =>
  cappedGrid([header, ...rows.toReversed()], right, all ? Infinity : MAX_ROWS, "older");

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
    const change = before ? formatChange(value / before - 1) : "";
    return [shortCommit(commit), minuteOf(date), formatValue(value, track.unit), change];
  });
  return [
    logLine(`${track.benchmark} (${track.metric}), ${describeSuite(timeline)}`),
    `  ${sparkline(points.slice(-SPARK_WIDTH).map(({ value }) => value))}`,
    ...(await newestRows(["commit", "date (UTC)", "value", "change"], rows, [false, false, true, true], all)),
  ];
}

const MAX_PER_GROUP = 10;

async function groupLines(group: ChangeGroup, all: boolean): Promise<string[]> {
  const { date, changes, environment, commits, commitCount } = group;
  const some = <T>(items: T[]) => (all ? items : items.slice(0, MAX_PER_GROUP));
  const cut = (lines: string[]) => [...some(lines), ...omittedLines(lines.length - some(lines).length, "more", "")];
  const changed = ({ name, baseline, current }: Difference) => `${name}: ${baseline} → ${current}`;
  const rows = some(changes).map((one) => [one.verdict, `${one.benchmark} (${one.metric})`, ...changeCells(one)]);
  const context = [
    sharedText(group, String) ?? [],
    cut(environment.map((one) => `Environment, ${changed(one)}`)),
    cut(notesOf(group, String).map((note) => `In ${note.where}, ${changed(note)}`)),
    commitsText(group),
  ];
  const listed = some(commits).map(({ commit, author, subject }) => [shortCommit(commit), author, subject]);
  const unlisted = (commitCount ?? 0) - listed.length;
  return [
    visible(`  ${rangeText(group)}, ${dayOf(date)}, ${describeSuite(group)}`),
    ...(await grid(rows, [false, false, false, true])).map((row) => `  ${row}`),
    ...omittedLines(changes.length - rows.length, "more", "    "),
    ...context.flat().map((line) => `    ${visible(line)}`),
    ...(await grid(listed)).map((row) => `    ${row}`),
    ...(unlisted > 0 ? [`      and ${grouped(unlisted)} more; \`git log ${rangeText(group)}\` lists every one`] : []),
  ];
}

/** Lists the unconfirmed jumps, the steps and the drifts, each newest first. */
export async function changeLines(groups: ChangeGroup[], all = false): Promise<string[]> {
  const byNoun = groupBy(groups, ({ kind, unconfirmed }) => (unconfirmed ? "unconfirmed jump" : kind));
  const lines: string[] = [];
  for (const noun of ["unconfirmed jump", "step", "drift"] as const) {
    const own = byNoun.get(noun);
    if (!own) continue;
    const listed = groupsToList(own, all);
    const series = own.reduce((count, { changes }) => count + changes.length, 0);
    lines.push(plural(own.length, noun) + (series > own.length ? `, in ${grouped(series)} series` : ""));
    for (const group of listed) lines.push(...(await groupLines(group, all)));
    lines.push(...omittedLines(own.length - listed.length), "");
  }
  return lines;
}

export function stoppedLines(stopped: StoppedSuite[]): string[] {
  if (stopped.length === 0) return [];
  const lines = stopped.map((one) => visible(`  ${describeSuite(one)} ${lastRunText(one)}`));
  return [`${plural(stopped.length, "suite has", "suites have")} stopped reporting`, ...lines, ""];
}
