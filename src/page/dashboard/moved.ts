// The overview's summary of recent changes: a headline, and the changes grouped by commit range.

import { isAlarm } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { grouped, listed, plural } from "../../model/words.js";
import { bySeverity } from "../../reports/dashboard/data.js";
import { element } from "../dom.js";
import { dashboard, dayAt, type Entry, movesOf, rangeLink, type SeriesMove } from "./history.js";
import { moveRow, paged } from "./lists.js";
import { linkTo } from "./view.js";

const RECENT_COMMITS = 30;
const [FIRST_GROUPS, FIRST_ROWS] = [3, 4];

const ageOf = ({ entry, move }: SeriesMove) => entry.suite.commits.length - 1 - move.to;
export const isRecent = (change: SeriesMove): boolean => ageOf(change) < RECENT_COMMITS;

export function headline(entries: Entry[]): HTMLElement {
  const longest = Math.max(...dashboard.suites.map(({ commits }) => commits.length));
  if (longest < 10) return element("h1", {}, "Too few runs to tell what moved");
  const recent = entries.flatMap(movesOf).filter(isRecent);
  const moves = recent.map(({ move }) => move);
  const undone = recent.filter((each) => each.undone && isAlarm(each.move)).length;
  const [worse, better] = [moves.filter(isAlarm).length, moves.filter(({ verdict }) => verdict === "improved").length];
  const waived = moves.filter((move) => move.verdict === "regressed" && move.waived).length;
  const parts = [
    worse > 0
      ? plural(worse, "regression") + (undone > 0 ? ` (${grouped(undone)} since undone)` : "")
      : waived === 0 && "No regressions",
    waived > 0 && plural(waived, "waived regression"),
    better > 0 && plural(better, "improvement"),
  ];
  const said = moves.length > 0 ? listed(parts.flatMap((part) => part || [])) : "Nothing moved";
  return element(
    "h1",
    worse > 0 ? { class: "worse" } : {},
    `${said} in the last ${Math.min(RECENT_COMMITS, longest)} commits`,
  );
}

function row(change: SeriesMove): HTMLElement {
  const { key, benchmark, metric } = change.entry;
  return moveRow(change, element("a", { href: linkTo({ series: key }) }, benchmark), ` ${metric}`);
}

function group(changes: SeriesMove[]): HTMLElement {
  const { entry, move } = changes[0] as SeriesMove;
  const notes = [dayAt(entry.suite, move.to), ...(dashboard.suites.length > 1 ? [entry.suite.name] : [])];
  const unsure = move.kind === "step" && !changes.some((each) => each.move.exact);
  const heading = element(
    "h3",
    {},
    move.kind === "drift" ? "Drift in " : unsure ? "Near " : "In ",
    rangeLink(entry.suite, move),
    element("span", { class: "muted" }, ` · ${notes.join(" · ")}`),
  );
  return element(
    "section",
    { class: "group" },
    heading,
    ...paged(element("ul"), changes, row, FIRST_ROWS, "More changes"),
  );
}

/** Groups changes by commit range, newest first. */
function groupsOf(changes: SeriesMove[]): SeriesMove[][] {
  const rangeOf = ({ entry: { suite }, move }: SeriesMove) => [move.kind, move.from, move.to, suite.name].join();
  const age = ([first]: SeriesMove[]) => (first ? ageOf(first) : 0);
  const sorted = changes.toSorted((a, b) => bySeverity(a.move, b.move));
  return [...groupBy(sorted, rangeOf).values()].sort((a, b) => age(a) - age(b));
}

/** Lists the changes. Recent regressions that have not been undone come first. */
export function movedList(entries: Entry[]): Node[] {
  const changes = entries.flatMap(movesOf);
  const hasOpenRegression = (some: SeriesMove[]) => Number(some.some(({ move, undone }) => isAlarm(move) && !undone));
  const recent = groupsOf(changes.filter(isRecent)).sort((a, b) => hasOpenRegression(b) - hasOpenRegression(a));
  const earlier = groupsOf(changes.filter((change) => !isRecent(change)));
  const lists = [
    ...paged(element("div"), recent, group, FIRST_GROUPS, "More commits"),
    ...paged(element("div"), earlier, group, 0, "Earlier commits"),
  ];
  return changes.length > 0 ? [element("h2", {}, "What moved"), element("div", { class: "moved" }, ...lists)] : [];
}
