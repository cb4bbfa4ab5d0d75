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

const table = (from: number, to: number, first = 100) =>
  `name,time_ms\n${times(to - from, (at) => `b${from + at},${from + at === 0 ? first : 100}\n`).join("")}`;
const CRASHES = [
  "",
  "name,time_ms\n",
  "Traceback (most recent call last):\nMemoryError\n",
  '{"error":"out of memory"}',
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
