import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Comparison, compare } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { readContent } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { fixtureWith } from "../support/serving.js";
import { twoCommits } from "../support/two-commits.js";

/** At a concurrency of N the server gives 100 N tokens a second, and its slowest first tokens take `ms` times N. */
function point(users: number, ms: number, changes: object = {}): string {
  return fixtureWith("vllm-serve/serve.json", {
    max_concurrency: users,
    num_prompts: 10 * users,
    output_throughput: 100 * users,
    median_tpot_ms: 10 * users,
    p99_ttft_ms: ms * users,
    ...changes,
  });
}
const sweep = (ms: number, users = [1, 2, 4, 8], changes = {}) => users.map((n) => point(n, ms, changes)).join("");
const slo = { "ttft.p99": "500ms" };
const CONFIG = "slo: { ttft.p99: 500ms }\n";
const sloRows = ({ rows }: Comparison) => rows.filter(({ metric }) => metric === "throughput.slo");
const HALVED = [{ verdict: "regressed", baseline: 400, current: 200 }];

function compareSweeps(before: string, after: string, ...flags: string[]) {
  const dir = scratch({ before, after, "pacegate.yml": CONFIG });
  return { dir, result: pacegate(["compare", "before", "after", ...flags], dir) };
}

test("the best throughput that meets the objective is gated, for each service by itself", () => {
  const other = sweep(100, [1, 2], { model_id: "acme/chat-70b" });
  const { result } = compareSweeps(sweep(100) + other, sweep(200) + other, "--json");
  expect([result.status, sloRows(result.json)]).toMatchObject([
    1,
    [
      { ...HALVED[0], benchmark: "acme/chat-8b backend=openai" },
      { verdict: "unchanged", benchmark: "acme/chat-70b backend=openai" },
    ],
  ]);
});

test("a table is a sweep too, however it spells the metric", () => {
  const table = (ms: number) => `concurrency,throughput (tokens/s),p99_ttft_ms\n2,200,100\n4,400,${ms}\n`;
  expect(sloRows(compareSweeps(table(490), table(510), "--json").result.json)).toMatchObject(HALVED);
});

test("a sweep in which no point meets it never passes", () => {
  const { json } = compareSweeps(sweep(100), sweep(600), "--json").result;
  expect(sloRows(json)).toMatchObject([{ verdict: "failed", reason: expect.stringContaining("concurrency=1, has") }]);
  expect(compareSweeps(sweep(600), sweep(600), "--json").result.json.outcome).toBe("warn");
});

test("a baseline that misses it too does not excuse a far larger miss", () => {
  expect(compareSweeps(sweep(600), sweep(1200), "--json").result.status).toBe(0);
  const { status, json } = compareSweeps(sweep(600), sweep(6000), "--json").result;
  expect([status, sloRows(json)]).toMatchObject([1, [{ verdict: "failed", reason: expect.stringContaining("3x") }]]);
});

test.each([
  ["tttf.p99=1s", 'slo names "tttf.p99"'],
  ["ttft.p99=500", "Write 500ms"],
  ["ttft.p99=5GB", 'have it in "s"'],
  ["ttft.p99", "METRIC=BOUND"],
])("--slo %s gives no verdict", (bound, message) => {
  const { status, stderr } = compareSweeps(sweep(100), sweep(100), "--slo", bound).result;
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("a part of a sweep is compared with the same part, and a repeat needs only the deciding points", async () => {
  const [whole, part, slow, again] = await Promise.all(
    [sweep(100), sweep(100, [1, 2]), sweep(200), sweep(100, [2, 4])].map((text) => readContent(text)),
  );
  const verdict = (current: (typeof whole)[], partial = false) =>
    sloRows(
      compare({
        baseline: whole ? [whole] : [],
        current: current.flatMap((one) => one ?? []),
        policy: { slo, partial },
      }),
    )[0]?.verdict;
  expect([verdict([part], true), verdict([slow, again]), verdict([slow, part])]).toEqual([
    "unchanged",
    "unchanged",
    "regressed",
  ]);
});

test("runs that were recorded before the objective was set are its history, and a golden file holds it", () => {
  const { dir, call, commit, config } = project();
  writeFileSync(join(dir, "fast"), sweep(100));
  writeFileSync(join(dir, "slow"), sweep(200));
  commit();
  call("record", "fast");
  commit();
  config(CONFIG);
  expect(sloRows(call("check", "slow", "--fail", "15%", "--json").json)).toMatchObject(HALVED);
  pacegate(["accept", "golden.json", "fast"], dir);
  expect(sloRows(pacegate(["compare", "golden.json", "slow", "--json"], dir).json)).toMatchObject(HALVED);
});

test("a suite's own objective is shown by run, and is raced by its deciding points", () => {
  const { call } = twoCommits((ms) => Object.fromEntries([1, 2, 4, 8].map((n) => [`at-${n}.json`, point(n, ms)])));
  const suite = { command: "cat at-{c}.json", matrix: { c: [1, 2, 4, 8] }, slo };
  expect(call(["run"], suite).json.measurements.at(-1)).toMatchObject({ metric: "throughput.slo", value: 200 });
  expect(call(["run"], { ...suite, slo: { "ttft.p99": "1ms" } }).status).toBe(1);
  const { status, json } = call(["run", "--against", "HEAD^", "--budget", "5m"], suite);
  expect([status, sloRows(json)]).toMatchObject([1, [{ verdict: "regressed", baseline: 400, method: "paired" }]]);
  const bisected = call(["bisect", "HEAD^", "HEAD"], suite);
  expect(bisected.json, bisected.stderr).toMatchObject({ evidence: { metric: "ttft.p99", verdict: "regressed" } });
});

test("every report shows the frontier, before and after", () => {
  const slower = [1, 2, 4, 8].map((n) => point(n, 200, { median_tpot_ms: 20 * n })).join("");
  const outs = ["r.svg", "r.html", "r.md"];
  const { dir, result } = compareSweeps(
    sweep(100),
    slower,
    "--env",
    "gpu_count=4",
    ...outs.flatMap((out) => ["--out", out]),
  );
  expect(result.stdout).toMatch(/concurrency=4 +25 → 12\.5 +100 → 100 +baseline/);
  const [svg, html, markdown] = outs.map((out) => readFileSync(join(dir, out), "utf8"));
  for (const drawn of [svg, html]) {
    expect(drawn).toContain("Throughput per GPU against speed per user");
    expect(drawn).toContain("baseline, concurrency=8: 200 tokens/s, 12.5 per user");
    expect(drawn).toContain("current, concurrency=8: 200 tokens/s, 6.25 per user");
  }
  expect(markdown).toContain("| `concurrency=2` | 50 → 25 | 50 → 50 | current |");
  expect(compareSweeps(sweep(100), slower).result.stdout).toContain("tokens/s in all");
});

test("files side by side show their frontiers, each under its own name", () => {
  const dir = scratch({ old: sweep(100), new: sweep(100, undefined, { median_tpot_ms: 100 }) });
  for (const out of ["r.svg", "r.html"]) {
    pacegate(["report", "old", "new", "--env", "gpu_count=4", "--out", out], dir);
    const drawn = readFileSync(join(dir, out), "utf8");
    expect(drawn).toContain("old, concurrency=8: 200 tokens/s, 12.5 per user");
    expect(drawn).toContain("new, concurrency=8: 200 tokens/s, 10 per user");
  }
});
