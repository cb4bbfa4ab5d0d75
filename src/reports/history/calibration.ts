// The terminal report of `pacegate calibrate`.

import type {
  Advice,
  Alarm,
  AlarmCounts,
  AlarmOutcome,
  Detectability,
  Replay,
  SuiteCalibration,
} from "../../model/analyses/calibration.js";
import { describeSuite, shortCommit } from "../../model/history.js";
import { dayOf } from "../../model/text/duration.js";
import { formatChange, formatValue, formatWorse, grouped, percent, plural } from "../../model/text/words.js";
import { logLine } from "../escape.js";
import { cappedGrid, grid, wrapped } from "../terminal-text.js";

const MAX_ROWS = 10;
const SIZES = [0.05, 0.1, 0.15, 0.25, 0.5];
const ALARM_TITLES: [AlarmOutcome, string][] = [
  ["step", "Alarms followed by a lasting step"],
  ["false", "False alarms: no lasting step followed"],
  ["recent", "Alarms too recent to know"],
];

async function rateLines({ replayed, settled, oneRun, secondRun, reruns, fixed }: Replay): Promise<string[]> {
  if (replayed === 0) return [];
  const share = (count: number, of: number) => (of > 0 ? `${grouped(count)} (${percent(count / of)})` : "");
  const row = (rule: string, { fired, step, recent, false: needless }: AlarmCounts) => [
    rule,
    share(fired, replayed),
    grouped(step),
    grouped(recent),
    share(needless, settled),
  ];
  const rows = [
    ["rule", "fired", "lasting step", "too recent", "false alarms"],
    row("pacegate, with a second run", secondRun),
    row("pacegate, one run only", oneRun),
    ...fixed.map((tally) => row(`fixed ${percent(tally.limit)} against the run before`, tally)),
  ];
  return [
    ...(await grid(rows, [false, true, true, true, true])),
    "",
    `The gate asked for a second run on ${grouped(reruns)} of ${plural(replayed, "commit")} (${percent(reruns / replayed)}).`,
    "The replay uses the next commit's run as that second run. It confirms what one run cannot, so the gate fails more often with it.",
  ];
}

function alarmRows({ commit, date = "", overall, benchmarks }: Alarm, all: boolean): string[][] {
  const named = benchmarks.map(({ benchmark, metric, change }) => [
    change === null ? "" : formatChange(change),
    `${benchmark} (${metric})`,
  ]);
  const found = overall ? [...named, ["", "the suite as a whole"]] : named;
  const more = all || found.length === 1 ? "" : ` and ${grouped(found.length - 1)} more`;
  const shown = all ? found : found.slice(0, 1);
  return shown.map(([change = "", name]) => [shortCommit(commit), dayOf(date), change, name + more]);
}

async function alarmLines(alarms: Alarm[], title: string, all: boolean): Promise<string[]> {
  if (alarms.length === 0) return [];
  const rows = alarms.toReversed().flatMap((alarm) => alarmRows(alarm, all));
  const header = ["commit", "date", "change", "benchmark"];
  return [title, ...(await cappedGrid([header, ...rows], [false, false, true], all ? Infinity : MAX_ROWS))];
}

async function detectabilityLines(benchmarks: Detectability[], all: boolean): Promise<string[]> {
  const sizes = benchmarks.flatMap(({ detectable }) => detectable ?? []);
  if (sizes.length === 0) return [];
  const counts = SIZES.map((size) => grouped(sizes.filter((detectable) => detectable <= size).length));
  const rows = benchmarks.flatMap(({ benchmark, metric, unit, level, noise = 0, detectable }) =>
    detectable === undefined
      ? []
      : [[benchmark, metric, formatValue(level, unit), formatWorse(noise), formatWorse(detectable)]],
  );
  const bySize = [
    ["a slowdown of", ...SIZES.map(percent)],
    ["benchmarks", ...counts],
  ];
  const discounted = benchmarks.some(({ noise = 0, detectable = noise }) => detectable < noise);
  const unlearned = benchmarks.length - sizes.length;
  const header = ["benchmark", "metric", "level", "noise", "can show"];
  return [
    `What ${plural(sizes.length, "benchmark")} can show`,
    ...(await grid(bySize, [false, ...SIZES.map(() => true)])),
    ...(unlearned > 0 ? [`  No noise is learned yet for ${grouped(unlearned)} more.`] : []),
    "",
    "The smallest slowdown that each can show, the noisiest first",
    ...(await cappedGrid([header, ...rows], [false, false, true, true, true], all ? Infinity : MAX_ROWS)),
    ...(discounted
      ? ["  A slowdown smaller than a benchmark's noise can be detected if the whole suite shares that noise."]
      : []),
  ];
}

function adviceLines({ safe, reasons, actions }: Advice): string[] {
  const items = (texts: string[]) => texts.flatMap((text) => wrapped(`- ${text}`));
  return [
    safe ? "Safe to block." : "Not yet shown to be safe to block.",
    ...items(reasons),
    "What to do:",
    ...items(actions),
  ];
}

export async function calibrationLines(line: SuiteCalibration, all = false): Promise<string[]> {
  const { runs, replayed, alarms, benchmarks, advice } = line;
  const scope = replayed > 0 ? `the newest ${grouped(replayed)} replayed` : "too few to replay";
  const alarmsWith = (outcome: AlarmOutcome) => alarms.filter(({ sequel }) => sequel === outcome);
  const sections = await Promise.all([
    [logLine(`${describeSuite(line)}: ${plural(runs, "commit")}, ${scope}`)],
    rateLines(line),
    ...ALARM_TITLES.map(([outcome, title]) => alarmLines(alarmsWith(outcome), title, all)),
    detectabilityLines(benchmarks, all),
    adviceLines(advice),
  ]);
  return sections.filter((lines) => lines.length > 0).flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines));
}
