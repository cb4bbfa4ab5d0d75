import { describe, expect, test } from "vitest";
import { compare, type Policy, type Run } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { type Random, random, rate, times } from "../support/random.js";
import { measurement, run, timings } from "../support/results.js";
import { scratch } from "../support/scratch.js";

/** A run of twenty benchmarks near one second, with 1% of noise. */
function suite(dice: Random, factor: (series: number) => number = () => 1, size = 20): Run {
  return timings(Object.fromEntries(times(size, (at) => [`b${at}`, factor(at) * Math.exp(dice.normal(0, 0.01))])));
}
const first = (slower: number) => (series: number) => (series === 0 ? slower : 1);

function gate(seed = 1, past: (at: number, dice: Random) => Run = (_, dice) => suite(dice), length = 60) {
  const dice = random(seed);
  const baseline = times(length, (at) => past(at, dice));
  const judge = (current: Run[], policy?: Policy) => compare({ baseline, current, policy });
  return { dice, baseline, judge };
}
const alone = (past: number[], now: number[], fields = {}, policy?: Policy) =>
  compare({
    baseline: past.map((value) => run(measurement(value, fields))),
    current: now.map((value) => run(measurement(value, fields))),
    policy,
  }).rows[0];

describe("a series with a long past", () => {
  test("fails at once on a clear slowdown, and says what its noise is", () => {
    const { dice, judge } = gate();
    const { outcome, rows } = judge([suite(dice, first(1.3))]);
    expect([outcome, rows[0].verdict, rows[0].method]).toEqual(["fail", "regressed", "learned"]);
    expect(rows[0].noise).toBeCloseTo(0.01, 2);
    for (const row of rows) expect(row.reason).toMatch(/usual noise of ±\d/);
  });

  test("asks for a second run in doubt, which confirms or clears it", () => {
    const { dice, judge } = gate();
    const doubtful = suite(dice, first(1.08));
    expect(judge([doubtful])).toMatchObject({ outcome: "warn", rerun: true, runAgain: ["b0"] });
    expect(judge([doubtful, suite(dice, first(1.08))])).toMatchObject({ outcome: "fail", rerun: false });
    expect(judge([doubtful, suite(dice)])).toMatchObject({ outcome: "pass", rerun: false });
    expect(judge([doubtful, timings({ b0: 1.08 })]).rows[0].verdict).toBe("regressed");
  });

  test("follows a level shift, and is as sharp after it", () => {
    const { dice, judge } = gate(2, (at, dice) => suite(dice, first(at < 50 ? 1 : 1.5)));
    expect(judge([suite(dice, first(1.5))]).rows[0].verdict).toBe("unchanged");
    expect(judge([suite(dice, first(2))]).rows[0].verdict).toBe("regressed");
  });

  test("does not blame a branch for main's newest run", () => {
    const blamed = times(50, (seed) => {
      const { dice, judge } = gate(seed, (at, dice) => suite(dice, first(at < 59 ? 1 : 2)));
      return judge(times(2, () => suite(dice, first(2)))).rows[0].verdict;
    });
    expect(blamed).not.toContain("regressed");
  });

  test("discounts a slow runner, and still sees one series through it", () => {
    const onRunner = (dice: Random, speed: number, own = first(1)) => suite(dice, (at) => speed * own(at));
    const { dice, judge } = gate(3, (_, dice) => onRunner(dice, dice.uniform(1, 1.4)));
    expect(judge(times(2, () => onRunner(dice, 1.4))).outcome).toBe("pass");
    expect(judge(times(2, () => onRunner(dice, 1.3, first(1.1)))).rows[0].verdict).toBe("regressed");
  });

  test("a change that slows everything a little fails through the overall verdict", () => {
    const { dice, judge } = gate(4, (_, dice) => suite(dice, () => 1, 200));
    const slow = times(2, () => suite(dice, () => 1.03, 200));
    expect(judge(slow)).toMatchObject({ outcome: "fail", overall: { verdict: "regressed" } });
    expect(judge(slow, { fail: 0.1 })).toMatchObject({ outcome: "pass", overall: { verdict: "unchanged" } });
    expect(judge(slow, { rules: [{ benchmark: "*", fail: 0.1 }] }).outcome).toBe("pass");
  });

  test("one that never varies is held to 2%, even after steps of its own", () => {
    const sizes = [...times(20, () => 500), ...times(20, () => 800), 1000];
    const verdicts = [1000, 1020, 1021, 970].map((bytes) => alone(sizes, [bytes], { unit: "B" }).verdict);
    expect(verdicts).toEqual(["unchanged", "unchanged", "regressed", "improved"]);
  });

  test("a coarse timer that flickers is not taken for exact", () => {
    expect(
      alone(
        times(40, (at) => (at % 7 === 3 ? 2 : 1)),
        [2],
      ).verdict,
    ).not.toBe("regressed");
  });

  test("zeros and negative values have noise too", () => {
    const count = { unit: "allocs" };
    expect(
      [0, 3].map(
        (now) =>
          alone(
            times(20, () => 0),
            [now],
            count,
          ).verdict,
      ),
    ).toEqual(["unchanged", "regressed"]);
    const wobbly = times(30, (at) => (at % 3) - 1);
    expect([1, 50].map((now) => alone(wobbly, [now], count).verdict)).toEqual(["unchanged", "regressed"]);
  });

  test("a rate gets the verdict of its time", () => {
    const dice = random(5);
    const past = times(40, () => Math.exp(dice.normal(0, 0.02)));
    for (const now of [0.5, 1, 1.08, 1.5]) {
      const asRate = alone(
        past.map((value) => 1 / value),
        [1 / now],
        { unit: "ops/s", better: "higher" },
      );
      expect(asRate.verdict).toBe(alone(past, [now]).verdict);
    }
  });

  test("a young series beside it has the wide limit, and --method fixed has none of this", () => {
    const { dice, judge } = gate(6, (at, dice) => suite(dice, () => 1, at < 55 ? 19 : 20));
    const slow = suite(dice, (at) => (at === 19 ? 1.5 : 1));
    expect(judge([slow]).rows[19]).toMatchObject({ method: "fixed", verdict: "suspect" });
    expect(judge([slow], { method: "fixed" })).toMatchObject({ outcome: "fail", overall: { verdict: "ungated" } });
  });

  test("a few runs on slower hardware excuse a result that is no slower than they", () => {
    const on = (cpu: string, dice: Random, factor: number) => ({ ...suite(dice, () => factor), environment: { cpu } });
    const { dice, judge } = gate(8, (at, dice) => (at === 5 ? on("old", dice, 1.45) : on("new", dice, 1)));
    expect(judge(times(2, () => on("old", dice, 1.4))).outcome).toBe("warn");
  });

  test("prefers runs on the same hardware, and excuses only so much on hardware that it has not seen", () => {
    const on = (gpu: string, dice: Random, factor: number) => ({ ...suite(dice, () => factor), environment: { gpu } });
    const { dice, judge } = gate(7, (at, dice) => (at % 2 ? on("A100", dice, 2) : on("H100", dice, 1)));
    expect(judge([on("H100", dice, 1)])).toMatchObject({ outcome: "pass", warnings: [] });
    expect(judge([on("H100", dice, 1.5)]).outcome).toBe("fail");
    expect(judge([on("T4", dice, 5.5)])).toMatchObject({ outcome: "warn", rerun: false });
    expect(judge([on("T4", dice, 90)])).toMatchObject({ noVerdictCause: "undecided", rerun: false });
  });
});

