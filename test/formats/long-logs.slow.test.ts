import { expect, test } from "vitest";
import type { Run } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { iteration } from "../support/training.js";

const STEPS = 450_000;
/** Every fourth step saves a checkpoint, which a sample of every second or fourth step would miss or exaggerate. */
const usual = (step: number) => (step % 4 === 0 ? 900 : 100 + (step % 7));

function log(steps: number, msAt: (step: number) => number, total = steps): string {
  return Array.from({ length: steps }, (_, at) => `${iteration(at + 1, total, msAt(at + 1), "")}\n`).join("");
}

test("a very long log keeps its first steps, its last, and a fair sample of the rest", () => {
  const folder = scratch({ "run.log": log(STEPS, usual) });
  const [time] = (JSON.parse(pacegate(["read", "run.log", "--json"], folder).stdout) as Run).measurements;
  const { steps = [], samples = [], sampleCount = 0, value, unfinished } = time ?? {};
  expect(steps.length).toBeLessThan(200_000);
  expect([steps[9_999], steps.at(-100), steps.at(-1), unfinished]).toEqual([10_000, STEPS - 99, STEPS, undefined]);
  expect(samples.every((sample, at) => Math.round(sample * 1000) === usual(steps[at] ?? 0))).toBe(true);
  expect(steps.filter((step) => step % 4 === 0).length / steps.length).toBeCloseTo(0.25, 2);
  expect(sampleCount / STEPS).toBeCloseTo(1, 2);
  expect(value).toBeCloseTo(0.104, 6);
});

test("in a very long log, a late slowdown and an early end both fail", () => {
  const folder = scratch({
    "main/run.log": log(STEPS, usual, 2 * STEPS),
    "slow/run.log": log(STEPS, (step) => usual(step) * (step > 0.4 * STEPS ? 10 : 1), 2 * STEPS),
    "short/run.log": log(0.4 * STEPS, usual, 2 * STEPS),
  });
  const verdictOn = (side: string) =>
    JSON.parse(pacegate(["compare", "main/run.log", `${side}/run.log`, "--json"], folder).stdout).rows[0].verdict;
  expect(["slow", "short"].map(verdictOn)).toEqual(["regressed", "failed"]);
});

test("a golden loss curve may list steps that a very long log's sample left out", () => {
  const total = 250_000;
  // Steps differ from their neighbours by more than the limit of 5%, so the nearest kept step could not stand in.
  const lossAt = (step: number) => Number((2 + 1000 / (step + 200) + ((step * 7919) % 101) / 300).toFixed(5));
  const logOf = (steps: number, factorAt: (step: number) => number) =>
    Array.from({ length: steps }, (_, at) => {
      const loss = (lossAt(at + 1) * factorAt(at + 1)).toFixed(5);
      return `iteration ${at + 1}/ ${total} | elapsed time per iteration (ms): 100.5 | lm loss: ${loss} |\n`;
    }).join("");
  const curve = (steps: number[]) =>
    JSON.stringify({
      "lm loss": { start_step: steps[0], values: Object.fromEntries(steps.map((step) => [step, lossAt(step)])) },
    });
  const folder = scratch({
    "dense.json": curve(Array.from({ length: total / 1000 }, (_, at) => 1000 * (at + 1))),
    // The sample holds none of the last three.
    "sparse.json": curve([1, 50_000, 110_000, 200_000]),
    "exact.yml": "rules:\n  - { metric: loss, gate: true, fail: 0% }\n",
    "same/run.log": logOf(total, () => 1),
    "diverged/run.log": logOf(total, (step) => (step > 100_000 ? 1.3 : 1)),
    "short/run.log": logOf(210_000, () => 1),
  });
  const rowOf = (golden: string, side: string, ...flags: string[]) =>
    JSON.parse(pacegate(["compare", golden, `${side}/run.log`, "--json", ...flags], folder).stdout).rows.find(
      ({ metric }) => metric === "loss",
    );
  expect(rowOf("sparse.json", "same")).toMatchObject({
    verdict: "unchanged",
    reason: expect.stringContaining("3 outside the log's sample"),
  });
  expect(rowOf("dense.json", "same", "--config", "exact.yml").verdict).toBe("unchanged");
  expect(["sparse.json", "dense.json"].map((golden) => rowOf(golden, "diverged").verdict)).toEqual([
    "regressed",
    "regressed",
  ]);
  expect(rowOf("dense.json", "short").verdict).toBe("failed");
});
