import { describe, expect, test } from "vitest";
import { groupOf } from "../../src/judge/changes/groups.js";
import { movesOf } from "../../src/judge/changes/moves.js";
import { originsOf } from "../../src/judge/changes/origin.js";
import { hasStopped } from "../../src/judge/changes/stopped.js";
import { clustersOf } from "../../src/judge/changes/together.js";
import type { Track } from "../../src/model/analyses/timeline.js";
import { DEFAULT_NAMES } from "../../src/model/history.js";
import { random, rate, times } from "../support/random.js";

/** The groups of a history that has `length` runs so far. A commit's name is its index. */
function groupsOf(series: Track["values"][], length = series[0].length) {
  const tracks = series.map(
    (values, at): Track => ({
      benchmark: `b${at}`,
      metric: "time",
      unit: "s",
      better: "lower",
      values: values.slice(0, length),
    }),
  );
  const timeline = { ...DEFAULT_NAMES, commits: times(length, (at) => ({ commit: `${at}`, date: "" })), tracks };
  const clusters = clustersOf(
    movesOf(
      timeline,
      tracks.map((track) => ({ track, measurements: [] })),
    ),
  );
  const ids = originsOf(timeline, clusters);
  return clusters.map((cluster, at) => ({ id: ids[at], ...groupOf(timeline, [], cluster) }));
}

const levels = (...parts: [runs: number, level: number][]) =>
  parts.flatMap(([runs, level]) => times(runs, () => level));

/** Adds runs one at a time to series that change at run 20, and lists the regressions shown after each. */
function nights(seed: number, count: number, noise: number, shape: number[]) {
  const draw = random(seed);
  const series = times(count, () => shape.map((level) => level * Math.exp(draw.normal(0, noise))));
  return times(shape.length - 20, (night) =>
    groupsOf(series, 21 + night).filter(({ verdict }) => verdict === "regressed"),
  );
}
const distinct = <T>(groups: T[][], key: keyof T) => new Set(groups.flat().map((group) => group[key])).size;

describe("as runs are added", () => {
  test("a jump keeps its identity when it is confirmed", () => {
    for (const seen of times(20, (seed) => nights(seed, 3, 0.02, levels([20, 1], [8, 1.5])))) {
      expect(seen.map((groups) => groups.map(({ unconfirmed }) => !unconfirmed))).toEqual(times(8, (at) => [at >= 2]));
      expect(distinct(seen, "id")).toBe(1);
    }
  });

  test("a step keeps its identity when its estimated position moves", () => {
    const all = times(60, (seed) => nights(seed, 1, 0.03, levels([20, 1], [20, 1.09])));
    const moved = all.filter((seen) => distinct(seen, "commit") > 1);
    expect(moved.length).toBeGreaterThan(5);
    expect(moved.map((seen) => distinct(seen, "id"))).toEqual(moved.map(() => 1));
  });

  test("noisy series that moved together are nearly always one change with one identity", () => {
    const all = times(30, (seed) => nights(seed, 5, 0.03, levels([20, 1], [16, 1.1])));
    const apart = all.filter((seen) => distinct([seen.at(-1)?.flatMap(({ changes }) => changes) ?? []], "commit") > 1);
    expect(apart.length).toBeGreaterThan(5);
    expect(all.filter((seen) => distinct(seen, "id") === 1).length).toBeGreaterThanOrEqual(27);
  });

  test("a regression that is fixed after four runs stays, and has recovered three runs later", () => {
    for (const seen of times(10, (seed) => nights(seed, 3, 0.02, levels([20, 1], [4, 1.3], [8, 1])))) {
      expect(seen.map((groups) => groups[0]?.recovered)).toEqual(times(12, (at) => (at < 6 ? undefined : "24")));
      expect(distinct(seen, "id")).toBe(1);
    }
  });

  test("a drift keeps its identity while it goes on", () => {
    const draw = random(1);
    const values = times(50, (at) => 1.01 ** Math.max(0, at - 15) * Math.exp(draw.normal(0, 0.01)));
    const seen = times(20, (at) => groupsOf([values], 31 + at));
    expect([seen.at(-1)?.[0].kind, distinct(seen, "id")]).toEqual(["drift", 1]);
  });
});

test("clear steps a run apart are two changes, and a series with a gap joins the one that it spans", () => {
  const gap = [...levels([11, 1]), null, null, ...levels([7, 3])];
  const groups = groupsOf([levels([12, 1], [8, 2]), gap, levels([14, 1], [6, 2]), levels([15, 1], [5, 2])]);
  expect(groups.map(({ from, commit, changes }) => [from, commit, changes.length])).toEqual([
    ["11", "12", 2],
    ["13", "14", 1],
    ["14", "15", 1],
  ]);
  expect(distinct([groups], "id")).toBe(3);
});

