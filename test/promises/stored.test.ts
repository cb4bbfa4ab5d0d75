// v1/ is what version 0.1.0 wrote. Every later version must open it whole, so it is never written again.

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate, ROOT } from "../support/cli.js";
import { git } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const V1 = join(ROOT, "test/promises/v1");
const [A, B, C] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const PLAIN = { suite: "default", machine: "default" };
const SHARDED = { commit: B, suite: "moe/train", machine: "8 h100" };
const SECONDS = { metric: "time", unit: "s", better: "lower" };
const environment = { gpu: "H100" };

const GEMM = { benchmark: "gemm token=32", params: { token: "32" }, ...SECONDS, value: 0.002 };
const IMBALANCE = { benchmark: "größe", metric: "imbalance", unit: "", better: "lower", value: 0.25, minChange: 0.05 };
const SERVE = { benchmark: "serve", metric: "throughput", unit: "tokens/s", better: "higher", value: 1500 };
const MEMORY = { ...GEMM, metric: "memory", unit: "B", value: 4096, side: true };
const SAMPLED = { ...GEMM, samples: [0.001, 0.002, 0.003], notes: { kernel: "tile_128" } };

function copy(measurements: object[] = []) {
  const folder = scratch({ "now.json": JSON.stringify({ version: 1, environment, measurements }) });
  cpSync(V1, folder, { recursive: true });
  return (line: string) => pacegate(line.split(" "), folder);
}

const rowsOf = (lines: string) => lines.match(/.+/g)?.map((line) => JSON.parse(line));

test("the store lists its runs, its shards, its dropped run and its waiver", () => {
  expect(copy()("history --store store --json").json).toMatchObject({
    runs: 3,
    stored: [
      { id: "25aebcce0aeeb045", commit: A, ...PLAIN, date: "2026-01-05T10:00:00.000Z", state: "kept", measurements: 4 },
      { id: "350b03a20954ed89", ...SHARDED, date: "2026-01-06T10:00:00.000Z", state: "kept", shard: "1/2" },
      { id: "624cd3891f5c5361", ...SHARDED, date: "2026-01-06T10:05:00.000Z", state: "kept", shard: "2/2" },
      { id: "5cb2a455f5f84fd5", commit: C, ...PLAIN, date: "2026-01-07T10:00:00.000Z", state: "dropped" },
    ],
    waivers: [
      {
        commit: B,
        reason: "checks every bound",
        by: "ada",
        date: "2026-12-25T13:16:20.670Z",
        suite: "moe/train",
        benchmark: "tr*",
      },
    ],
    warnings: [],
  });
});

test("every field of every stored measurement comes back", () => {
  const first = { commit: A, ...PLAIN, date: "2026-01-05T10:00:00.000Z", environment };
  const second = { ...SHARDED, date: "2026-01-06T10:05:00.000Z", ...SECONDS };
  const { stdout, stderr } = copy()("history export --store store --format jsonl");
  expect(stderr).toBe("");
  expect(rowsOf(stdout)).toEqual([
    ...[MEMORY, { ...SAMPLED, sampleCount: 3 }, IMBALANCE, SERVE].map((fields) => ({ ...first, ...fields })),
    { ...second, benchmark: "train", value: 1.5, unfinished: "stopped at step 8 of 10" },
    { ...second, benchmark: "eval", value: null, failure: "out of memory" },
    { ...second, benchmark: "load", value: 4 },
  ]);
});

test("the dropped run can be restored", () => {
  const call = copy();
  expect(call(`history restore ${C} --store store`).status).toBe(0);
  expect(rowsOf(call("history export --store store --format jsonl").stdout)).toContainEqual(
    expect.objectContaining({ commit: C, benchmark: "serve", value: 9 }),
  );
});

test("the same results, recorded again, are known", () => {
  const call = copy([SAMPLED, MEMORY, IMBALANCE, SERVE]);
  expect(call(`record now.json --store store --commit ${A}`).status).toBe(0);
  expect(call("history --store store --json").json.runs).toBe(3);
});

test("every field of the golden file comes back, and it still gates", () => {
  const call = copy([
    { ...GEMM, value: 0.004 },
    { ...IMBALANCE, value: 0.295 },
  ]);
  const { json } = call("read golden.json --json");
  expect([json.measurements, json.environment, json.warnings]).toEqual([[GEMM, IMBALANCE, SERVE], environment, []]);
  const { status, json: judged } = call("compare golden.json now.json --json");
  const verdicts = judged.rows.map((row: Record<string, string>) => `${row.benchmark}: ${row.verdict}`).sort();
  expect([status, verdicts]).toEqual([1, ["gemm token=32: regressed", "größe: unchanged", "serve: removed"]]);
  expect(judged.failOn).toContain("removed");
});

test("git keeps these files byte for byte, and ignores none", () => {
  const repository = scratch(
    Object.fromEntries([".gitignore", ".gitattributes"].map((name) => [name, readFileSync(join(ROOT, name))])),
  );
  cpSync(V1, join(repository, "test/promises/v1"), { recursive: true });
  git(repository, "init", "-q");
  git(repository, "add", "test");
  const files = readdirSync(V1, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(git(repository, "ls-files", "--eol").match(/attr\/-text/g)).toHaveLength(files.length);
});
