import { expect, test } from "vitest";
import { figures, lines, readContent } from "../support/results.js";

const PARSE = "test json::parse ... bench:       1,250 ns/iter (+/- 40)";

test.each([
  ["libtest", PARSE, "json::parse", 1.25e-6],
  ["libtest with a fraction", "test add   ... bench:           0.25 ns/iter (+/- 0.01)", "add", 2.5e-10],
  ["millions", "test sort ... bench:  12,345,678 ns/iter (+/- 1,000)", "sort", 0.012345678],
  ["a criterion name with spaces", "test fib 20/n=3 ... bench:        2000 ns/iter (+/- 7)", "fib 20/n=3", 2e-6],
  ["output before the figure", "test load ... reading\ndone\nbench:  500 ns/iter (+/- 7)", "load", 5e-7],
  ["colours", `\x1b[32m${PARSE}\x1b[0m`, "json::parse", 1.25e-6],
  ["CRLF", `running 1 test\r\n${PARSE}\r`, "json::parse", 1.25e-6],
])("reads %s", async (_, text, benchmark, value) => {
  const { measurements, sources } = await readContent(lines(text));
  expect(sources[0]?.format).toBe("libtest");
  expect(measurements).toMatchObject([{ benchmark, metric: "time", unit: "s", better: "lower", value }]);
});

test("cargo's own lines and plain tests are no benchmarks", async () => {
  const result = await readContent(
    lines(
      "   Compiling demo v0.1.0",
      "running 3 tests",
      "test works ... ok",
      "test slow ... ignored",
      PARSE,
      "test result: ok. 1 passed; 0 failed; 1 ignored; 1 measured",
    ),
  );
  expect(figures(result)).toEqual({ "json::parse: time": 1.25e-6 });
  expect(result.warnings).toEqual([]);
});

test("a rate beside the time is a side figure", async () => {
  const { measurements } = await readContent(lines(`${PARSE} = 800 MB/s`));
  expect(measurements[1]).toMatchObject({ value: 8e8, unit: "B/s", better: "higher", side: true });
});

test.each([
  ["a panic", "test crash ... FAILED"],
  ["a process that died", "test crash ... "],
  ["a line that was cut", "test crash ... bench:   1,2"],
])("%s is a failure", async (_, last) => {
  const { measurements } = await readContent(`${PARSE}\n${last}`);
  expect(measurements[1]).toMatchObject({ benchmark: "crash", value: null, failure: expect.any(String) });
});
