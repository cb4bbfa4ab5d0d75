// The overview's summary of recent changes: a headline, and the changes that series made together.

import { isAlarm } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { shortCommit } from "../../model/history.js";
import { grouped, listed, plural } from "../../model/text/words.js";
import { bySeverity } from "../../reports/dashboard/data.js";
import { element, muted } from "../dom.js";
import { contextList } from "./context.js";
import { dashboard, dayAt, type Entry, movesOf, rangeLink, type SeriesMove } from "./history.js";
import { moveRow, paged, seriesLink } from "./lists.js";

const SHALLOW = "Some commits are not listed, since this page was written from a checkout that lacks them.";
const RECENT_COMMITS = 30;
const [FIRST_GROUPS, FIRST_ROWS] = [3, 4];

export const isRecent = ({ context }: SeriesMove): boolean => context.age < RECENT_COMMITS;
export const isOpenRegression = ({ move }: SeriesMove): boolean => isAlarm(move) && !move.undone && !move.follows;

/** A rate that only repeats its time is marked on its own chart, and not listed here. */
const listedMoves = (entries: Entry[]) => entries.flatMap(movesOf).filter(({ move }) => !move.follows);

/** Counts the changes of each kind. Series that moved together count once. */
function counted(recent: SeriesMove[]): string {
  const count = (holds: (change: SeriesMove) => unknown, unconfirmed?: true) =>
    new Set(recent.flatMap((each) => (each.context.unconfirmed === unconfirmed && holds(each) ? each.context : [])))
      .size;
  const isWorse = ({ move }: SeriesMove) => isAlarm(move);
  const isBetter = ({ move }: SeriesMove) => move.verdict === "improved";
  const isWaived = ({ move }: SeriesMove) => move.verdict === "regressed" && move.waived;
  const some = (number: number, noun: string, note = "") => (number > 0 ? [plural(number, noun) + note] : []);
  const undone = count(isWorse) - count(isOpenRegression);
  const worse = [
    ...some(count(isWorse), "regression", undone > 0 ? ` (${grouped(undone)} since undone)` : ""),
    ...some(count(isWorse, true), "unconfirmed regression"),
    ...some(count(isWaived) + count(isWaived, true), "waived regression"),
  ];
  return listed([
    ...(worse.length > 0 ? worse : ["No regressions"]),
    ...some(count(isBetter), "improvement"),
    ...some(count(isBetter, true), "unconfirmed improvement"),
  ]);
}

export function headline(entries: Entry[]): HTMLElement {
  const longest = Math.max(...dashboard.suites.map(({ commits }) => commits.length));
  const recent = listedMoves(entries).filter(isRecent);
  if (recent.length === 0 && entries.every(({ state }) => state === "stopped"))
    return element("h1", { class: "doubt" }, "Every series has stopped");
  if (recent.length === 0 && longest < 10) return element("h1", {}, "Too few runs to tell what moved");
  const alarms = recent.filter(({ move }) => isAlarm(move));
  const tone = alarms.some(({ context }) => !context.unconfirmed) ? "worse" : alarms.length > 0 ? "doubt" : "";
  const said = recent.length > 0 ? counted(recent) : "Nothing moved";
  const lengths = new Set(entries.flatMap(({ state, suite }) => (state === "stopped" ? [] : suite.commits.length)));
  const whose = lengths.size > 1 ? "each suite's" : "the";
  return element("h1", { class: tone }, `${said} in ${whose} last ${Math.min(RECENT_COMMITS, longest)} commits`);
}

function row(change: SeriesMove): HTMLElement {
  const { benchmark, metric } = change.entry;
  return moveRow(change, seriesLink(change.entry, benchmark), ` ${metric}`);
}

function group(changes: SeriesMove[]): HTMLElement {
  const { entry, context } = changes[0] as SeriesMove;
  const notes = [
    dayAt(entry.suite, context.to),
    dashboard.suites.length > 1 && entry.suite.name,
    changes.length > 1 && `${grouped(changes.length)} series`,
    context.recovered && `recovered at ${shortCommit(context.recovered)}`,
    context.unconfirmed && "more runs will tell whether it lasts",
  ];
  const unsure = !context.unconfirmed && !context.exact;
  const heading = element(
    "h3",
    {},
    context.kind === "drift" ? "Drift in " : unsure ? "Near " : "In ",
    rangeLink(entry.suite, context),
    muted(` · ${notes.filter(Boolean).join(" · ")}`),
  );
  const rows = paged(element("ul"), changes, row, FIRST_ROWS, "More changes");
  return element("section", { class: "group" }, heading, ...rows, ...contextList(context));
}

/** Groups the series that moved together, newest first. */
function groupsOf(changes: SeriesMove[]): SeriesMove[][] {
  const sorted = changes.toSorted((a, b) => bySeverity(a.move, b.move));
  const groups = [...groupBy(sorted, ({ context }) => context)];
  return groups.sort(([a], [b]) => a.age - b.age).map(([, group]) => group);
}

/** Lists the changes. Recent regressions that have not been undone come first, and of those the confirmed ones. */
export function movedList(entries: Entry[]): Node[] {
  const changes = listedMoves(entries);
  const urgency = (some: SeriesMove[]) => (some.some(isOpenRegression) ? (some[0]?.context.unconfirmed ? 1 : 2) : 0);
  const recent = groupsOf(changes.filter(isRecent)).sort((a, b) => urgency(b) - urgency(a));
  const earlier = groupsOf(changes.filter((change) => !isRecent(change)));
  const lists = [
    ...paged(element("div"), recent, group, FIRST_GROUPS, "More commits"),
    ...paged(element("div"), earlier, group, 0, "Earlier commits"),
  ];
  if (changes.some(({ context }) => context.commitCount === undefined))
    lists.push(element("p", { class: "muted help" }, SHALLOW));
  return changes.length > 0 ? [element("h2", {}, "What moved"), element("div", { class: "moved" }, ...lists)] : [];
}
