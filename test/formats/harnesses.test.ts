// The gated figures of harnesses' outputs, and that two outputs of one harness agree.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Run } from "../../src/index.js";
import { ROOT } from "../support/cli.js";
import { figures, lines, readContent, readFolder } from "../support/results.js";

const fixture = (name: string) => readFileSync(join(ROOT, "test/fixtures/formats", name), "utf8");
const gated = (run: Run) => figures({ measurements: run.measurements.filter(({ side }) => !side) });
const failures = (run: Run) => [...new Set(run.measurements.flatMap(({ failure }) => failure ?? []))];
const upTo = (name: string, words: string) => fixture(name).slice(0, fixture(name).lastIndexOf(words));

test.each([
  ["pyperf/suite.json", { "parse: time": 0.012, "load: memory": 2048 }],
  [
    "asv/version2.json",
    {
      "io.Read.time_csv(10, 'python'): time": 0.2,
      "io.Read.time_csv(100, 'python'): time": null,
      "io.peakmem_csv: memory": 5e6,
    },
  ],
  [
    "nanobench/tables.txt",
    {
      "find | hit title=maps: time": 1.25e-6,
      "insert title=maps: time": 2.5e-6,
      "hash: time": 0.002,
      "empty: time": null,
    },
  ],
  [
    "divan/tree.txt",
    { "codec::decode::16: time": 1.5e-6, "codec::decode::4096: time": 0.003, "codec::encode::16: time": 4e-8 },
  ],
  [
    "torch-benchmark/printed.txt",
    { "sum(l) threads=1: time": 2.314e-7, 'sums: y description="n=2" env=b threads=1: time': 2e-6 },
  ],
  [
    "jmh/console.txt",
    {
      'demo.Queue.offer kind="linked list" mode=avgt size=64 threads=1: time': 1.1e-8,
      "demo.Queue.poll mode=thrpt threads=4: ops/s": 250500,
    },
  ],
  [
    "catch2/reporter.xml",
    {
      "fill <int> case=Containers/small: time": 2.17161e-7,
      "fill case=Gen occurrence=2: time": 4.42756e-6,
      "bad case=Throws: time": null,
      "Asserts: time": null,
    },
  ],
  [
    "k6/console.txt",
    {
      "run: latency.p50": 0.00716,
      "run: requests.failed": 2,
      "run: throughput.requests": 169.052323,
      "tags=name:a: latency.p50": 0.00756,
    },
  ],
  [
    "wrk/latency.txt",
    { "/ connections=2 threads=1: latency.p50": 0.00506, "/ connections=2 threads=1: throughput.requests": 338.59 },
  ],
  [
    "locust/console.txt",
    { "GET /books: latency.p50": 0.028, "POST /books: requests.failed": 2, "Aggregated: throughput.requests": 10 },
  ],
  ["fio/jobs.json", { "seq op=read: bandwidth": 16384000, "seq op=read: latency.mean": 4e-6, "full: bandwidth": null }],
  ["fio/normal.txt", { "mix op=write: bandwidth": 57.4e6, "seq op=read: bandwidth": 552e6 }],
  [
    "trtllm-bench/console.txt",
    {
      "input=128 model=acme/chat-8b output=64 tp=2: throughput": 640,
      "input=128 model=acme/chat-8b output=64 tp=2: ttft.p50": 0.15,
    },
  ],
  ["vllm-latency/console.txt", { "run: time": 1.5 }],
  ["vllm-throughput/console.txt", { "run: throughput.total": 640 }],
])("%s", async (name, expected) => {
  expect(gated(await readContent(fixture(name)))).toMatchObject(expected);
});

test.each([
  ["k6/console.txt", "k6/export.json"],
  ["k6/console.txt", "k6/handle-summary.json"],
  ["locust/console.txt", "locust/run_stats.csv"],
])("%s and %s give the same names", async (...names) => {
  const [first, second] = await Promise.all(
    names.map(async (name) => Object.keys(figures(await readContent(fixture(name)))).sort()),
  );
  expect(first).toEqual(second);
});

test.each([
  ["jmh/console.txt", 'Result "demo.Queue.poll', "printed no score"],
  ["catch2/reporter.xml", '<mean value="4427', "printed no result"],
  ["divan/tree.txt", "30 ns", "printed no result"],
  ["torch-benchmark/printed.txt", "Times are in", "cut short"],
  ["k6/console.txt", "http_reqs", "cut short"],
  ["wrk/latency.txt", "Requests/sec", "printed no totals"],
  ["locust/console.txt", "[2026", "before the test ended"],
  ["fio/normal.txt", "mix: (groupid", "printed no results"],
  ["trtllm-bench/console.txt", "Total Latency", "cut short"],
  ["vllm-latency/console.txt", "Avg latency", "printed no latency"],
])("%s fails if it is cut before %s", async (name, words, failure) => {
  expect(failures(await readContent(upTo(name, words)))).toContainEqual(expect.stringContaining(failure));
});

