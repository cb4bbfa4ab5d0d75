// What is known about a change besides its size: its commits, what else changed there, and what its series share.

import type { Difference } from "../../model/comparison.js";
import { plural } from "../../model/text/words.js";
import type { Context } from "../../reports/dashboard/data.js";
import { element, muted } from "../dom.js";
import { commitLink } from "./history.js";
import { paged } from "./lists.js";

const FIRST_LINES = 5;

const code = (text: string) => element("code", {}, text);

function differenceLine({ name, baseline, current }: Difference, ...rest: Node[]): HTMLElement {
  const side = (value: string | null) => (value === null ? muted("none") : code(value));
  return element("li", {}, `${name}: `, side(baseline), " → ", side(current), ...rest);
}

const noteLine = (note: Context["notes"][number]) => differenceLine(note, muted(` in ${note.where}`));

function commitLines({ commits, commitCount = commits.length }: Context): Node[] {
  const line = ({ commit, subject, author }: Context["commits"][number]) =>
    element("li", {}, commitLink(commit), " ", element("bdi", {}, subject), muted(` · ${author}`));
  const unlisted = commitCount - commits.length;
  const rest = unlisted > 0 ? [muted(`The range holds ${plural(commitCount, "commit")} in all.`)] : [];
  return [...paged(element("ul"), commits, line, FIRST_LINES, "More of the range"), ...rest];
}

/** A list of the facts that are known, or nothing if none is. */
export function contextList(context: Context): HTMLElement[] {
  const { commits, environment, notes, shared } = context;
  const facts: [string, false | undefined | "" | (Node | string)[]][] = [
    ["In common", shared && [shared]],
    ["Commits", commits.length > 0 && commitLines(context)],
    ["Environment", environment.length > 0 && [element("ul", {}, ...environment.map((each) => differenceLine(each)))]],
    ["Notes", notes.length > 0 && paged(element("ul"), notes, noteLine, FIRST_LINES, "More notes")],
  ];
  const items = facts.flatMap(([name, said]) => (said ? [element("dt", {}, name), element("dd", {}, ...said)] : []));
  return items.length > 0 ? [element("dl", { class: "context" }, ...items)] : [];
}
