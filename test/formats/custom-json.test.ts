import { expect, test } from "vitest";
import { failuresIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures, lines, readContent } from "../support/results.js";

test("the direction follows from the unit, or is unknown", async () => {
  const { measurements } = await readFixture("custom-json/mixed.json");
  expect(measurements.map((m) => [m.benchmark, m.value, m.unit, m.better])).toEqual([
    ["startup", 0.12, "s", "lower"],
    ["serve", 950, "req/s", "higher"],
    ["cache hits", 93, "Percent", "unknown"],
  ]);
});

test("a value that is not a number is a failure, and not 0", async () => {
  const result = await readDocument([
    { name: "a", unit: "ms", value: null },
    { name: "b", unit: "ms", value: "1,5" },
  ]);
  expect(figures(result)).toEqual({ "a: time": null, "b: time": null });
  expect(failuresIn(result)).toEqual({ a: "it has no value", b: 'its value, "1,5", is not a number' });
});

test("entries may come one a line, and a name that repeats gives samples", async () => {
  const { measurements } = await readContent(
    lines('{"name":"a","unit":"s","value":1}', '{"name":"a","unit":"ms","value":3000}'),
  );
  expect(measurements).toMatchObject([{ value: 2, samples: [1, 3] }]);
});
