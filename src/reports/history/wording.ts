// The words for a change and its context, which the terminal and Markdown share.

import type { Change, ChangeGroup, StoppedSuite } from "../../model/analyses/timeline.js";
import type { Difference } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { shortCommit } from "../../model/history.js";
import { dayOf } from "../../model/text/duration.js";
import { formatChange, formatValue, plural, quoted } from "../../model/text/words.js";
import type { Waiver } from "../../model/waiver.js";
import { patternOf } from "../comparison/wording.js";
import type { Escape } from "../escape.js";

const MAX_GROUPS = 10;

/** Whether it is a regression that nobody has accepted, and that is still there. */
const isOpen = ({ verdict, waived, recovered }: ChangeGroup) => verdict === "regressed" && !waived && !recovered;

/** The groups to list, newest first. If not all fit, regressions take priority, and above all the open ones. */
export function groupsToList(groups: ChangeGroup[], all: boolean): ChangeGroup[] {
  const rank = (group: ChangeGroup) => Number(isOpen(group)) + Number(group.verdict === "regressed" && !group.waived);
  const newestFirst = groups.toReversed();
  const listed = new Set(newestFirst.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_GROUPS));
  return newestFirst.filter((group) => all || listed.has(group));
}

export const rangeText = ({ from, commit }: ChangeGroup) => `${shortCommit(from)}..${shortCommit(commit)}`;

export const waiverText = ({ by, reason }: Waiver) => `waived${by ? ` by ${by}` : ""}: ${quoted(reason)}`;

/** The cells of a series' row: its levels, its change, and what has become of it. */
export function changeCells({ unit, before, now, change, waived, recovered, unconfirmed }: Change): string[] {
  const states = [
    unconfirmed && "unconfirmed",
    recovered && `recovered at ${shortCommit(recovered)}`,
    waived && waiverText(waived),
  ];
  return [
    `${formatValue(before, unit)} → ${formatValue(now, unit)}`,
    change === null ? "" : formatChange(change),
    states.filter(Boolean).join(", "),
  ];
}

/** The sentence on what the benchmarks that moved share. */
export function sharedText({ pattern, verdict }: ChangeGroup, code: Escape): string | undefined {
  return pattern && patternOf(pattern, code, verdict === "ungated" ? "changed" : verdict);
}

/** Each changed note once, with the benchmark that has it, or how many do. */
export function notesOf({ notes }: ChangeGroup, code: Escape): (Difference & { where: string })[] {
  const alike = groupBy(notes, ({ name, baseline, current }) => JSON.stringify([name, baseline, current]));
  return [...alike.values()].map(([note, ...others]) => ({
    ...note,
    where: others.length > 0 ? plural(others.length + 1, "benchmark") : code(note.benchmark),
  }));
}

/** The words that introduce a group's commits. */
export function commitsText({ commitCount, commits, exact, kind }: ChangeGroup): string {
  if (commitCount === undefined)
    return `This checkout lacks ${commits.length > 0 ? "a part of " : ""}the range. Fetch the whole history to list its commits.`;
  const doubt = exact || kind === "drift" ? "" : ", though noise may have put the step a few runs off";
  return `${plural(commitCount, "commit")} in the range${doubt}:`;
}

export function lastRunText({ commit, date, commitsSince, atLeast }: StoppedSuite): string {
  return `last ran on ${dayOf(date)} at ${shortCommit(commit)}, ${atLeast ? "at least " : ""}${plural(commitsSince, "commit")} ago`;
}
