// Decides from a replayed history whether the gate is reliable enough to block merges, and says what to do next.

import { type Advice, NOTABLE_SLOWDOWN, type Replay } from "../../model/analyses/calibration.js";
import { groupBy } from "../../model/group.js";
import type { Policy } from "../../model/policy.js";
import { grouped, listed, percent, plural, quotedName, WHEN_IT_BLOCKS } from "../../model/text/words.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { wilsonInterval } from "../../stats/intervals.js";

/** An alarm is called false only once this many later runs have shown no lasting step. */
export const SETTLING_RUNS = 5;
/** The highest acceptable false-alarm rate: teams tolerate about one needlessly blocked merge in twenty. */
const MAX_FALSE_ALARM_RATE = 0.05;
/** The upper end of the rate's 90% interval must not exceed this. */
const MAX_FALSE_ALARM_BOUND = 0.1;
/** The fewest commits for which zero false alarms put the interval's upper end under that bound. */
const MIN_SETTLED = 25;
export const MIN_REPLAYED = MIN_SETTLED + SETTLING_RUNS;
/** If more than this share of the benchmarks is too noisy to show a notable slowdown, a pass means little. */
const MAX_NOISY_SHARE = 0.5;

interface Criterion {
  holds: boolean;
  reason: string;
  actions?: string[];
}

function tooShort({ runs, replayed }: Replay): Criterion {
  const more = MIN_HISTORY + MIN_REPLAYED - runs;
  if (more <= 0) {
    const reason = `Too few runs: ${plural(replayed, "commit")} replayed, and a false-alarm rate needs ${MIN_REPLAYED}.`;
    return { holds: false, reason, actions: ["Raise --last."] };
  }
  return {
    holds: false,
    reason: `Too few runs: the history has ${grouped(runs)}, and a false-alarm rate needs ${runs + more}.`,
    actions: [
      `Record ${plural(more, "more commit")}, or import a history, and calibrate again.`,
      `The gate can block meanwhile. ${WHEN_IT_BLOCKS}`,
    ],
  };
}

/** Names the benchmarks that caused more than one false alarm, the most frequent first. */
function offenders({ alarms }: Replay): string[] {
  const names = alarms
    .filter(({ sequel }) => sequel === "false")
    .flatMap(({ benchmarks }) => [...new Set(benchmarks.map(({ benchmark }) => benchmark))]);
  return [...groupBy(names, (name) => name)]
    .filter(([, times]) => times.length > 1)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, times]) => `${quotedName(name)} (${times.length} times)`);
}

function falseAlarmCriterion(
  replay: Replay,
  { rate, interval }: NonNullable<Advice["falseAlarms"]>,
  policy: Policy,
): Criterion {
  const [low, high] = interval;
  const seen = `False alarms: ${grouped(replay.secondRun.false)} in ${plural(replay.settled, "commit")}, or ${percent(rate)} (90% interval: ${percent(low)} to ${percent(high)})`;
  if (rate <= MAX_FALSE_ALARM_RATE && high <= MAX_FALSE_ALARM_BOUND) return { holds: true, reason: `${seen}.` };
  if (rate <= MAX_FALSE_ALARM_RATE) {
    const reason = `${seen}. That does not rule out ${percent(MAX_FALSE_ALARM_BOUND)}.`;
    const more = replay.replayed < replay.runs - MIN_HISTORY ? "Raise --last" : "Record more commits";
    return { holds: false, reason, actions: [`${more}, and calibrate again.`] };
  }
  const names = offenders(replay);
  const actions = [
    ...(policy.method === "fixed" ? ["Leave out --method fixed, so that noise is learned."] : []),
    ...(policy.method !== "fixed" && policy.sensitivity !== "low" ? ["Calibrate again with --sensitivity low."] : []),
    names.length > 0
      ? `Give a wider limit, or \`gate: false\`, in a rule to ${listed(names, 3)}.`
      : "Look at the runners of the false alarms: no single benchmark causes them.",
  ];
  return { holds: false, reason: `${seen}. That is more than ${percent(MAX_FALSE_ALARM_RATE)}.`, actions };
}

function detectionCriteria({ benchmarks, runs }: Replay, { method }: Policy): Criterion[] {
  if (benchmarks.length === 0) {
    const actions = ["Gate a benchmark with `better` or `gate: true` in a rule."];
    return [{ holds: false, reason: "No benchmark is gated, so the gate cannot fail.", actions }];
  }
  const learned = benchmarks.flatMap(({ detectable }) => detectable ?? []);
  if (method === "fixed" || runs < MIN_HISTORY) return [];
  if (learned.length === 0) {
    const reason = "No benchmark has learned noise yet, so only the wide limit applies.";
    return [
      {
        holds: false,
        reason,
        actions: ["Record more commits. A rule's `rename` keeps the history of a renamed benchmark."],
      },
    ];
  }
  const noisy = learned.filter((detectable) => detectable > NOTABLE_SLOWDOWN).length;
  const slowdown = `a ${percent(NOTABLE_SLOWDOWN)} slowdown`;
  if (noisy === 0) return [{ holds: true, reason: `Every benchmark with learned noise can show ${slowdown}.` }];
  const holds = noisy <= MAX_NOISY_SHARE * learned.length;
  const share = `${grouped(noisy)} of ${plural(learned.length, "benchmark")} (${percent(noisy / learned.length)})`;
  return [
    {
      holds,
      reason: `${share} cannot show ${slowdown}, so a pass says little${holds ? " about those" : ""}.`,
      actions: ["Reduce the noise of the worst benchmarks with longer runs or a quieter machine."],
    },
  ];
}

export function adviceOn(replay: Replay, policy: Policy = {}): Advice {
  const { settled, secondRun } = replay;
  const falseAlarms =
    settled > 0 ? { rate: secondRun.false / settled, interval: wilsonInterval(secondRun.false, settled) } : null;
  const quiet =
    falseAlarms && settled >= MIN_SETTLED ? falseAlarmCriterion(replay, falseAlarms, policy) : tooShort(replay);
  const criteria = [quiet, ...detectionCriteria(replay, policy)];
  const safe = criteria.every(({ holds }) => holds);
  const actions = criteria.flatMap((criterion) => criterion.actions ?? []);
  if (safe) {
    actions.unshift("Keep `pacegate check` blocking merges, and give it a second run (--rerun) when it asks.");
  } else if (quiet.holds && replay.benchmarks.length > 0) {
    actions.push("The gate is quiet enough to block today, if large slowdowns are all that it has to stop.");
  }
  return { safe, falseAlarms, reasons: criteria.map(({ reason }) => reason), actions };
}
