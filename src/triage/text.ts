// The words of an issue, and of a webhook's message.

import type { Bisection } from "../gate/running/paired.js";
import { type CommitLinks, DEFAULT_NAMES, type SuiteOnMachine, shortCommit } from "../model/history.js";
import { dayOf } from "../model/text/duration.js";
import { formatChange, formatValue, listed, plural } from "../model/text/words.js";
import { whyBlocks } from "../reports/comparison/causes.js";
import { changeCell, valueCell } from "../reports/comparison/wording.js";
import { markdownCode, markdownText, shellWord, visible } from "../reports/escape.js";
import { commitLink, groupMarkdown } from "../reports/history/markdown.js";
import { type Finding, isUnsettled, regressionsIn } from "./findings.js";
import type { Route } from "./routes.js";
import type { OwnIssue, State } from "./state.js";

/** In bytes. With the state, they keep a body under GitHub's limit of 65,536 characters. */
const MOST_BYTES = { description: 24_000, bisection: 5000 };

export type Event = "opened" | "bisected" | "closed";

/** Text with no markup to escape. A word joiner keeps it from mentioning anyone, or linking to anything. */
function plain(text: string, most: number): string {
  const characters = [...visible(text).replace(/[@#!](?=\w)|:(?=\/\/)/g, "$&\u2060")];
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : characters.join("");
}

/** As many whole lines as fit. */
function within(bytes: number, text: string): string {
  const cut = Buffer.from(text).subarray(0, bytes).toString();
  return cut === text ? text : `${cut.slice(0, Math.max(0, cut.lastIndexOf("\n")))}\n\nThe rest does not fit here.`;
}

function onMachine({ machine }: SuiteOnMachine): string {
  return machine === DEFAULT_NAMES.machine ? "" : ` on ${plain(machine, 40)}`;
}

/** An issue's title. It holds no measured value, so that it seldom needs editing. */
export function titleOf({ groups: [group], stopped }: Finding): string {
  if (stopped) return `The suite ${plain(stopped.suite, 80)}${onMachine(stopped)} has stopped reporting`;
  if (!group) return "";
  const [worst = "", ...others] = new Set(regressionsIn(group).map(({ benchmark }) => benchmark));
  const more = others.length > 0 ? ` and ${plural(others.length, "other")}` : "";
  const suite = group.suite === DEFAULT_NAMES.suite ? "" : ` in ${plain(group.suite, 40)}`;
  return `Performance regression${suite}${onMachine(group)}: ${plain(worst, 100)}${more}`;
}

export function descriptionOf({ groups, stopped }: Finding, { cc }: Route, links?: CommitLinks): string {
  const mentions = cc.length > 0 ? [`cc ${cc.map((name) => `@${name}`).join(" ")}`] : [];
  if (stopped) {
    const { suite, machine, commit, date, commitsSince } = stopped;
    return [
      `The suite ${markdownCode(suite)} on the machine ${markdownCode(machine)} last reported on ${dayOf(date)}, for ${commitLink(commit, links)}. It has no run for the ${plural(commitsSince, "commit")} since, so a regression there would go unseen.`,
      "Check the job that records it. This issue closes when the suite reports again. If it was retired, close the issue.",
      ...mentions,
    ].join("\n\n");
  }
  const waive = groups
    .filter(isUnsettled)
    .slice(0, 1)
    .map(
      ({ commit, suite }) => `pacegate history waive ${shortCommit(commit)} --suite ${shellWord(suite)} --reason TEXT`,
    )
    .map((command) => `This issue closes when the series recover. To accept the change, run ${markdownCode(command)}.`);
  const changes = groups.map((group) => groupMarkdown(group, { links })).join("\n\n");
  return [within(MOST_BYTES.description, changes), ...waive, ...mentions].join("\n\n");
}

export function bisectionText(
  { commit, subject, candidates, evidence, explanation }: Bisection,
  links?: CommitLinks,
): string {
  const { benchmark, metric, unit, baseline, current } = evidence;
  const broken = candidates.slice(0, -1).map((one) => commitLink(one, links));
  const blocks = [
    `**A bisect found the first slow commit:** ${commitLink(commit, links)} ${markdownCode(subject.slice(0, 200))}`,
    `In a race against the commit before it, ${markdownCode(benchmark)} (${markdownText(metric)}) went from ${markdownText(`${valueCell(baseline, unit)} to ${valueCell(current, unit)}`)}, ${changeCell(evidence)}.`,
    ...(broken.length > 0
      ? [`Just before it, ${listed(broken)} could not be measured, and may be the cause instead.`]
      : []),
    ...whyBlocks({ explanations: explanation && [explanation] }),
  ];
  return within(MOST_BYTES.bisection, blocks.join("\n\n"));
}

/** Only the first line of the cause is shown, since the rest may quote a benchmark's log. */
export function failedBisectionText(cause: string): string {
  return `**A bisect found no commit:** ${markdownText(cause.split("\n")[0]?.slice(0, 600) ?? "")}`;
}

function closingText({ closed }: State, name: (commit: string) => string): string {
  const at = closed?.commit ? ` at ${name(closed.commit)}` : "";
  const texts = {
    recovered: `The series are back at their old level${at}.`,
    waived: "The regression is waived.",
    resumed: `The suite reported again${at}.`,
    duplicate: "Another run opened the same issue at the same time.",
  };
  return closed ? texts[closed.why] : "";
}

/** What has happened since the issue was opened. */
export function statusOf(state: State, { groups, relapsed }: Finding, links?: CommitLinks): string {
  const { closed, bisect, pull } = state;
  const narrowed = bisect && !closed && `${bisect.good}..${bisect.bad}` !== bisect.range;
  const isUnseen = !closed && state.kind === "regression" && groups.length === 0 && !relapsed;
  return [
    closed && `**Closed.** ${closingText(state, (commit) => commitLink(commit, links))}`,
    relapsed && "**The series are slow again,** after a short recovery.",
    isUnseen &&
      "**The history no longer shows this change,** but it shows no recovery either. Close the issue if it is settled.",
    bisect?.result ??
      (narrowed &&
        `**A bisect is under way.** ${commitLink(bisect.good, links)} is fast, and ${commitLink(bisect.bad, links)} is slow. The next run continues from there.`),
    pull?.name && `${commitLink(pull.commit, links)} came with ${pull.name}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Slack takes these three as markup, which includes its mentions. */
const slackText = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** The title is the issue's own, so a person may have written it. */
export function chatText(event: Event, { url, number, title, state }: OwnIssue, { groups, stopped }: Finding): string {
  const heading = `${url ? `<${slackText(url)}|Issue ${number}>` : "A new issue"}: ${slackText(plain(title, 250))}`;
  if (event === "closed") return `${heading}\nClosed. ${closingText(state, shortCommit)}`;
  const { bisect, pull } = state;
  const cameWith = pull?.url ? ` It came with <${slackText(pull.url)}|${pull.name}>.` : "";
  if (event === "bisected")
    return `${heading}\nThe first slow commit is ${shortCommit(bisect?.commit ?? "")}.${cameWith}`;
  if (stopped)
    return `${heading}\nIts last run was on ${dayOf(stopped.date)}, ${plural(stopped.commitsSince, "commit")} ago.`;
  const changes = groups.flatMap(regressionsIn);
  const lines = changes.slice(0, 3).map(({ benchmark, metric, unit, before, now, change }) => {
    const size = change === null ? "" : `, ${formatChange(change)}`;
    return slackText(
      plain(`• ${benchmark} (${metric}): ${formatValue(before, unit)} → ${formatValue(now, unit)}${size}`, 300),
    );
  });
  const more = changes.length > lines.length ? [`And ${changes.length - lines.length} more.`] : [];
  const range = groups
    .slice(0, 1)
    .map(({ from, commit }) => `Between ${shortCommit(from)} and ${shortCommit(commit)}.${cameWith}`);
  return [heading, ...lines, ...more, ...range].join("\n");
}
