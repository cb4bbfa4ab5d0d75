import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, type Measurement } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { measurement, readContent, run } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { byMetric, fixtureText, fixtureWith } from "../support/serving.js";
import { judge, rowOf } from "./support.js";

const took = (seconds: number, bytes: number) => measurement(seconds, { work: { bytes } });
const rate = (value: number, batch: number) => measurement(value, { unit: "ops/s", better: "higher", work: { batch } });
const serve = (changes: object) => fixtureWith("vllm-serve/serve.json", changes);

test.each([
  ["less work in less time", took(0.25, 250), "suspect"],
  ["more work in the same time", took(1, 2000), "suspect"],
  ["more work in more time", took(4, 4000), "suspect"],
  ["1% more work in the same time", took(1, 1010), "unchanged"],
  ["1% more work in ten times the time", took(10, 1010), "regressed"],
  ["four times the work in ten times the time", took(10, 4000), "regressed"],
  ["a hundredth of the work in ten times the time", took(10, 10), "regressed"],
  ["work that is not known", measurement(1.5), "regressed"],
])("%s", (_, current, verdict) => {
  expect(rowOf(took(1, 1000), current)?.verdict).toBe(verdict);
});

test("a smaller batch excuses a lower rate, but only in proportion", () => {
  expect([30, 10].map((value) => rowOf(rate(100, 32), rate(value, 8))?.verdict)).toEqual(["suspect", "regressed"]);
});

test("a larger batch does not excuse a loss that has trebled", () => {
  const loss = (value: number, batch: number) =>
    measurement(value, { metric: "loss", unit: "", quality: "score", work: { batch } });
  expect([4, 9].map((value) => rowOf(loss(3, 8), loss(value, 64))?.verdict)).toEqual(["suspect", "regressed"]);
});

test("shorter prompts are named, are no gain, and do not excuse failed requests", async () => {
  const before = await readContent(serve({}));
  const shorter = { total_input_tokens: 25600, median_ttft_ms: 30 };
  const { outcome, overall, rows } = judge(before, await readContent(serve(shorter)));
  expect([outcome, overall.worse]).toEqual(["warn", null]);
  expect(rows.find(({ metric }) => metric === "ttft.p50")?.reason).toContain("prompt tokens 512 → 128");
  expect(judge(before, await readContent(serve({ ...shorter, failed: 90 }))).outcome).toBe("fail");
});

test("a history is narrowed to the runs that did the same work", () => {
  const past = (count: number, one: Measurement) => Array.from({ length: count }, () => run(one));
  const verdict = (baseline: ReturnType<typeof past>, now: Measurement) =>
    compare({ baseline, current: [run(now), run(now)] }).rows[0]?.verdict;
  const old = [...past(10, measurement(1)), ...past(20, took(1, 1000))];
  expect([took(4, 4000), took(10, 1100)].map((now) => verdict(old, now))).toEqual(["suspect", "regressed"]);
  const shrunk = [...old, ...past(1, took(0.1, 100))];
  expect([took(0.1, 100), took(1, 100)].map((now) => verdict(shrunk, now))).toEqual(["unchanged", "regressed"]);
});

test("pairs of different work ask for no more pairs, unless the work cannot explain them", () => {
  const pairs = (now: Measurement) =>
    compare({
      baseline: Array(8).fill(run(took(1, 1000))),
      current: Array(8).fill(run(now)),
      policy: { method: "paired" },
    });
  expect(pairs(took(3, 3000))).toMatchObject({ outcome: "warn", rerun: false });
  expect(pairs(took(10, 1100)).rows[0]?.verdict).toBe("regressed");
});

const goLog = (ns: number, bytes: number) => `BenchmarkZip-4 \t 100 \t ${ns} ns/op \t ${(1000 * bytes) / ns} MB/s\n`;

test("a store and a golden file keep the work", () => {
  const { dir, call, commit } = project();
  writeFileSync(join(dir, "old.txt"), goLog(1000, 1000));
  writeFileSync(join(dir, "new.txt"), goLog(4000, 5000));
  commit();
  call("record", "old.txt");
  commit();
  const differentWork = [{ name: "bytes", baseline: "1,000", current: "5,000" }];
  expect(call("check", "new.txt", "--json").json.rows[0]).toMatchObject({ verdict: "suspect", differentWork });
  const outcomeAfter = (accepted: string) => {
    pacegate(["accept", "golden.json", accepted], dir);
    return pacegate(["compare", "golden.json", "new.txt", "--json"], dir).json.outcome;
  };
  expect(["old.txt", "new.txt"].map(outcomeAfter)).toEqual(["warn", "pass"]);
});

