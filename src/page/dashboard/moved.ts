// What moved lately: the answer in a line, and the changes by commit.

import { groupBy } from "../../model/group.js";
import { listed, plural } from "../../model/words.js";
import { isAlarm } from "../../reports/dashboard/moves.js";
import { element } from "../dom.js";
import { dashboard, dayAt, type Entry, hashAt, rangeLink, type Sighting, sightingsOf } from "./history.js";
import { moveRow, paged } from "./lists.js";
import { linkTo } from "./view.js";

const LATELY = 30;
const [FIRST_GROUPS, FIRST_ROWS] = [3, 4];

const ageOf = ({ entry, move }: Sighting) => entry.suite.commits.length - 1 - move.to;
export const isRecent = (sighting: Sighting): boolean => ageOf(sighting) < LATELY;

/** Regressions first, and then by size. */
export function byWeight({ move: a }: Sighting, { move: b }: Sighting): number {
  return Number(isAlarm(b)) - Number(isAlarm(a)) || Math.abs(b.change ?? 1e9) - Math.abs(a.change ?? 1e9);
}

export function headline(entries: Entry[]): HTMLElement {
  const longest = Math.max(...dashboard.suites.map(({ commits }) => commits.length));
  if (longest < 10) return element("h1", {}, "Too few runs to tell what moved");
  const moves = entries
    .flatMap(sightingsOf)
    .filter(isRecent)
    .map(({ move }) => move);
  const [worse, better] = [moves.filter(isAlarm).length, moves.filter(({ verdict }) => verdict === "improved").length];
  const waived = moves.filter((move) => move.verdict === "regressed" && move.waived).length;
  const parts = [
    worse > 0 ? plural(worse, "regression") : waived === 0 && "No regressions",
    waived > 0 && plural(waived, "waived regression"),
    better > 0 && plural(better, "improvement"),
  ];
  const said = moves.length > 0 ? listed(parts.flatMap((part) => part || [])) : "Nothing moved";
  return element("h1", worse > 0 ? { class: "worse" } : {}, `${said} in the last ${Math.min(LATELY, longest)} commits`);
}

function row(sighting: Sighting): HTMLElement {
  const { key, benchmark, metric } = sighting.entry;
  return moveRow(sighting, element("a", { href: linkTo({ series: key }) }, benchmark), ` ${metric}`);
}

function group(sightings: Sighting[]): HTMLElement {
  const { entry, move } = sightings[0] as Sighting;
  const notes = [dayAt(entry.suite, move.to), ...(dashboard.suites.length > 1 ? [entry.suite.name] : [])];
  const unsure = move.kind === "step" && !sightings.some((each) => each.move.exact);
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
    ...paged(element("ul"), sightings, row, FIRST_ROWS, "changes"),
  );
}

/** Recent regressions come first, so that they are never behind the button. The rest are newest first. */
export function movedList(entries: Entry[]): Node[] {
  const sightings = entries.flatMap(sightingsOf).sort(byWeight);
  if (sightings.length === 0) return [];
  const rangeOf = ({ entry: { suite }, move }: Sighting) =>
    [move.kind, hashAt(suite, move.from), hashAt(suite, move.to), suite.name].join();
  const rank = ([first]: Sighting[]) =>
    first ? ageOf(first) - (isAlarm(first.move) && isRecent(first) ? LATELY : 0) : 0;
  const groups = [...groupBy(sightings, rangeOf).values()].sort((a, b) => rank(a) - rank(b));
  const title = sightings.some(isRecent) ? "What moved" : "What moved earlier";
  return [element("h2", {}, title), ...paged(element("div"), groups, group, FIRST_GROUPS, "commits")];
}
