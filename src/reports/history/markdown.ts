// A history's changes as Markdown, for a job's summary or an issue.

import type { ChangeGroup, HistoryReport } from "../../model/analyses/timeline.js";
import type { Difference } from "../../model/comparison.js";
import { type CommitLinks, type SuiteOnMachine, shortCommit } from "../../model/history.js";
import { dayOf } from "../../model/text/duration.js";
import { capitalised, grouped, plural } from "../../model/text/words.js";
import { markdownCode, markdownText } from "../escape.js";
import {
  changeCells,
  commitsText,
  groupsToList,
  lastRunText,
  notesOf,
  rangeText,
  sharedText,
  waiverText,
} from "./wording.js";

const MAX_ROWS = 20;
/** An issue's body has a limit, which one long subject or note must not use up. */
const MAX_TEXT = 200;

interface Options {
  links?: CommitLinks;
  all?: boolean;
}

const cut = (text: string) => (text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).replace(/\p{Cs}$/u, "")}…` : text);
const code = (text: string) => markdownCode(cut(text));
const suiteText = ({ suite, machine }: SuiteOnMachine) => `suite ${code(suite)} on machine ${code(machine)}`;
const linked = (text: string, address?: string) =>
  address ? `[${code(text)}](${address.replaceAll("(", "%28").replaceAll(")", "%29")})` : code(text);
export const commitLink = (commit: string, links?: CommitLinks) =>
  linked(shortCommit(commit), links && links.commit + encodeURIComponent(commit));
const differenceItem = ({ name, baseline, current }: Difference) =>
  `- ${code(name)}: ${code(baseline ?? "") || "none"} → ${code(current ?? "") || "none"}`;

/** The first of some lines as one block, and then how many of `total` are left out. */
function capped(lines: string[], all = false, total = lines.length, header: string[] = []): string[] {
  const shown = all ? lines : lines.slice(0, MAX_ROWS);
  const more = total > shown.length ? [`And ${grouped(total - shown.length)} more.`] : [];
  return shown.length > 0 ? [[...header, ...shown].join("\n"), ...more] : [];
}

function stateBlocks({ unconfirmed, waived, recovered }: ChangeGroup, links?: CommitLinks): string[] {
  return [
    unconfirmed ? "**Unconfirmed:** only the newest runs show it." : [],
    recovered ? `**Recovered** at ${commitLink(recovered, links)}.` : [],
    waived ? markdownText(`${capitalised(waiverText(waived))}.`) : [],
  ].flat();
}

/** One change with its context, and no heading. Names, subjects and authors are code spans, which mention nobody. */
export function groupMarkdown(group: ChangeGroup, { links, all }: Options = {}): string {
  const { kind, from, commit, date, changes, environment, commits, commitCount } = group;
  const range = linked(rangeText(group), links && `${links.range}${from}...${commit}`);
  const rows = changes.map((change) => {
    const names = [change.benchmark, change.metric].map((name) => markdownCode(cut(name), true));
    return `| ${[change.verdict, ...names, ...changeCells(change).map(markdownText)].join(" | ")} |`;
  });
  const header = ["| verdict | benchmark | metric | level | change | |", "| --- | --- | --- | --: | --: | --- |"];
  const list = (title: string, items: string[]) => (items.length > 0 ? [title, ...capped(items, all)] : []);
  const notes = notesOf(group, code).map((note) => `${differenceItem(note)} in ${note.where}`);
  const blocks = [
    `A ${kind} of ${plural(changes.length, "series", "series")} in ${range}, on ${dayOf(date)}, in ${suiteText(group)}.`,
    ...stateBlocks(group, links),
    ...capped(rows, all, rows.length, header),
    sharedText(group, code) ?? [],
    ...list("The environment changed:", environment.map(differenceItem)),
    ...list("Notes changed:", notes),
    commitsText(group),
    ...capped(
      commits.map((one) => `- ${commitLink(one.commit, links)} ${code(one.subject)} by ${code(one.author)}`),
      all,
      commitCount,
    ),
  ];
  return blocks.flat().join("\n\n");
}

function headingOf({ verdict, unconfirmed, recovered, waived, changes }: ChangeGroup): string {
  const state = [verdict, unconfirmed && "unconfirmed", recovered && "recovered", waived && "waived"].filter(Boolean);
  const others = changes.length > 1 ? ` and ${grouped(changes.length - 1)} more` : "";
  return `### ${capitalised(state.join(", "))}: ${code(changes[0]?.benchmark ?? "")}${others}`;
}

export function historyMarkdown(
  { groups, stopped, warnings }: Pick<HistoryReport, "groups" | "stopped" | "warnings">,
  options: Options = {},
): string {
  const listed = groupsToList(groups, options.all ?? false);
  const blocks = [
    `## ${groups.length > 0 ? plural(groups.length, "change") : "No changes"} in the history`,
    ...warnings.map((warning) => `> Warning: ${markdownText(warning)}`),
    ...(stopped.length > 0 ? ["### Stopped reporting"] : []),
    ...capped(
      stopped.map((one) => `- The ${suiteText(one)} ${lastRunText(one)}.`),
      options.all,
    ),
    ...listed.flatMap((group) => [headingOf(group), groupMarkdown(group, options)]),
    ...(listed.length < groups.length
      ? [`And ${plural(groups.length - listed.length, "more change")}; \`--all\` lists every one.`]
      : []),
  ];
  return `${blocks.join("\n\n")}\n`;
}
