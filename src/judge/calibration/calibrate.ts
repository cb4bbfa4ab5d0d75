// Replays a history through the judge, to show how the gate would have behaved.

import type { Alarm, AlarmCounts, AlarmOutcome, Calibration, Detectability } from "../../model/calibration.js";
import type { Comparison, Verdict } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { compare } from "../compare.js";
import { tracksOf } from "../steps.js";
import { adviceOn, SETTLING_RUNS } from "./advice.js";
import { GroundTruth } from "./ground-truth.js";

/** As many runs as `check` reads. */
const WINDOW = 100;
const FIXED_LIMITS = [0.05, 0.1, 0.15];
/** A golden file gets no second run, so its limit has to clear the worst run seen, with room for a worse one. */
const HEADROOM = 1.25;
export const DEFAULT_LAST = 200;

export interface CalibrateInput {
  /** One for each commit, oldest first. */
  runs: Run[];
  policy?: Policy;
  /** Only this many of the newest commits are judged. */
  last?: number;
  onProgress?: (done: number, total: number) => void;
}

interface Stage {
  runs: Run[];
  policy: Policy;
  truth: GroundTruth;
}

function judgeAt({ runs, policy }: Stage, at: number, current: Run[]): Comparison {
  return compare({ baseline: runs.slice(Math.max(0, at - WINDOW), at), current, policy });
}

function alarmOutcome({ runs }: Stage, at: number, stepped: boolean): AlarmOutcome {
  return stepped ? "step" : at < runs.length - SETTLING_RUNS ? "false" : "recent";
}

/** A slowdown counts even under `failOn: none`, which is where a gate stands before it is calibrated. */
function alarmIn(stage: Stage, at: number, { rows, overall, failOn }: Comparison): Alarm | undefined {
  const fires = (verdict: Verdict) => verdict === "regressed" || (verdict === "suspect" && failOn.includes(verdict));
  const benchmarks = rows
    .filter(({ verdict }) => fires(verdict))
    .map((row) => ({
      benchmark: row.benchmark,
      metric: row.metric,
      change: row.change,
      stepped: stage.truth.stepped(row, at),
    }))
    .sort((a, b) => Number(b.stepped) - Number(a.stepped) || Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0));
  const whole = fires(overall.verdict);
  if (benchmarks.length === 0 && !whole) return undefined;
  const stepped = benchmarks[0]?.stepped || (whole && stage.truth.suiteStepped(at));
  const { commit = "", date } = stage.runs[at] ?? {};
  return { commit, date, sequel: alarmOutcome(stage, at, stepped), overall: whole, benchmarks };
}

function replayAt(stage: Stage, at: number): { alone?: Alarm; asked: boolean; alarm?: Alarm; noVerdict?: string } {
  const first = judgeAt(stage, at, stage.runs.slice(at, at + 1));
  const second = first.rerun ? judgeAt(stage, at, stage.runs.slice(at, at + 2)) : first;
  return {
    alone: alarmIn(stage, at, first),
    asked: first.rerun,
    alarm: alarmIn(stage, at, second),
    noVerdict: first.noVerdict,
  };
}

function fixedAt(stage: Stage, at: number, limit: number): AlarmOutcome | undefined {
  const slower = stage.truth.past(limit, at);
  const stepped = slower.some((track) => stage.truth.stepped(track, at));
  return slower.length > 0 ? alarmOutcome(stage, at, stepped) : undefined;
}

function tally(sequels: (AlarmOutcome | undefined)[]): AlarmCounts {
  const count = (wanted: AlarmOutcome) => sequels.filter((sequel) => sequel === wanted).length;
  return { fired: sequels.filter(Boolean).length, step: count("step"), false: count("false"), recent: count("recent") };
}

/** Asks the judge about a next commit that measures as the newest did. */
function detectabilityOf(stage: Stage): Detectability[] {
  const { runs, truth } = stage;
  if (runs.length === 0) return [];
  return judgeAt(stage, runs.length, runs.slice(-1))
    .rows.flatMap(({ benchmark, metric, unit, better, params, verdict, noise, detectable }) => {
      const spread = truth.spreadOf({ benchmark, metric }, Math.max(0, runs.length - WINDOW));
      if (!spread || verdict === "ungated") return [];
      const limit = detectable && Math.ceil(100 * Math.max(detectable, HEADROOM * spread.worst) - 1e-9) / 100;
      return { benchmark, metric, unit, better, params, level: spread.level, noise, detectable, limit };
    })
    .sort((a, b) => (b.detectable ?? -1) - (a.detectable ?? -1));
}

/** Pure and synchronous. Judging starts at the first commit that has a past to learn from. */
export function calibrate({ runs: all, policy, last = DEFAULT_LAST, onProgress }: CalibrateInput): Calibration {
  const runs = all.slice(-(last + WINDOW));
  const truth = new GroundTruth(tracksOf(runs, policy));
  const stage = { runs, policy: { ...policy, learning: true }, truth };
  const places = [...runs.keys()].slice(MIN_HISTORY).slice(-last);
  const judged = places.map((at, done) => {
    onProgress?.(done, places.length);
    return replayAt(stage, at);
  });
  // A gate that judged nothing is not a quiet one.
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
    fixed: FIXED_LIMITS.map((limit) => ({ limit, ...tally(places.map((at) => fixedAt(stage, at, limit))) })),
    alarms: judged.flatMap(({ alarm }) => alarm ?? []),
    benchmarks: detectabilityOf(stage),
  };
  return { ...replay, advice: adviceOn(replay, policy) };
}
