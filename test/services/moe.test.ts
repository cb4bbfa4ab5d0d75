// examples/moe, as its README runs it: a real model on two gloo ranks.

import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import type { RankReport } from "../../src/model/analyses/ranks.js";
import { pacegate, ROOT } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { program } from "../support/programs.js";

const SKEWED = { SKEW_LAYER: "1" };
// Times move on a busy machine, and the seeded routing does not.
const ROUTING_ONLY = "rules: [{ metric: latency, gate: false }, { metric: throughput, gate: false }]\n";

function example() {
  const read = (name: string) => readFileSync(join(ROOT, "examples/moe", name), "utf8");
  const folder = repository({
    "model.py": read("model.py"),
    "bench.py": read("bench.py"),
    "pacegate.yml": read("pacegate.yml") + ROUTING_ONLY,
  });
  const PATH = dirname(program("python")) + delimiter + process.env.PATH;
  const run = (line: string, env = {}) => pacegate(line.split(" "), folder, { env: { PATH, ...env } });
  run("init --probe");
  git(folder, "add", ".");
  git(folder, "commit", "-qm", "A balanced model");
  return run;
}

function waiting({ collectives }: RankReport) {
  const total = (kinds: typeof collectives) => kinds.reduce((sum, kind) => sum + kind.waiting, 0);
  const barrier = total(collectives.filter(({ kind }) => kind === "barrier"));
  return { barrier, own: total(collectives) - barrier };
}

test("a skewed router fails the gate, and pacegate says where and who waits", { timeout: 240_000 }, () => {
  const run = example();
  const recorded = run("run --record");
  expect(recorded.status, recorded.stdout + recorded.stderr).toBe(0);
  expect(run("compare out/train/experts out/infer/experts").status).toBe(0);

  const checked = run("run --check --base HEAD --json", SKEWED);
  const rows: { benchmark: string; metric: string; verdict: string }[] = checked.json.rows;
  const named = (verdict: string) =>
    rows.filter((row) => row.verdict === verdict).map((row) => `${row.benchmark} ${row.metric}`);
  expect([checked.status, named("failed"), named("removed")]).toEqual([1, [], []]);
  expect(named("regressed")).toContainEqual(expect.stringMatching(/imbalance$/));
  expect(named("ungated")).toEqual(expect.arrayContaining(["train latency", "infer throughput"]));

  for (const suite of ["train", "infer"]) {
    const layers: { imbalance: number }[] = run(`experts out/${suite}/experts --json`).json.layers;
    expect(layers.filter(({ imbalance }) => imbalance > 0.2)).toMatchObject([
      { layer: 1, imbalance: 1, hottestRank: 1 },
    ]);
    expect(run(`ranks out/${suite}/traces --json`).json).toMatchObject({ straggler: 1, warnings: [] });
  }

  const before = waiting(run("ranks out/infer/traces --json").json);
  expect(run("run infer", { ...SKEWED, PACEGATE_BARRIER: "1" }).status).toBe(0);
  const report: RankReport = run("ranks out/infer/traces --json").json;
  const after = waiting(report);
  expect([before.barrier, report.straggler]).toEqual([0, 1]);
  expect(after.own).toBeLessThan(after.barrier / 2);
});
