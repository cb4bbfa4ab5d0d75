import { expect, test } from "vitest";
import { figures, readContent, refusal } from "../support/results.js";

const entry = (fullname: string, stats: object) => ({ name: fullname.split("::").at(-1), fullname, stats });

const document = (...benchmarks: object[]) =>
  JSON.stringify({
    machine_info: { node: "alices-laptop", machine: "x86_64", system: "Linux", cpu: { brand_raw: "Xeon", count: 8 } },
    commit_info: { id: "0123abcd0123abcd" },
    benchmarks,
  });

test("tests of one name are told apart by fullname, and the median is the value", async () => {
  const result = await readContent(
    document(
      entry("a.py::test_sort[10]", { median: 1, mean: 5 }),
      entry("b.py::test_sort[10]", { median: 2, mean: 6 }),
    ),
  );
  expect(result.sources[0]?.format).toBe("pytest-benchmark");
  expect(figures(result)).toEqual({ "a.py::test_sort[10]: time": 1, "b.py::test_sort[10]: time": 2 });
  expect(result.measurements[0]).toMatchObject({ unit: "s", better: "lower" });
});

test("saved rounds are samples", async () => {
  const { measurements } = await readContent(document(entry("a.py::t", { median: 2, rounds: 3, data: [9, 1, 2] })));
  expect(measurements).toMatchObject([{ value: 2, samples: [9, 1, 2] }]);
});

test("the machine is described, but not by its host name", async () => {
  const { environment, commit } = await readContent(document(entry("a.py::t", { median: 1 })));
  expect(environment).toEqual({ cpu: "Xeon", cpu_count: "8", arch: "x86_64", os: "Linux" });
  expect(commit).toBe("0123abcd0123abcd");
});

test("a test with no statistics has failed", async () => {
  const { measurements } = await readContent(document(entry("a.py::t", { median: 1 }), entry("a.py::u", {})));
  expect(measurements[1]).toMatchObject({ value: null, failure: expect.any(String) });
});

test.each([
  ["no benchmarks", document()],
  ["its end cut off", document(entry("a.py::t", { median: 1 })).slice(0, -10)],
])("a file with %s is refused", async (_, content) => {
  expect((await refusal(readContent(content))).file).toMatch(/results$/);
});
