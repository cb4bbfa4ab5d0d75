import { expect, test } from "vitest";
import { calibrate } from "../../src/judge/calibration/calibrate.js";
import { wilsonInterval } from "../../src/stats/intervals.js";
import { commitAt, noisyRuns } from "../support/replay.js";

const slowFirst =
  (slow: (at: number) => boolean, by = 2) =>
  (at: number, benchmark: number) =>
    benchmark === 0 && slow(at) ? by : 1;

test("a steady history is safe to block, where a fixed 5% fires all the time", () => {
  const { replayed, secondRun, fixed, advice } = calibrate({ runs: noisyRuns(80, 0.05) });
  expect([replayed, advice.safe]).toEqual([70, true]);
  expect(secondRun.fired).toBeLessThan(3);
  expect(fixed.map(({ limit }) => limit)).toEqual([0.05, 0.1, 0.15]);
  expect(fixed[0]?.false).toBeGreaterThan(15);
  expect(fixed[2]?.fired).toBe(0);
});

test("alarms are told apart by what followed, even on a warn-only gate", () => {
  const slow = (at: number, benchmark: number) =>
    [at === 20 || at === 21, at >= 50, at === 79, false][benchmark] ? 3 : 1;
  const { alarms, secondRun } = calibrate({ runs: noisyRuns(80, 0.01, slow), policy: { failOn: [] } });
  expect(alarms.map(({ commit, sequel, benchmarks }) => [commit, sequel, benchmarks[0]?.benchmark])).toEqual([
    [commitAt(20), "false", "b0"],
    [commitAt(50), "step", "b1"],
    [commitAt(79), "recent", "b2"],
  ]);
  expect(secondRun).toEqual({ fired: 3, step: 1, false: 1, recent: 1 });
});

test("the next run confirms a doubtful step, and clears a spike", () => {
  const replay = (slow: (at: number) => boolean) => calibrate({ runs: noisyRuns(60, 0.02, slowFirst(slow, 1.08)) });
  const [step, spike] = [replay((at) => at >= 40), replay((at) => at === 40)];
  expect([step.oneRun.fired, step.secondRun.step]).toEqual([0, 1]);
  expect([spike.reruns > 0, spike.secondRun.fired]).toEqual([true, 0]);
});

test("a rate that falls is a step for the worse", () => {
  const runs = noisyRuns(
    60,
    0.01,
    slowFirst((at) => at >= 40, 0.5),
  );
  const { secondRun, fixed } = calibrate({ runs, policy: { rules: [{ better: "higher" }] } });
  expect([secondRun.step, secondRun.false, fixed[1]?.step]).toEqual([1, 0, 1]);
});

test.each([0, 1, 10, 39])("%i runs are too few", (count) => {
  const { safe, reasons, actions } = calibrate({ runs: noisyRuns(count, 0.01) }).advice;
  expect([safe, reasons[0]]).toEqual([false, expect.stringContaining("Too few runs")]);
  expect(actions[0]).toContain(`Record ${40 - count} more`);
});

test("40 quiet runs are enough", () => {
  expect(calibrate({ runs: noisyRuns(40, 0.01) }).advice.safe).toBe(true);
});

test("frequent false alarms are laid at their benchmark's door", () => {
  const runs = noisyRuns(
    80,
    0.01,
    slowFirst((at) => at % 10 < 2),
  );
  const { safe, falseAlarms, actions } = calibrate({ runs, policy: { method: "fixed", fail: 0.15 } }).advice;
  expect(safe).toBe(false);
  expect(falseAlarms?.rate).toBeGreaterThan(0.05);
  expect(actions.join(" ")).toMatch(/--method fixed.*"b0" \(\d+ times\)/);
});

test("a gate that is quiet only because it is blind, or gates nothing, is not ready", () => {
  const blind = calibrate({ runs: noisyRuns(80, 0.4) }).advice;
  expect([blind.safe, blind.reasons[1]]).toEqual([false, expect.stringContaining("4 of 4 benchmarks")]);
  expect(() => calibrate({ runs: noisyRuns(80, 0.01), policy: { rules: [{ gate: false }] } })).toThrow(
    /nothing is gated/,
  );
});

test("the noisiest benchmark comes first", () => {
  const { benchmarks } = calibrate({ runs: noisyRuns(40, 0.01, (at, one) => (one === 2 ? 1 + (at % 3) / 10 : 1)) });
  expect(benchmarks[0]?.benchmark).toBe("b2");
  expect(benchmarks[0]?.detectable).toBeGreaterThan(3 * (benchmarks[1]?.detectable ?? 1));
});

test("`last` judges only the newest commits", () => {
  const runs = noisyRuns(
    180,
    0.01,
    slowFirst((at) => (at >= 100 && at < 120) || at >= 170),
  );
  const { runs: held, replayed, alarms } = calibrate({ runs, last: 30 });
  expect([held, replayed, alarms.map(({ commit }) => commit)]).toEqual([180, 30, [commitAt(170)]]);
});

test("Wilson's interval ends where the count seen is 1.645 deviations away", () => {
  for (const end of wilsonInterval(3, 50)) {
    expect(Math.abs(3 / 50 - end) / Math.sqrt((end * (1 - end)) / 50)).toBeCloseTo(1.645, 3);
  }
});

test("benchmarks that are all new are not ready, however long the history", () => {
  const runs = noisyRuns(60, 0.01);
  for (const run of runs.slice(-3)) for (const one of run.measurements) one.benchmark += " v2";
  const { safe, reasons } = calibrate({ runs }).advice;
  expect([safe, reasons[1]]).toEqual([false, expect.stringContaining("No benchmark has learned noise")]);
});
