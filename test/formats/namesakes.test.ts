import { expect, test } from "vitest";
import { figures, lines, readContent, refusal } from "../support/results.js";

const running = (name: string, digit = "a") =>
  `     Running benches/${name}.rs (target/release/deps/${name}-${digit.repeat(16)})`;

test.each([
  ["criterion", (name: string, ns: number) => `${name}    time:   [${ns} ns ${ns} ns ${ns} ns]`],
  ["libtest", (name: string, ns: number) => `test ${name} ... bench: ${ns} ns/iter (+/- 1)`],
])("%s: only the names that two binaries share take the binary, and a second run gives samples", async (_, row) => {
  const once = lines(
    running("a"),
    row("get", 100),
    row("put", 200),
    running("b"),
    row("get", 900),
    running("b", "c"),
    row("get", 500),
  );
  const run = await readContent(once + once);
  expect(figures(run)).toEqual({
    "get binary=a: time": 1e-7,
    "put: time": 2e-7,
    "get binary=b: time": 9e-7,
    "get binary=b#2: time": 5e-7,
  });
  expect(run.measurements[0]).toMatchObject({ params: { name: "get", binary: "a" }, samples: [1e-7, 1e-7] });
});

const family = (family_index: number, real_time: number) => ({
  name: "get",
  family_index,
  real_time,
  cpu_time: 1,
  time_unit: "s",
});
const command = (mean: number) => ({ command: "get", mean, stddev: 0 });

test.each([
  ["Google Benchmark's JSON", JSON.stringify({ benchmarks: [family(4, 9), family(2, 1), family(4, 9)] })],
  [
    "its console",
    lines(
      "Benchmark      Time      CPU   Iterations",
      "get  1.00 s  1.00 s  5",
      "get  9.00 s  9.00 s  5",
      "put  2.00 s  2.00 s  5",
    ),
  ],
  ["hyperfine", JSON.stringify({ results: [command(1), command(9)] })],
])("%s: two benchmarks of one name are numbered, with a warning", async (_, text) => {
  const run = await readContent(text);
  expect(figures(run)).toMatchObject({ "get occurrence=1: time": 1, "get occurrence=2: time": 9 });
  expect(run.warnings).toEqual([expect.stringContaining("told apart by their order")]);
});

test("Benchmark.js: suites under different headings stay apart", async () => {
  const suite = (heading: string, rate: number) =>
    lines(heading, `get x ${rate} ops/sec ±1.00% (90 runs sampled)`, "Fastest is get");
  const run = await readContent(suite("small", 900) + suite("large", 5));
  expect(figures(run)).toEqual({ "get occurrence=1: ops/s": 900, "get occurrence=2: ops/s": 5 });
});

test("a long log keeps its order and its samples, and one past the limit is refused", async () => {
  const log = (count: number) =>
    Array.from({ length: count }, (_, n) => `test b${n} ... bench: 100 ns/iter (+/- 1)\n`).join("");
  const { measurements } = await readContent(log(12_000).repeat(4));
  expect(measurements).toHaveLength(12_000);
  expect(measurements.at(-1)).toMatchObject({ benchmark: "b11999", samples: [1e-7, 1e-7, 1e-7, 1e-7] });
  expect((await refusal(readContent(log(1_000_001)))).message).toContain("more than 1,000,000 measurements");
}, 60_000);
