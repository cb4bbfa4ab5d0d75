import { expect, test } from "vitest";
import { figures, lines, readContent } from "../support/results.js";
import { failures, fixtureText, gated } from "../support/serving.js";

const log = fixtureText("flagscale-inference/host_0_localhost.output");

test("the printed figures are kept exactly, and the iterations are a side figure", async () => {
  const result = await readContent(log);
  expect(gated(result)).toEqual({ throughput: 30.77, latency: 0.52 });
  expect(result.measurements.at(-1)).toMatchObject({ metric: "latency.iteration", samples: [0.5, 0.49, 0.57] });
});

test("only the first summary counts, as in FlagScale's own check", async () => {
  const result = await readContent(log + log.replace("30.77", "99.00"));
  expect(gated(result).throughput).toBe(30.77);
  expect(result.warnings.join()).toContain("only the first summary");
});

test.each(["[Iter 0]", "[Iter 2]"])("a log that ends before %s is a failure", async (end) => {
  const result = await readContent(log.slice(0, log.indexOf(end)));
  expect(gated(result)).toEqual({ throughput: null, latency: null });
  expect(failures(result)).toEqual(["it started, and printed no summary"]);
});

test("a latency that is cut is a failure, not a smaller number", async () => {
  const { measurements } = await readContent(log.slice(0, log.indexOf("0.520s") + 3));
  expect(measurements[1]).toMatchObject({
    metric: "latency",
    value: null,
    failure: expect.stringContaining("Avg latency"),
  });
});

test("another script's progress lines are not claimed", async () => {
  const other = lines("=> Running benchmark...", "==> Running warmup...", "test a ... bench: 5 ns/iter (+/- 1)");
  expect(figures(await readContent(other))).toEqual({ "a: time": 5e-9 });
});
