import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { random, times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

/** How many times as slow the first benchmark was, some runs ago. The newest run is 1 ago, and the branch starts from it. */
const PASTS = {
  quiet: () => () => 1,
  "a spike":
    (r, at = r.integer(2, 20), size = r.pick([0.01, 3, 10, 100])) =>
    (ago) =>
      ago === at ? size : 1,
  "frequent spikes": (r) => (ago) => (ago > 1 && r.uniform() < 0.2 ? 12 : 1),
  "a revert":
    (r, at = r.integer(2, 8), size = r.pick([2, 10])) =>
    (ago) =>
      ago >= at && ago < at + 3 ? size : 1,
  "a step":
    (r, at = r.integer(1, 12), size = r.pick([0.2, 0.5, 1.4, 3])) =>
    (ago) =>
      ago <= at ? size : 1,
  creep: () => (ago) => 1.08 ** Math.max(0, 8 - Math.max(ago, 1)),
};

test("whatever is done to the past, the samples or the machine, a tenfold slowdown fails", () => {
  for (let seed = 1; seed <= 600; seed++) {
    const r = random(seed);
    const [event, noise, better] = [r.pick(Object.keys(PASTS)), r.pick([0, 0.02, 0.1]), r.pick(["lower", "higher"])];
    const [factorAt, count, cold] = [PASTS[event](r), r.pick([1, 3, 10]), r.pick([undefined, 1, 20])];
    const run = (factor, cpu) => ({
      environment: { cpu },
      measurements: times(count, (at) => {
        const figure = (slower) => (100 * slower * Math.exp(r.normal(0, noise))) ** (better === "lower" ? 1 : -1);
        const own = at === 0 ? factor : 1;
        const samples = cold && [figure(own * cold), figure(own), figure(own)];
        return { benchmark: `b${at}`, metric: "m", unit: "", better, value: figure(own), samples };
      }),
    });
    const length = r.pick([1, 25, 60]);
    const baseline = times(length, (at) => run(factorAt(length - at), "EPYC"));
    const cpu = r.pick(["EPYC", "EPYC ", "Xeon"]);
    const current = r.pick([[10], [10, 10], [10, 1], [1, 10, 10]]).map((slower) => run(factorAt(1) * slower, cpu));
    const policy = r.pick([{}, { learning: true }, { fail: 0.15 }, { sensitivity: "low" }]);
    expect(compare({ baseline, current, policy }).outcome, `seed ${seed}: ${event}`).toBe("fail");
  }
});

const runOf = (value, cpu = "EPYC") => ({
  environment: { cpu },
  measurements: [{ benchmark: "a", metric: "m", unit: "", better: "lower", value }],
});
const quiet = (count, level, cpu) => times(count, (at) => runOf(level * (1 + (at % 3) / 100), cpu));
const judged = (baseline, value, cpu) => {
  const current = [runOf(value, cpu), runOf(value, cpu)];
  const { outcome, rows } = compare({ baseline, current, policy: { learning: true } });
  return { outcome, ...rows[0] };
};

test.each([5, 25])("a slow newest run of %i excuses 3x with a warning, and not ten times", (count) => {
  expect(judged([...quiet(count, 100), runOf(300)], 300)).toMatchObject({ outcome: "warn", verdict: "suspect" });
  for (const spike of [1000, 10_000])
    expect(judged([...quiet(count, 100), runOf(spike)], 1000)).toMatchObject({ outcome: "fail", verdict: "suspect" });
  expect(judged([...quiet(count, 100), ...quiet(2, 1000)], 1000).outcome).toBe("pass");
  expect(judged([...quiet(count, 100), runOf(400)], 1100, "Xeon").outcome).toBe("fail");
});

test("a step that main made on other hardware is neither missed nor blamed on the branch", () => {
  const mixed = [...quiet(3, 200, "Xeon"), ...quiet(12, 100)];
  expect(judged([...mixed, runOf(200, "Xeon")], 101).outcome).toBe("pass");
  expect(judged([...mixed, runOf(20, "Xeon")], 100).outcome).toBe("fail");
  expect(judged([...mixed, runOf(300, "Xeon")], 150).outcome).toBe("warn");
});

test("a short history protects a gain, and shows what its newest run measured", () => {
  expect(judged([...quiet(5, 300), ...quiet(4, 100)], 220)).toMatchObject({ verdict: "regressed", baseline: 100 });
  expect(judged([...quiet(5, 300), runOf(100)], 220).verdict).toBe("suspect");
  expect(judged([...quiet(5, 300), runOf(100)], 100).verdict).toBe("unchanged");
  expect(judged([...quiet(5, 100), runOf(130)], 130)).toMatchObject({ outcome: "warn", change: 0 });
  expect(judged([...quiet(5, 100), runOf(130)], 250).verdict).toBe("suspect");
});

const table = (from: number, to: number, first = 100) =>
  `name,time_ms\n${times(to - from, (at) => `b${from + at},${from + at === 0 ? first : 100}\n`).join("")}`;
const CRASHES = [
  "",
  "name,time_ms\n",
  "Traceback (most recent call last):\nMemoryError\n",
  '{"error":"out of memory"}',
  "sh: 1: ./bench: Permission denied\n",
];
const BYSTANDERS = { "README.md": "# Results\n", "old.csv": table(0, 3), "machine.json": '{"host":"a"}' };

test("whatever lies beside the results, a tenfold slowdown or a crashed shard never exits 0", () => {
  for (let seed = 1; seed <= 40; seed++) {
    const r = random(seed);
    const crash = r.pick([undefined, r.pick(CRASHES)]);
    const folder = scratch({ "1.csv": table(0, 3, crash === undefined ? 1000 : 100), "2.csv": crash ?? table(3, 6) });
    for (const [name, text] of Object.entries(BYSTANDERS))
      if (r.uniform() < 0.5) writeFileSync(join(folder, name), text);
    const { status } = pacegate(["compare", "main.csv", folder], scratch({ "main.csv": table(0, 6) }));
    expect(status, `seed ${seed}`).toBeGreaterThan(0);
  }
});
