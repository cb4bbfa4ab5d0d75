// verdicts.mjs FOLDER [RULE...]: replays real histories, clean and with planted slowdowns. docs/reference/noise.md has the protocol.
// Each FOLDER/*.json is { series: [{ name, unit, better, values }] }, with a value or null for every run.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compare } from "../dist/index.js";
import { report, times } from "./measure.mjs";

const WINDOW = 100;
const SIZES = [5, 10, 20, 50];
const SUITE = -1;

const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const present = (values) => values.filter((value) => value !== null);
function middle(values) {
  const sorted = Float64Array.from(values).sort();
  return average([sorted[Math.floor((sorted.length - 1) / 2)], sorted[Math.floor(sorted.length / 2)]]);
}
function misfit(values) {
  const centre = middle(values);
  return values.length * average(values.map((value) => Math.abs(value - centre)));
}

/** In hindsight the level moves here: by 2%, with 90% of the pairs in order, and no nearby split fits better. */
function shiftsAt(values, at) {
  const [before, after] = [present(values.slice(0, at)).slice(-10), present(values.slice(at)).slice(0, 10)];
  if (values[at] === null || before.length + after.length < 20) return false;
  const order = average(before.flatMap((old) => after.map((value) => Math.sign(value - old))));
  if (Math.abs(order) < 0.799 || Math.abs(Math.log(middle(after) / middle(before))) < Math.log(1.02)) return false;
  const logs = [...before, ...after].map(Math.log);
  const misfits = times(19, (split) => misfit(logs.slice(0, split + 1)) + misfit(logs.slice(split + 1)));
  return misfits[9] <= Math.min(...misfits) + 1e-12;
}

const gate = (sensitivity) => (baseline, first, second) => {
  const raised = ({ rows, overall }) => [
    ...rows.flatMap((row) => (row.verdict === "regressed" ? Number(row.benchmark) : [])),
    ...(overall.verdict === "regressed" ? [SUITE] : []),
  ];
  const once = compare({ baseline, current: [first], policy: { sensitivity } });
  const asked = once.rerun && once.outcome !== "fail";
  const settled = asked ? compare({ baseline, current: [first, second], policy: { sensitivity } }) : once;
  return { once: raised(once), settled: raised(settled), asked };
};

const eachAlone = (fires) => (_, first, __, pastOf) => {
  const slow = first.measurements.filter(({ benchmark, value, better }) => {
    const past = pastOf(benchmark);
    return past.length > 1 && fires(past, value, better === "lower" ? 1 : -1);
  });
  const raised = slow.map(({ benchmark }) => Number(benchmark));
  return { once: raised, settled: raised, asked: false };
};

/** A one-sided 99% prediction limit over 64 runs. The quantile is Fisher's expansion of Student's t. */
function beyondPrediction(past, value, sign) {
  const recent = past.slice(-64);
  const [freedom, centre, z] = [recent.length - 1, average(recent), 2.3263];
  const t = z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
  const variance = (average(recent.map((old) => (old - centre) ** 2)) * (recent.length + 1)) / freedom;
  return sign * (value - centre) > t * Math.sqrt(variance);
}

const RULES = {
  low: gate("low"),
  normal: gate("normal"),
  high: gate("high"),
  fixed: eachAlone((past, value, sign) => sign * Math.log(value / past.at(-1)) > Math.log(1.1)),
  "t-test": eachAlone(beyondPrediction),
};

/** For each figure, whether it happened in each trial. */
function replay({ series }, rule) {
  const runAt = (at, slower = () => 1) => ({
    measurements: series.flatMap(({ values, unit, better }, id) => {
      const value = values[at] * slower(id) ** (better === "lower" ? 1 : -1);
      return values[at] === null ? [] : { benchmark: String(id), metric: "value", unit, better, value };
    }),
  });
  const runs = times(series[0].values.length, (at) => runAt(at));
  const trials = [];
  for (let at = 30; at < runs.length - 10; at++) {
    const from = Math.max(0, at - WINDOW);
    const pastOf = (id) => present(series[id].values.slice(from, at));
    const usable = [...series.keys()].filter((id) => {
      const rest = series[id].values.slice(at);
      return pastOf(id).length >= 30 && rest[0] !== null && rest[1] !== null && present(rest).length > 10;
    });
    const steady = usable.filter((id) => !shiftsAt(series[id].values, at) && !shiftsAt(series[id].values, at + 1));
    if (usable.length < 3 || steady.length <= 0.8 * usable.length) continue;
    const judge = (slower) => rule(runs.slice(from, at), runAt(at, slower), runAt(at + 1, slower), pastOf);
    const blames = (raised) => raised.some((id) => id === SUITE || steady.includes(id));
    const [size, victim] = [SIZES[at % SIZES.length], steady[(at * 7919) % steady.length]];
    const [clean, planted] = [judge(), judge((id) => (id === victim ? 1 + size / 100 : 1))];
    trials.push(["false alarms", blames(clean.settled)], ["second runs", clean.asked]);
    trials.push([`caught +${size}%`, planted.settled.includes(victim)]);
    if (size === 50) trials.push(["caught +50% in one run", planted.once.includes(victim)]);
    if (size === 5) trials.push(["caught +20% everywhere", blames(judge(() => 1.2).settled)]);
  }
  return trials;
}

const [folder, ...chosen] = process.argv.slice(2);
if (!folder) throw new Error("give the folder that holds the histories");
const histories = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
report(
  (chosen.length > 0 ? chosen : Object.keys(RULES)).flatMap((benchmark) => {
    const replays = histories.map((history) => replay(history, RULES[benchmark]));
    return [...new Set(replays[0].map(([metric]) => metric))].sort().map((metric) => {
      const rates = replays.map((trials) =>
        average(trials.flatMap(([name, hit]) => (name === metric ? 100 * hit : []))),
      );
      return {
        benchmark,
        metric,
        unit: "%",
        better: metric.startsWith("caught") ? "higher" : "lower",
        value: average(rates),
      };
    });
  }),
);
