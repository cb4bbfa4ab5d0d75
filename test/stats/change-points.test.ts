import { describe, expect, test } from "vitest";
import { shiftsOf, stepsOf } from "../../src/judge/changes/steps.js";
import { type Random, random, rate, times } from "../support/random.js";

const NOISES: Record<string, (draw: Random) => () => number> = {
  steady: (draw) => () => draw.normal(0, 0.03),
  "heavy-tailed": (draw) => () => 0.02 * draw.heavyTailed(),
  "two-level": (draw) => () => draw.normal(draw.uniform() < 0.3 ? 0.2 : 0, 0.01),
  wandering: (draw) => {
    let last = 0;
    return () => {
      last = 0.5 * last + draw.normal(0, 0.025);
      return last;
    };
  },
};
const TRIALS = 200;
const stepAt = (start: number, size: number) => (at: number) => (at < start ? 1 : 1 + size);
const creep = (every: number) => (at: number) => 1.01 ** Math.max(0, Math.min(30, Math.floor((at - 40) / every)));

describe.each(Object.entries(NOISES))("under %s noise", (name, noiseOf) => {
  const share = (
    length: number,
    level: (at: number) => number,
    holds: (found: ReturnType<typeof shiftsOf>) => boolean,
  ) => {
    const noise = noiseOf(random(length));
    return rate(TRIALS, () => holds(shiftsOf({ values: times(length, (at) => level(at) * Math.exp(noise())) })));
  };

  test("200 runs with no change rarely show one", () => {
    expect(
      share(
        200,
        () => 1,
        ({ step, drift }) => step.length + drift.length > 0,
      ),
    ).toBeLessThan(name === "wandering" ? 0.12 : 0.03);
  });

  test("a 10% step is found, alone and in its place", () => {
    expect(
      share(120, stepAt(70, 0.1), ({ step }) => step.length === 1 && Math.abs(step[0].at - 70) <= 5),
    ).toBeGreaterThan(0.85);
  });

  test.each([0.06, 0.3])("a step of %d is not taken for drift", (size) => {
    expect(share(150, stepAt(70, size), ({ drift }) => drift.length > 0)).toBeLessThan(0.02);
  });

  test.each([1, 4])("thirty steps of a hundredth, %d runs apart, are one drift", (every) => {
    const isOneDrift = ({ step, drift }: ReturnType<typeof shiftsOf>) =>
      step.length === 0 && drift.length === 1 && Math.abs((drift[0].change ?? 0) - 0.35) < 0.1;
    expect(share(80 + 30 * every, creep(every), isOneDrift)).toBeGreaterThan(name === "two-level" ? 0.6 : 0.85);
  });

  test("a doubling shows after three runs", () => {
    expect(share(103, stepAt(100, 1), ({ step }) => step.at(-1)?.at === 100)).toBeGreaterThan(0.85);
  });

  test("a regression that is reverted after ten runs shows as two steps", () => {
    expect(
      share(
        300,
        (at) => (at >= 140 && at < 150 ? 1.5 : 1),
        ({ step }) => step.length === 2,
      ),
    ).toBeGreaterThan(0.8);
  });
});

describe("a series that never varies", () => {
  const flat = (...levels: (number | null)[]) => ({ values: levels.flatMap((level) => times(12, () => level)) });

  test("shows a 2% step, and not a 1% step or a spike", () => {
    expect(stepsOf(flat(100, 102))).toMatchObject([
      { at: 12, after: 11, before: 100, now: 102, change: expect.closeTo(0.02) },
    ]);
    expect(stepsOf(flat(100, 101))).toEqual([]);
    expect(stepsOf({ values: flat(100, 100).values.with(12, 900) })).toEqual([]);
  });

  test("may hold zeros, negatives and gaps", () => {
    expect(stepsOf(flat(0, 3))).toMatchObject([{ at: 12, change: null, now: 3 }]);
    expect(stepsOf(flat(-100, -102, 5))).toMatchObject([{ at: 12 }, { at: 24 }]);
    expect(stepsOf(flat(1, null, 2))).toMatchObject([{ after: 11, at: 24, change: 1 }]);
    for (const track of [flat(0, 0), flat(null), flat()]) expect(shiftsOf(track)).toEqual({ step: [], drift: [] });
  });

  test.each([1, 3, 10])("shows creep at every %d runs as one drift", (every) => {
    const found = shiftsOf({ values: times(80 + 30 * every, creep(every)) });
    expect(found).toMatchObject({ step: [], drift: [{ change: expect.closeTo(0.35, 1) }] });
  });

  test("keeps a step apart from a drift, and large stairs as steps", () => {
    const values = times(160, (at) => creep(1)(at) * stepAt(120, 0.2)(at));
    expect(shiftsOf({ values })).toMatchObject({ step: [{ at: 120 }], drift: [{}] });
    expect(shiftsOf(flat(10, 11, 12, 13))).toMatchObject({ step: [{}, {}, {}], drift: [] });
  });
});

test.each([3, 4, 7, 11, 14])("a slowdown that comes back after %i fast runs is a step at its third run", (gap) => {
  for (const factor of [1.3, 10]) {
    const draw = random(gap);
    const levels = [times(10, () => 1), times(4, () => factor), times(gap, () => 1), times(3, () => factor)].flat();
    const newest = stepsOf({ values: levels.map((level) => level * (1 + draw.normal(0, 0.005))) }).at(-1);
    expect(newest).toMatchObject({ at: 14 + gap, change: expect.closeTo(factor - 1, 0) });
  }
});