test("a regression has recovered only when all of its series are back", () => {
  const recovered = (...ends: number[]) =>
    groupsOf(ends.map((end) => levels([12, 1], [12, 10], [12, end])))[0].recovered;
  expect([recovered(1), recovered(0.5), recovered(1.02), recovered(1.2), recovered(1, 10)]).toEqual([
    "24",
    "24",
    "24",
    undefined,
    undefined,
  ]);
});

test("an old spike does not hide a tenfold jump of two runs, and a spike that is over is not shown", () => {
  expect(groupsOf([levels([10, 1], [1, 10], [10, 1], [2, 10])])).toMatchObject([{ unconfirmed: true, commit: "21" }]);
  expect(groupsOf([levels([20, 1], [1, 10], [1, 1])])).toEqual([]);
});

test.each([
  ["a noisy series", 0.3, levels([20, 1], [2, 3])],
  ["a noisy series, for one run", 0.3, levels([20, 1], [1, 3])],
  ["a noisy series, for three runs", 0.3, levels([20, 1], [3, 3])],
  ["a series of one earlier run", 0.02, levels([1, 1], [2, 3])],
  ["a young series, for one run", 0.02, levels([3, 1], [1, 3])],
  ["a young series, for six runs", 0.02, levels([3, 1], [6, 3])],
  ["a young and noisy series, for ten runs", 0.3, levels([5, 1], [10, 3])],
  ["a series that has spiked as high before", 0.02, levels([12, 1], [2, 3], [8, 1], [2, 3])],
  ["a series that has just dipped", 0.02, levels([20, 1], [1, 0.3], [1, 3])],
])("a tripling is a regression in %s", (_, noise, shape) => {
  const draw = random(1);
  const noisy = () => shape.map((level) => level * (1 + noise * (2 * draw.uniform() - 1)));
  expect(rate(200, () => groupsOf([noisy()]).some((group) => group.verdict === "regressed" && !group.recovered))).toBe(
    1,
  );
});

test("a step of four runs does not take the commits of a later jump", () => {
  const step = [...levels([19, 1]), 1.6, 3, 3, 3, 3].map((level, at) => level * (at % 2 ? 1.02 : 1));
  const groups = groupsOf([step, levels([22, 1], [2, 3])]);
  expect(groups.at(-1)).toMatchObject({ commit: "22", unconfirmed: true, changes: [{ benchmark: "b1" }] });
});

test("a jump does not make the position of a doubtful step certain", () => {
  const [group] = groupsOf([
    [...levels([20, 1]), 1.6, 3, 3, 3],
    [...times(17, () => null), ...levels([4, 1], [3, 3])],
  ]);
  expect([group.changes.map(({ unconfirmed }) => unconfirmed).sort(), group.exact]).toEqual([
    [true, undefined],
    undefined,
  ]);
});

test("noise alone rarely shows a jump", () => {
  const draw = random(1);
  const noises = [() => draw.normal(0, 0.05), () => 0.02 * draw.heavyTailed(), () => (draw.uniform() < 0.3 ? 0.3 : 0)];
  for (const noise of noises)
    expect(
      rate(500, () => groupsOf([times(40, () => Math.exp(noise()))]).some((group) => group.unconfirmed)),
    ).toBeLessThan(0.01);
});

const DAY = 86_400_000;
test.each([
  ["a nightly suite, two nights late", 1, 10, 20, 2, 0, false],
  ["a nightly suite, four nights late", 1, 10, 40, 4, 0, true],
  ["a weekly suite, ten days late", 7, 70, 100, 10, 0, false],
  ["a branch with no new commits", 1, 1, 0, 100, 0, false],
  ["the first commit after a quiet month", 1, 1, 1, 30, 29.9, false],
  ["a suite of every commit, an hour behind", 0.001, 1, 3, 0.04, 0, false],
  ["a suite of every commit, a hundred behind", 0.001, 1, 100, 0.5, 0, true],
])("whether it has stopped: %s", (_, gap, stride, commitsSince, now, due, stopped) => {
  const silence = { times: times(10, (at) => (at - 9) * gap * DAY), stride, commitsSince, due: due * DAY };
  expect(hasStopped(silence, now * DAY)).toBe(stopped);
});
