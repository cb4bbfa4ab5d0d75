// Replays a history through the judge, to show how the gate would have behaved.

import type {
  Alarm,
  AlarmCounts,
  AlarmOutcome,
  Calibration,
  Detectability,
  LearnedNoise,
} from "../../model/analyses/calibration.js";
import { DEFAULT_LAST } from "../../model/analyses/calibration.js";
import type { Comparison, Verdict } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_WINDOW } from "../../model/history.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { tracksOf } from "../changes/steps.js";
import { compare } from "../compare.js";
import { adviceOn, MIN_REPLAYED, SETTLING_RUNS } from "./advice.js";
import { GroundTruth } from "./ground-truth.js";

const FIXED_LIMITS = [0.05, 0.1, 0.15];
/** A golden file gets no second run, so the suggested limit is this multiple of the worst deviation seen. */
const HEADROOM = 1.25;
/** Unless `last` is given, the replay ends once it has judged this many figures, which takes a few seconds. */
const MOST_FIGURES = 50_000;

interface CalibrateInput {
  /** One run for each commit, oldest first. */
  runs: Run[];
  policy?: Policy;
  /** How many of the newest commits are judged. A large suite gets fewer than the usual number unless it is given. */
  last?: number;
  /** How many earlier commits each one is judged against. */
  window?: number;
  onProgress?: (done: number, total: number) => void;
}

interface ReplayContext {
  runs: Run[];
  policy: Policy;
  window: number;
  truth: GroundTruth;
}

function judgeAt({ runs, policy, window }: Omit<ReplayContext, "truth">, at: number, current: Run[]): Comparison {
  // Past the newest commit, what is wanted is each benchmark's noise.
  const alarmsOnly = at < runs.length && !policy.failOn?.includes("suspect");
  return compare({ baseline: runs.slice(Math.max(0, at - window), at), current, policy, alarmsOnly });
}

function alarmOutcome({ runs }: ReplayContext, at: number, stepped: boolean): AlarmOutcome {
  return stepped ? "step" : at < runs.length - SETTLING_RUNS ? "false" : "recent";
}

/** The alarm that a comparison raises, if any. It counts even under `failOn: none`, as is usual before calibration. */
function alarmIn(context: ReplayContext, at: number, { rows, overall, failOn }: Comparison): Alarm | undefined {
  const fires = (verdict: Verdict) => verdict === "regressed" || (verdict === "suspect" && failOn.includes(verdict));
  const benchmarks = rows
    .filter(({ verdict }) => fires(verdict))
    .map((row) => ({
      benchmark: row.benchmark,
      metric: row.metric,
      change: row.change,
      stepped: context.truth.stepped(row, at),
    }))
    .sort((a, b) => Number(b.stepped) - Number(a.stepped) || Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0));
  const whole = fires(overall.verdict);
  if (benchmarks.length === 0 && !whole) return undefined;
  const stepped = benchmarks[0]?.stepped || (whole && context.truth.suiteStepped(at));
  const { commit = "", date } = context.runs[at] ?? {};
  return { commit, date, sequel: alarmOutcome(context, at, stepped), overall: whole, benchmarks };
}

function replayAt(
  context: ReplayContext,
  at: number,
): { alone?: Alarm; asked: boolean; alarm?: Alarm; noVerdict?: string } {
  const first = judgeAt(context, at, context.runs.slice(at, at + 1));
  const second = first.rerun ? judgeAt(context, at, context.runs.slice(at, at + 2)) : first;
  return {
    alone: alarmIn(context, at, first),
    asked: first.rerun,
    alarm: alarmIn(context, at, second),
    noVerdict: first.noVerdict,
  };
}

/** Replays commits from the newest back, until it has judged `most` figures. Returns the results oldest first. */
function replayBack(context: ReplayContext, places: number[], most: number, onProgress: CalibrateInput["onProgress"]) {
  const judged: ReturnType<typeof replayAt>[] = [];
  let figures = 0;
  for (const at of places.toReversed()) {
    if (figures >= most && judged.length >= MIN_REPLAYED) break;
    const expected = Math.max(MIN_REPLAYED, Math.ceil((most * judged.length) / figures) || places.length);
    onProgress?.(judged.length, Math.min(expected, places.length));
    const result = replayAt(context, at);
    figures += (context.runs[at]?.measurements.length ?? 0) * (result.asked ? 2 : 1);
    judged.push(result);
  }
  return judged.reverse();
}