test("k6 fails on a crossed threshold, however that is written", async () => {
  const crossed = [
    fixture("k6/console.txt").replace("✓ 'p(95)", "✗ 'p(95)"),
    fixture("k6/export.json").replace(/(500": *)false/, "$1true"),
    fixture("k6/handle-summary.json").replace('"ok":true', '"ok":false'),
  ];
  for (const text of crossed)
    expect(failures(await readContent(text))).toEqual(["a threshold was crossed: http_req_duration{name:a} p(95)<500"]);
});

test("k6's console names every threshold that one metric crossed", async () => {
  const text = fixture("k6/console.txt").replace("✓ 'p(95)", "✗ 'avg<10' avg=20ms\n    ✗ 'p(95)");
  expect(failures(await readContent(text))).toEqual([
    "a threshold was crossed: http_req_duration{name:a} avg<10, http_req_duration{name:a} p(95)<500",
  ]);
});

test("k6's machine-readable summary, and its console before version 1", async () => {
  const metrics = [
    { name: "http_req_duration", contains: "time", values: { med: 62500, p95: 70000 } },
    { name: "http_reqs", values: { count: 100 } },
    { name: "http_req_failed", values: { matches: 3, total: 100, rate: 0.03 } },
  ];
  const json = JSON.stringify({ metadata: { k6Version: "1.5.0" }, config: { duration: 20 }, results: { metrics } });
  const printed = lines(
    "   ✓ http_req_duration....: avg=1m0s min=407µs med=1m2.5s p(95)=1m10s",
    "     http_req_failed......: 3.00%  ✓ 3   ✗ 97",
    "     http_reqs............: 100    5/s",
  );
  for (const text of [json, printed]) {
    const expected = { "run: throughput.requests": 5, "run: latency.p50": 62.5, "run: requests.failed": 3 };
    expect(gated(await readContent(text))).toEqual(expected);
  }
});

test("JMH's CSV with decimal commas, and Luau's comparison", async () => {
  const csv = lines(
    '"Benchmark","Mode","Threads","Samples","Score","Score Error (99,9%)","Unit"',
    '"a.b","avgt",1,5,"12,500000","0,100000","ms/op"',
  );
  expect(figures(await readContent(csv))).toEqual({ "a.b mode=avgt threads=1: time": 0.0125 });
  const luau = lines("SUCCESS: maze : 25.000ms +/- 0.300% on new (-20.000%, likely worse)");
  expect(figures(await readContent(luau))).toEqual({ "maze vm=new: time": 0.025 });
});

test.each(["-bencher-ignore", "_bencher_ignore", "BencherIgnore"])("Bencher's suffix %s", async (suffix) => {
  const run = await readContent(JSON.stringify({ [`load${suffix}`]: { latency: { value: 5 } } }));
  expect(run.measurements).toMatchObject([{ benchmark: "load", side: true }]);
});

test("AIPerf's model and load come from the measured phase", async () => {
  const input_config = {
    models: { items: [{ name: "chat-8b" }] },
    datasets: [{ prompts: { isl: { mean: 512 }, osl: { value: 128 } } }],
    phases: [
      { name: "warmup", concurrency: 1 },
      { name: "profiling", concurrency: 64 },
    ],
  };
  const run = await readContent(JSON.stringify({ request_latency: { unit: "ms", avg: 9, p50: 8 }, input_config }));
  expect(gated(run)).toEqual({ "chat-8b concurrency=64 input=512 output=128: latency.p50": 0.008 });
});

test("a vLLM sweep is read from its runs alone, with the swept settings in their names", async () => {
  const result = (max_num_seqs: number) => ({
    model_id: "m",
    median_ttft_ms: max_num_seqs,
    run_number: 0,
    max_num_seqs,
  });
  const run = await readFolder({
    "a/run=0.json": JSON.stringify(result(8)),
    "a/summary.json": JSON.stringify([result(8)]),
    "b/run=0.json": JSON.stringify(result(64)),
    "summary.csv": lines(",model_id,median_ttft_ms", "0,m,8", "1,m,64"),
  });
  expect(figures(run)).toEqual({ "m max_num_seqs=8: ttft.p50": 0.008, "m max_num_seqs=64: ttft.p50": 0.064 });
  expect(run.warnings).toEqual([]);
});

test("Locust's history is not read beside its statistics", async () => {
  const history = lines("Timestamp,User Count,Name,Requests/s", "1772614800,5,Aggregated,3.5");
  const run = await readFolder({ "a_stats.csv": fixture("locust/run_stats.csv"), "a_stats_history.csv": history });
  expect(run.sources.map(({ format }) => format)).toEqual(["locust"]);
});
