import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { run, shape } from "../support/results.js";
import { judge, verdictsOf } from "./support.js";

/** Benchmarks of one time, from names such as "token=1 arch=a". */
function shapes(names: string[], seconds: number) {
  return run(
    ...names.map((name) => shape(Object.fromEntries(name.split(" ").map((part) => part.split("="))), seconds)),
  );
}

test.each([
  ["a new column", ["token=1", "token=2"], ["token=1 arch=a", "token=2 arch=a"], "arch"],
  ["a dropped column", ["token=1 arch=a", "token=2 arch=b"], ["token=1", "token=2"], "arch"],
  ["a renamed column", ["token=1 gpu=a"], ["token=1 arch=a"], "gpu"],
  ["another thread count", ["name=Sort procs=4"], ["name=Sort procs=8"], "procs"],
])("rows are paired across %s, with a warning", (_, before, after, param) => {
  const { rows, warnings } = judge(shapes(before, 1), shapes(after, 2));
  expect(rows).toMatchObject(after.map(() => ({ baseline: 1, current: 2, verdict: "regressed" })));
  expect(warnings).toEqual([expect.stringContaining(param)]);
});

test.each([
  ["two current rows fit one of the baseline", ["token=1"], ["token=1 arch=a", "token=1 arch=b"]],
  ["two baseline rows fit one current row", ["token=1 arch=a", "token=1 arch=b"], ["token=1"]],
  ["a column that both have differs", ["token=1"], ["token=2 arch=a"]],
  ["no column is common", ["token=1"], ["batch=1"]],
])("rows are not paired when %s", (_, before, after) => {
  expect(verdictsOf(judge(shapes(before, 1), shapes(after, 2)))).toEqual({
    ...Object.fromEntries(before.map((name) => [name, "removed"])),
    ...Object.fromEntries(after.map((name) => [name, "added"])),
  });
});

test("an ambiguous row does not orphan the others", () => {
  const after = shapes(["token=1 arch=a", "token=2 arch=a", "token=2 arch=b"], 1);
  expect(verdictsOf(judge(shapes(["token=1", "token=2"], 1), after))).toMatchObject({
    "token=1 arch=a": "unchanged",
    "token=2": "removed",
  });
});

test("a row that has an exact match is not paired again", () => {
  expect(verdictsOf(judge(shapes(["token=1"], 1), shapes(["token=1 arch=a", "token=1"], 1)))).toEqual({
    "token=1": "unchanged",
    "token=1 arch=a": "added",
  });
});

test("each metric is paired with its own past", () => {
  const both = (params: Record<string, string>) => run(shape(params, 1), shape(params, 500, { metric: "memory" }));
  expect(judge(both({ token: "1" }), both({ token: "1", arch: "a" })).rows).toMatchObject([
    { metric: "time", baseline: 1 },
    { metric: "memory", baseline: 500 },
  ]);
});

test("a thread count that tells rows apart is kept while a new parameter is given up", () => {
  const go = (extra = {}) => run(...["1", "2"].map((procs) => shape({ name: "Put", procs, ...extra }, Number(procs))));
  const { rows } = compare({ baseline: [go()], current: [go({ pkg: "kv" })] });
  expect(rows.map(({ verdict }) => verdict)).toEqual(["unchanged", "unchanged"]);
});

/** Two rows that only `size` tells apart, with many more columns of numbers that look measured. */
function wideTable(seconds: number, columns: number, fields: (names: string[]) => object, differing = columns) {
  const names = Array.from({ length: columns }, (_, at) => `c${at}`);
  const values = names.map((name, at) => [name, String(at < differing ? 101 + seconds : 101)]);
  const half = columns >> 1;
  const params = (size: string) => Object.fromEntries(values.toSpliced(half, 0, ["size", size]));
  return run(...["3", "7"].map((size) => shape(params(size), seconds, fields(names.toSpliced(half, 0, "size")))));
}

test("among many guessed columns, the one that tells rows apart is kept and the others are ignored", () => {
  const table = (seconds: number) => wideTable(seconds, 101, (guessed) => ({ guessed }));
  const { rows, warnings } = judge(table(1), table(2));
  expect(rows).toMatchObject(["3", "7"].map((size) => ({ params: { size }, baseline: 1, verdict: "regressed" })));
  expect(warnings).toEqual([expect.stringContaining("note: [c0, c1, ")]);
  expect(warnings[0]).not.toContain("size");
});

test("among many columns, the only one that changed is named", () => {
  const table = (seconds: number) => wideTable(seconds, 101, () => ({}), 1);
  expect(judge(table(1), table(2)).warnings).toEqual([expect.stringContaining('differ only in "c0"')]);
});