function fixedAt(context: ReplayContext, at: number, limit: number): AlarmOutcome | undefined {
  const slower = context.truth.slowerThan(limit, at);
  const stepped = slower.some((track) => context.truth.stepped(track, at));
  return slower.length > 0 ? alarmOutcome(context, at, stepped) : undefined;
}

function tally(outcomes: (AlarmOutcome | undefined)[]): AlarmCounts {
  const count = (wanted: AlarmOutcome) => outcomes.filter((outcome) => outcome === wanted).length;
  return {
    fired: outcomes.filter(Boolean).length,
    step: count("step"),
    false: count("false"),
    recent: count("recent"),
  };
}

/** Finds the smallest slowdown that each benchmark can show, by judging the newest run again as the next commit. */
function detectabilityOf(context: ReplayContext): Detectability[] {
  const { runs, truth, window } = context;
  if (runs.length === 0) return [];
  return judgeAt(context, runs.length, runs.slice(-1))
    .rows.flatMap(({ benchmark, metric, unit, better, params, verdict, noise, detectable }) => {
      const spread = truth.spreadOf({ benchmark, metric }, Math.max(0, runs.length - window));
      if (!spread || verdict === "ungated") return [];
      const limit = detectable && Math.ceil(100 * Math.max(detectable, HEADROOM * spread.worst) - 1e-9) / 100;
      return { benchmark, metric, unit, better, params, level: spread.level, noise, detectable, limit };
    })
    .sort((a, b) => (b.detectable ?? -1) - (a.detectable ?? -1));
}

/** The noise and the smallest slowdown that `calibrate` reports for each series, without the cost of a replay. */
export function learnedNoise(runs: Run[], policy: Policy, window: number): LearnedNoise[] {
  if (runs.length < MIN_HISTORY || (policy.method ?? "auto") !== "auto") return [];
  const { rows } = judgeAt({ runs, policy: { ...policy, learning: true }, window }, runs.length, runs.slice(-1));
  return rows.flatMap(({ benchmark, metric, verdict, noise, detectable }) =>
    verdict === "ungated" || noise === undefined || detectable === undefined
      ? []
      : { benchmark, metric, noise, detectable },
  );
}

/** Pure and synchronous. The replay starts at the first commit that has enough earlier runs to learn noise from. */
export function calibrate({
  runs: all,
  policy,
  last: asked,
  window = DEFAULT_WINDOW,
  onProgress,
}: CalibrateInput): Calibration {
  const last = asked ?? DEFAULT_LAST;
  const runs = all.slice(-(last + window));
  const truth = new GroundTruth(tracksOf(runs, policy));
  const context = { runs, policy: { ...policy, learning: true }, window, truth };
  const wanted = [...runs.keys()].slice(MIN_HISTORY).slice(-last);
  const judged = replayBack(context, wanted, asked === undefined ? MOST_FIGURES : Number.POSITIVE_INFINITY, onProgress);
  const places = wanted.slice(wanted.length - judged.length);
  // If no commit got a verdict, the lack of alarms must not be reported as a reliable gate.
  if (judged.length > 0 && judged.every(({ noVerdict }) => noVerdict)) {
    throw new PacegateError(`no commit can be judged: ${judged.at(-1)?.noVerdict}`);
  }
  const replay = {
    runs: all.length,
    replayed: places.length,
    settled: Math.max(0, places.length - SETTLING_RUNS),
    oneRun: tally(judged.map(({ alone }) => alone?.sequel)),
    secondRun: tally(judged.map(({ alarm }) => alarm?.sequel)),
    reruns: judged.filter(({ asked }) => asked).length,
    fixed: FIXED_LIMITS.map((limit) => ({ limit, ...tally(places.map((at) => fixedAt(context, at, limit))) })),
    alarms: judged.flatMap(({ alarm }) => alarm ?? []),
    benchmarks: detectabilityOf(context),
  };
  return { ...replay, advice: adviceOn(replay, policy) };
}
