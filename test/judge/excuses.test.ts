import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

/** Compares the first table with the second, and takes the others as second runs. */
function judged(tables: string[], flags: string[] = [], header = "name,time_ms") {
  const files = Object.fromEntries(
    tables.map((rows, at) => [`${at}.csv`, `${header}\n${rows.replaceAll(" ", "\n")}\nsteady,200\n`]),
  );
  const reruns = Object.keys(files)
    .slice(2)
    .flatMap((name) => ["--rerun", name]);
  return pacegate(["compare", "0.csv", "1.csv", ...reruns, ...flags], scratch(files));
}
const verdictOf = (tables: string[], header?: string) => {
  const { status, json } = judged(tables, ["--json"], header);
  return [status, json.rows[0].verdict];
};

test("overlapping samples explain 30%, and not ten times", () => {
  expect(verdictOf(["a,1100 a,101 a,99", "a,1200 a,131 a,129"])).toEqual([0, "suspect"]);
  expect(verdictOf(["a,1100 a,101 a,99", "a,1999 a,1010 a,990"])).toEqual([1, "regressed"]);
});

test("one unlucky run of two explains 50%, and for ten times a third run decides", () => {
  expect(verdictOf(["a,100", "a,150", "a,100"])).toEqual([0, "unchanged"]);
  expect(judged(["a,100", "a,1000", "a,100"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("One more run will decide"),
  });
  expect(verdictOf(["a,100", "a,1000", "a,100", "a,100"])).toEqual([0, "unchanged"]);
  expect(verdictOf(["a,100", "a,1000", "a,100", "a,1000"])).toEqual([1, "regressed"]);
  expect(judged(["a,100", "a,1000", "a,100"], ["--fail", "20x"]).status).toBe(0);
});

test("a time of zero explains one tick", () => {
  expect(verdictOf(["a,0", "a,1"])).toEqual([0, "suspect"]);
  expect(verdictOf(["a,0", "a,500"])).toEqual([1, "regressed"]);
});

test.each(["instructions", "cycles"])("a count of %s that falls to zero has failed", (count) => {
  expect(verdictOf(["a,5000", "a,0"], `name,${count}`)).toEqual([1, "failed"]);
});

test("allocations may fall to zero", () => {
  expect(verdictOf(["a,5", "a,0"], "name,allocations")).toEqual([0, "improved"]);
});

test("a row that failed in the baseline too only warns", () => {
  expect(verdictOf(["a,OOM", "a,OOM"])).toEqual([0, "suspect"]);
  expect(verdictOf(["a,100", "a,OOM"])).toEqual([1, "failed"]);
});

test("a mean that sounds harmless names the row that fails", () => {
  expect(judged(["a,100 b,100", "a,200 b,50"]).stdout).toContain('no change overall, but "a" regressed');
  expect(judged(["*a*,100 b,100", "*a*,OOM b,50"], ["--markdown"]).stdout).toContain(
    "better overall, but `*a*` failed",
  );
});