const google = (bytes_per_second: number, name = "BM_copy") =>
  JSON.stringify({
    context: { num_cpus: 2 },
    benchmarks: [{ name, iterations: 700, real_time: 4, cpu_time: 2, time_unit: "us", bytes_per_second }],
  });

test.each([
  ["criterion", "zip  time:   [19 µs 20.000 µs 21 µs]\n thrpt:  [1 MiB/s 195.31 MiB/s 200 MiB/s]\n", { bytes: 4096 }],
  ["libtest", "test zip ... bench:       2.75 ns/iter (+/- 0.1) = 4000 MB/s\n", { bytes: 8 }],
  ["libtest, with a rate too coarse", "test zip ... bench:  900,000 ns/iter (+/- 1) = 1 MB/s\n", undefined],
  ["Google Benchmark", google(512e6), { bytes: 1024 }],
  ["Google Benchmark in real time", google(512e6, "BM_copy/real_time"), { bytes: 2048 }],
  ["Google Benchmark with a total that ignores the iterations", google(512e6 / 700), undefined],
  ["vLLM", serve({}), { "prompt tokens": 512, "output tokens": 128 }],
])("the work in %s", async (_, content, work) => {
  expect((await readContent(content)).measurements[0]?.work).toEqual(work);
});

test.each([
  ["trtllm-bench/console.txt", "output tokens"],
  ["megatron/pretrain.log", "global batch size"],
  ["torchtitan/llama.log", "sequence length"],
])("%s says its %s", async (fixture, name) => {
  expect((await readContent(fixtureText(fixture))).measurements[0]?.work?.[name]).toBeGreaterThan(1);
});

test("the printed table of vLLM says its lengths", async () => {
  const totals = "Successful requests:  10\nTotal input tokens:  5000\nTotal generated tokens:  1000\n";
  const log = fixtureText("vllm-console/serve.log").replace(/^Successful requests:.*\n/m, totals);
  expect((await readContent(log)).measurements[0]?.work).toEqual({ "prompt tokens": 500, "output tokens": 100 });
});

test("work that cannot be read is refused", () => {
  const dir = scratch({ "a.json": JSON.stringify(run(took(1, -4))) });
  expect(pacegate(["read", "a.json"], dir)).toMatchObject({ status: 2, stderr: expect.stringContaining('"work"') });
});

test("goodput is gated, and tails that jump are a warning that the report shows", () => {
  const dir = scratch({
    before: serve({ request_goodput: 4 }),
    starved: serve({ request_goodput: 0.5 }),
    tails: serve({ request_goodput: 4, p99_ttft_ms: 1500 }),
  });
  expect(pacegate(["compare", "before", "starved"], dir).status).toBe(1);
  const { status, stdout } = pacegate(["compare", "before", "tails"], dir);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^WARN.*Jumped \(1\).*ttft\.p99 +310\.2 ms +1\.5 s/s)]);
});

test.each([
  ["a tail", "latency.p99", [2], 6, "warn"],
  ["a tail that less than trebles", "latency.p99", [2], 5.5, "pass"],
  ["a tail that gets better", "latency.p99", [6], 1, "pass"],
  ["a tail that is often that long", "latency.p99", [2, 7, 2], 8, "pass"],
  ["a maximum", "latency.max", [2], 20, "pass"],
  ["a spread", "stddev", [2], 20, "pass"],
  ["a sliver of the gated time", "setup", [0.001], 0.01, "pass"],
])("%s as a side figure", (_, metric, past, now, outcome) => {
  const withSide = (value: number) => run(measurement(1), measurement(value, { metric, side: true }));
  expect(compare({ baseline: past.map(withSide), current: [withSide(now)] }).outcome).toBe(outcome);
});

test("speculative decoding's acceptance is kept", async () => {
  const printed = "Acceptance rate (%):     61.50\nAcceptance length:     2.80\n";
  const contents = [
    serve({ spec_decode_acceptance_rate: 61.5, spec_decode_acceptance_length: 2.8 }),
    fixtureText("vllm-console/serve.log").replace(/^={50}/m, `${printed}$&`),
    fixtureWith("trtllm-bench/report.json", {
      decoding_stats: {
        draft_acceptance_rate_percentiles: { average: 0.615 },
        acceptance_length_percentiles: { average: 2.8 },
      },
    }),
    `${fixtureText("trtllm-bench/console.txt")}= DECODING STATISTICS (MTP)\n[DAR] AVERAGE: 0.615\n[AL] AVERAGE: 2.80\n`,
  ];
  for (const content of contents)
    expect(byMetric(await readContent(content))).toMatchObject({ "acceptance.rate": 61.5, "acceptance.length": 2.8 });
});
