// What the fuzzer starts from, where test/fixtures has nothing.

const measurement = (benchmark, more) => ({ benchmark, metric: "time", unit: "ms", better: "lower", ...more });

export const GOLDEN = JSON.stringify(
  {
    version: 1,
    golden: true,
    shard: { index: 1, count: 1 },
    measurements: [
      measurement("gemm n=32", { value: 1.5, limit: "5%", minChange: 0.01, params: { name: "gemm", n: "32" } }),
      measurement("load", {
        unit: "GiB",
        metric: "memory",
        value: 2.5,
        minChange: 0.5,
        limit: { worse: 0.1, absolute: 1 },
      }),
      measurement("step", {
        samples: [9.5, 2.5, 2.6],
        steps: [1, 2, 3],
        warmup: 1,
        limit: { worse: 0.1, window: [2, 3] },
      }),
    ],
  },
  null,
  1,
);

export function actionHistory(tool) {
  const runs = ["a", "b"].map((digit, at) => ({
    commit: { id: digit.repeat(40), timestamp: "2026-01-05T00:00:00Z", url: "https://example.test/commit" },
    date: 1767571200000 + at,
    tool,
    benches: [
      {
        name: "BenchmarkFib/n=10 (example.test/fib)",
        value: 325.5,
        unit: "ns/op\t 16 B/op",
        extra: "500 times\n4 procs",
      },
      { name: "BenchmarkFib - B/op", value: 16.5, unit: "MB/s", extra: "iterations: 30\ncpu: 2.5 ns\nthreads: 1" },
      { name: 'a.Sort ( {"size":"10"} )', value: 2.5, unit: "iter/sec", extra: "mean: 400.1 msec\nrounds: 5" },
      { name: "sum", value: 7.5, unit: "ns", range: "± 2", extra: "gctime=0\nmemory=64\nallocs=2\nparams={}" },
    ],
  }));
  return `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Benchmark: runs } }, null, 1)}`;
}

export const CONFIG = `warn: 5%
fail: 1.10x
store: git:results
rules:
  - benchmark: "gemm *"
    fail: 20%
  - { metric: memory, ignore: true }
suites:
  serve: &serve
    tags: [gpu, inference]
    matrix: { model: [small], tp: [1, 2] }
    env: { THREADS: 4 }
    server:
      command: serve {model} --tp {tp}
      ready: listening
    command: [bench, "{model}"]
    timeout: 30m
    warmup: 1
  again: *serve
`;

export const COMMENTS = [
  '/pacegate run abcdef1 --suite "a, b" --tag=gpu --disable-fail-fast\n/benchmark --machine h100',
  "> quoted\n\n```sh\n/pacegate kill\n```\n<!-- `hidden` -->\n- ~~~\n~~~\n/pacegate waive --commit 1234567 “a known cost”",
  "<pre>\n/pacegate help\n</pre>\n/pacegate skip --comment 'only docs'\n/pacegate reuse-pipeline",
];
