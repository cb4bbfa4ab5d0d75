// Steps and drift on a terminal.

import { groupBy } from "../model/group.js";
import { describeLine, shortCommit } from "../model/history.js";
import type { Change } from "../model/timeline.js";
import { isAlarm } from "../model/timeline.js";
import { formatChange, formatValue, grouped, plural, quoted } from "../model/words.js";
import { visible } from "./escape.js";
import { grid } from "./grid.js";

const MOST_GROUPS = 10;
const MOST_ROWS = 10;

function headingOf(change: Change): string {
  const { from, commit, date } = change;
  return visible(`${shortCommit(from)}..${shortCommit(commit)}, ${date.slice(0, 10)}, ${describeLine(change)}`);
}

function rowOf({ verdict, benchmark, metric, unit, before, now, change, waived }: Change): string[] {
  return [
    verdict,
    `${benchmark} (${metric})`,
    `${formatValue(before, unit)} → ${formatValue(now, unit)}`,
    change === null ? "" : formatChange(change),
    waived ? `waived${waived.by ? ` by ${waived.by}` : ""}: ${quoted(waived.reason)}` : "",
  ];
}

const more = (count: number, indent: string) =>
  count > 0 ? [`${indent}and ${grouped(count)} more; --all lists every one`] : [];

async function groupLines(heading: string, changes: Change[], all: boolean): Promise<string[]> {
  const size = ({ change }: Change) => Math.abs(change ?? Number.MAX_VALUE);
  const sorted = changes.toSorted((a, b) => Number(isAlarm(b)) - Number(isAlarm(a)) || size(b) - size(a));
  const shown = all ? sorted : sorted.slice(0, MOST_ROWS);
  const rows = await grid(shown.map(rowOf), [false, false, false, true]);
  return [`  ${heading}`, ...rows.map((row) => `  ${row}`), ...more(sorted.length - shown.length, "    ")];
}

/** Changes of one kind by commit range, newest first. Where not all fit, unwaived regressions have the room. */
export async function changeLines(noun: string, changes: Change[], all = false): Promise<string[]> {
  if (changes.length === 0) return [];
  const groups = [...groupBy(changes.toReversed(), headingOf)];
  const pressing = groups.toSorted(([, a], [, b]) => Number(b.some(isAlarm)) - Number(a.some(isAlarm)));
  const room = new Set(all ? groups : pressing.slice(0, MOST_GROUPS));
  const lines = groups.filter((group) => room.has(group)).map(([heading, some]) => groupLines(heading, some, all));
  return [
    plural(changes.length, noun),
    ...(await Promise.all(lines)).flat(),
    ...more(groups.length - room.size, "  "),
    "",
  ];
}