describe("simulated suites", () => {
  const KINDS: Record<string, (dice: Random, at: number) => number> = {
    steady: (dice) => dice.normal(0, 0.03),
    "heavy-tailed": (dice) => 0.015 * dice.heavyTailed(),
    "two-level": (dice) => dice.normal(dice.uniform() < 0.3 ? 0.06 : 0, 0.01),
    drifting: (dice, at) => dice.normal(0.002 * at, 0.02),
  };

  function fires(kind: string, dice: Random, slower: number, policy?: Policy): boolean {
    const at = (index: number, factor = 1) =>
      timings(
        Object.fromEntries(
          times(10, (series) => [`b${series}`, first(factor)(series) * Math.exp(KINDS[kind](dice, index))]),
        ),
      );
    const [baseline, current] = [times(50, (index) => at(index)), [at(50, slower)]];
    const once = compare({ baseline, current, policy });
    const again = once.rerun && once.outcome !== "fail";
    return (again ? compare({ baseline, current: [...current, at(50, slower)], policy }) : once).outcome === "fail";
  }

  test.each(Object.keys(KINDS))("%s: few false alarms, and a slowdown of three tenths is caught", (kind) => {
    const dice = random(11);
    expect(rate(300, () => fires(kind, dice, 1))).toBeLessThanOrEqual(
      ["heavy-tailed", "two-level"].includes(kind) ? 0.05 : 0.025,
    );
    expect(rate(100, () => fires(kind, dice, 1.3))).toBeGreaterThanOrEqual(0.9);
  });

  test("sensitivity moves the trade", () => {
    const [low, normal, high] = (["low", "normal", "high"] as const).map((sensitivity) => {
      const dice = random(12);
      return rate(150, () => fires("steady", dice, 1.1, { sensitivity }));
    });
    expect(low).toBeLessThan(normal);
    expect(normal).toBeLessThan(high);
  });
});

test("the report of a folder of runs names what to run again, what it cannot see, and large changes", () => {
  const dice = random(13);
  const table = (calm: number, wild: number) => `name,ms\ncalm,${calm}\nwild,${wild}\n`;
  const past = times(30, (at) => [`main/${100 + at}.csv`, table(dice.normal(100, 1), dice.uniform(70, 130))]);
  const cwd = scratch({ ...Object.fromEntries(past), "now.csv": table(107, 128), "again.csv": "name,ms\ncalm,108\n" });
  const { stdout, status } = pacegate(["compare", "main", "now.csv"], cwd);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Changes that do not count \(1\).*\n.*\n\s+wild/);
  expect(stdout).toContain("1 of 2 benchmarks is too noisy to show a 15% change");
  expect(stdout).toContain("run `calm` again");
  expect(pacegate(["compare", "main", "now.csv", "--rerun", "again.csv"], cwd).status).toBe(1);
});
