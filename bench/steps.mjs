// steps.mjs HISTORIES-FOLDER: how well and how fast steps are found. docs/reference/history.md has the protocol.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stepsOf } from "../dist/index.js";
import { report, times } from "./measure.mjs";

const SIZES = [0.05, 0.1, 0.2, 0.5];
const MARGIN = 5;
const ROUNDS = 4;

let seed = 1;
function pick(count) {
  seed = (seed * 48271) % 2147483647;
  return seed % count;
}
const sum = (values) => values.reduce((total, value) => total + value, 0);
function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
const scatter = (values, centre = median(values)) => sum(values.map((value) => Math.abs(value - centre)));
const near = (places, at, margin = MARGIN) => places.some((place) => Math.abs(place - at) <= margin);

/** The series' own steps, which nobody has labelled: 2% or more, with 90% of pairs in order over ten runs a side. */
function ownSteps(values) {
  return [...values.keys()].slice(10, -9).filter((at) => {
    const window = values.slice(at - 10, at + 10).map(Math.log);
    const [before, after] = [window.slice(0, 10), window.slice(10)];
    if (Math.abs(median(after) - median(before)) < Math.log(1.02)) return false;
    const wins = sum(before.flatMap((a) => after.map((b) => (b > a) + (b === a) / 2)));
    const cost = (split) => scatter(window.slice(0, split)) + scatter(window.slice(split));
    return Math.abs(wins - 50) >= 40 && window.every((_, split) => split === 0 || cost(10) <= cost(split) + 1e-12);
  });
}

/** Two steps, up or down, 15 runs or more from the ends and from each other, and clear of the series' own. */
function inject(real, own) {
  const steps = [];
  for (let tries = 0; steps.length < 2 && tries < 100; tries++) {
    const at = 15 + pick(real.length - 30);
    if (near(own, at, 2 * MARGIN) || steps.some((step) => Math.abs(step.at - at) < 15)) continue;
    steps.push({ at, size: SIZES[pick(SIZES.length)], sign: pick(2) ? 1 : -1 });
  }
  const values = real.map((value, run) =>
    steps.reduce((moved, { at, size, sign }) => (run < at ? moved : moved * (1 + size) ** sign), value),
  );
  return { values, steps, own };
}

/** The yardstick: binary segmentation on ranks, with a 3% floor. */
function rankSplitter(values, offset = 0) {
  const sorted = values.toSorted((a, b) => a - b);
  const count = values.length;
  let [best, top, lead] = [0, 3.5, 0];
  for (let at = 1; at <= count - 3; at++) {
    lead += (sorted.indexOf(values[at - 1]) + sorted.lastIndexOf(values[at - 1]) - count + 1) / 2;
    const score = Math.abs(lead) / Math.sqrt((at * (count - at) * (count + 1)) / 12);
    if (at >= 3 && score > top) [best, top] = [at, score];
  }
  if (best === 0) return [];
  const [before, after] = [values.slice(0, best), values.slice(best)];
  const found = Math.abs(Math.log(median(after) / median(before))) >= Math.log(1.03) ? [offset + best] : [];
  return [...rankSplitter(before, offset), ...found, ...rankSplitter(after, offset + best)];
}

function score(cases, find) {
  let [due, hits, wrong, excused] = [0, 0, 0, 0];
  for (const { values, steps, own } of cases) {
    const open = new Set(steps);
    due += steps.length;
    for (const at of find(values)) {
      if (open.delete([...open].find((step) => near([step.at], at)))) hits++;
      else if (near(own, at)) excused++;
      else wrong++;
    }
  }
  const f1 = (others) => (2 * hits) / (due + hits + others);
  return { precision: hits / (hits + wrong), recall: hits / due, F1: f1(wrong), "strict F1": f1(wrong + excused) };
}

const folder = process.argv[2];
if (!folder) throw new Error("Name the folder of histories.");
const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
const histories = files.map((name) =>
  JSON.parse(readFileSync(join(folder, name), "utf8"))
    .series.map(({ values }) => values.filter((value) => value > 0))
    .filter((values) => values.length >= 60),
);
const cases = histories.map((history) =>
  history.flatMap((values) => {
    const own = ownSteps(values);
    return Array.from({ length: ROUNDS }, () => inject(values, own));
  }),
);

const finders = { pacegate: (values) => stepsOf({ values }).map(({ at }) => at), "rank splitter": rankSplitter };
const accuracy = Object.entries(finders).flatMap(([benchmark, find]) => {
  const scores = cases.map((some) => score(some, find));
  const figure = (metric, value) => ({ benchmark, metric, unit: "", better: "higher", value });
  return [
    ...Object.keys(scores[0]).map((key) => figure(key, sum(scores.map((each) => each[key])) / scores.length)),
    ...scores.map(({ F1 }, at) => figure(`F1 on ${files[at]}`, F1)),
  ];
});

// Real series, read forwards and then backwards until they are long enough.
const real = histories.flat().map((values) => [...values, ...values.toReversed()]);
const tracks = Array.from({ length: 1000 }, (_, index) => {
  const loop = real[index % real.length];
  return { values: Array.from({ length: 500 }, (_, run) => loop[(index + run) % loop.length]) };
});
const rounds = times(3, () => {
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  for (const track of tracks) stepsOf(track);
  return { time: (performance.now() - started) / 1000, "CPU time": process.cpuUsage(cpu).user / 1e6 };
});
const speed = Object.keys(rounds[0]).map((metric) => ({
  benchmark: "steps in 1000 series of 500 runs",
  metric,
  unit: "s",
  better: "lower",
  samples: rounds.map((round) => round[metric]),
}));
report([...accuracy, ...speed]);
