// Simulated paired runs, judged as a runner would: after every pair, until nothing is suspect.

import { compare, type Run } from "../../src/index.js";
import { type Random, random, times } from "../support/random.js";
import { measurement } from "../support/results.js";

const MOST_PAIRS = 200;

/** Makes one benchmark's timer, which is given the true time and how many processes ran before. */
export type Noise = (chance: Random) => (time: number, turn: number) => number;

export const normalNoise =
  (size: number): Noise =>
  (chance) =>
  (time) =>
    time * Math.exp(chance.normal(0, size));

export const NOISES: Record<string, Noise> = {
  normal: normalNoise(0.05),
  "heavy-tailed": (chance) => (time) => time * Math.exp(0.02 * chance.heavyTailed()),
  "two-level": (chance) => (time) => time * (chance.uniform() < 0.5 ? 1.1 : 1) * chance.normal(1, 0.002),
  "coarse timer": (chance) => (time) => Math.floor(time * 10.5 + chance.uniform()) / 10,
  drifting: (chance) => {
    const phase = chance.uniform(0, 2 * Math.PI);
    return (time, turn) => time * Math.exp(0.01 * turn + 0.2 * Math.sin(phase + turn / 8) + chance.normal(0, 0.01));
  },
};

/** The first benchmark is `slowdown` slower. */
function trial(chance: Random, noise: Noise, benchmarks: number, slowdown: number) {
  const timers = times(benchmarks, (at) => ({ benchmark: `b${at}`, timer: noise(chance) }));
  const runAt = (turn: number, first: number): Run => ({
    measurements: timers.map(({ benchmark, timer }, at) => measurement(timer(at ? 1 : first, turn), { benchmark })),
  });
  const [baseline, current]: [Run[], Run[]] = [[], []];
  for (let pairs = 1; ; pairs++) {
    const order = chance.integer(0, 1);
    baseline.push(runAt(2 * pairs + order, 1));
    current.push(runAt(2 * pairs + 1 - order, 1 + slowdown));
    const { outcome, rerun, rows } = compare({ baseline, current, policy: { method: "paired" } });
    if (!rerun || pairs === MOST_PAIRS) return { failed: outcome === "fail", first: rows[0], pairs };
  }
}

export function simulate(noise: Noise, benchmarks: number, slowdown: number, suites: number) {
  const chance = random(benchmarks);
  const trials = times(suites, () => trial(chance, noise, benchmarks, slowdown));
  const share = (holds: (one: (typeof trials)[number]) => boolean) => trials.filter(holds).length / suites;
  const pairs = trials.map((one) => one.pairs).sort((a, b) => a - b);
  return {
    failed: share(({ failed }) => failed),
    caught: share(({ first }) => first?.verdict === "regressed"),
    covered: share(({ first }) => {
      const [low, high] = first?.interval ?? [Number.NaN, Number.NaN];
      return low <= slowdown && slowdown <= high;
    }),
    medianPairs: pairs[suites >> 1],
    mostPairs: pairs[Math.floor(0.9 * suites)],
  };
}
