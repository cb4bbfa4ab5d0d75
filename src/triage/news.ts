// Which regressions and stopped suites have no issue yet, and which of them get one now.

import type { HistoryReport } from "../model/analyses/timeline.js";
import { isSameSuite, type SuiteOnMachine } from "../model/history.js";
import { DAY_MS, dayOf } from "../model/text/duration.js";
import { type Finding, type Findings, isUnsettled, regressionsIn, seriesOf, timelineOf } from "./findings.js";
import { digest, type OwnIssue, type State } from "./state.js";
import { titleOf } from "./text.js";

/** How long before the history's newest run something is still news. It takes a while to see that a suite has stopped. */
const NEWS_FOR = { regression: 30 * DAY_MS, stopped: 90 * DAY_MS };
/** A suite that seldom runs needs longer to confirm a step, so its newest runs are news at any age. */
const NEWEST_RUNS = 10;
export const MOST_A_DAY = 5;

export interface News {
  finding: Finding;
  state: State;
}

/** Something that gets no issue in this run. */
export interface Held extends SuiteOnMachine {
  title: string;
  commit: string;
  why: "unconfirmed" | "old" | "limit";
}

/** How many times worse its worst series is. A stopped suite may hide anything, and counts as a doubling. */
function harmOf({ finding: { groups } }: News): number {
  const [worst] = groups.flatMap(regressionsIn);
  if (!worst) return 2;
  const ratio = Math.abs(worst.now / worst.before);
  return Math.min(Math.max(ratio, 1 / ratio), Number.MAX_VALUE);
}

/** `known` are all of triage's issues, open or closed. `since` is in milliseconds since 1970. */
export function newsIn(
  report: HistoryReport,
  findings: Findings,
  known: OwnIssue[],
  since?: number,
): { news: News[]; held: Held[] } {
  const today = dayOf(new Date().toISOString());
  const covered = new Set(
    known.map((issue) => findings.of(issue)).flatMap(({ groups, stopped }) => [...groups, stopped]),
  );
  const candidates = [...report.groups.filter(isUnsettled), ...report.stopped]
    .filter((subject) => !covered.has(subject))
    .map((subject): News => {
      const { suite, machine, commit, date } = subject;
      const finding = "changes" in subject ? { groups: [subject] } : { groups: [], stopped: subject };
      const [kind, series] = [finding.stopped ? "stopped" : "regression", seriesOf(finding.groups)] as const;
      const key = digest(kind, suite, machine, commit, series[0]?.[0] ?? "");
      const title = digest(titleOf(finding));
      return { finding, state: { kind, key, opened: today, suite, machine, commit, date, series, title, sent: {} } };
    });

  // One run from a machine whose clock is far ahead must not make everything else old.
  const newest = Math.min(
    report.runs.reduce((latest, { date }) => Math.max(latest, Date.parse(date)), 0),
    Date.now(),
  );
  function isRecent(state: State): boolean {
    if (Date.parse(state.date) >= (since ?? newest - NEWS_FOR[state.kind])) return true;
    const isRunning = !report.stopped.some((stopped) => isSameSuite(stopped, state));
    const commits = timelineOf(report, state)?.commits.slice(-NEWEST_RUNS) ?? [];
    return since === undefined && isRunning && commits.some(({ commit }) => commit === state.commit);
  }

  const room =
    MOST_A_DAY -
    known.filter(({ state: { opened, closed } }) => opened === today && closed?.why !== "duplicate").length;
  const [news, held]: [News[], Held[]] = [[], []];
  for (const one of candidates.sort((a, b) => harmOf(b) - harmOf(a))) {
    const { suite, machine, commit } = one.state;
    const hold = (why: Held["why"]) => held.push({ suite, machine, commit, title: titleOf(one.finding), why });
    if (one.finding.groups[0]?.unconfirmed) hold("unconfirmed");
    else if (!isRecent(one.state)) hold("old");
    else if (news.length >= room) hold("limit");
    else news.push(one);
  }
  return { news, held };
}
