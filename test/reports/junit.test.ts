import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { junitReport } from "../../src/reports/comparison/junit.js";
import { pacegate } from "../support/cli.js";
import { timings } from "../support/results.js";
import { scratch } from "../support/scratch.js";

type Figures = Record<string, number>;
const json = (ms: Figures) => JSON.stringify(Object.entries(ms).map(([name, value]) => ({ name, unit: "ms", value })));

/** The element inside each test case, by the case's name. */
function casesIn(xml: string) {
  const cases = [...xml.matchAll(/<testcase [^>]* name="([^"]*)"[^>]*><([\w-]+)/g)];
  return Object.fromEntries(cases.map(([, name = "", inner]) => [name.replace(" (time)", ""), inner]));
}

function compared(before: Figures, after: Figures, ...flags: string[]) {
  const dir = scratch({ "a.json": json(before), "b.json": json(after) });
  const { status } = pacegate(["compare", "a.json", "b.json", "--fail", "20%", "--out", "out.xml", ...flags], dir);
  return { status, xml: readFileSync(join(dir, "out.xml"), "utf8") };
}

const BEFORE = { slow: 100, same: 100, gone: 100 };
const AFTER = { slow: 300, same: 100, fresh: 100 };

test("each row is a case, and a regressed one fails with its figures", () => {
  const { status, xml } = compared(BEFORE, AFTER);
  expect(status).toBe(1);
  expect(casesIn(xml)).toEqual({ slow: "failure", same: "system-out", gone: "skipped", fresh: "skipped" });
  expect(xml).toContain('tests="4" failures="1" errors="0" skipped="2"');
  expect(xml).toMatch(/<failure message="regressed: 100 ms to 300 ms/);
});

test("--fail-on says which cases fail", () => {
  expect(casesIn(compared(BEFORE, AFTER, "--fail-on", "removed").xml)).toMatchObject({
    slow: "system-out",
    gone: "failure",
  });
  expect(compared(BEFORE, AFTER, "--fail-on", "none").xml).toContain('failures="0"');
});

test("a suite that regressed as a whole fails, though no row does", () => {
  const overall = { worse: 0.06, verdict: "regressed", reason: "it is 6% slower" } as const;
  const pieces = junitReport({ outcome: "fail", rerun: false, rows: [], overall, warnings: [], failOn: ["regressed"] });
  expect(casesIn([...pieces].join(""))).toEqual({ "the suite as a whole": "failure" });
});

test("no verdict is an error, not a file of skipped cases", () => {
  const comparison = compare({ baseline: [timings({ a: 1 })], current: [timings({ b: 1 })] });
  expect(casesIn([...junitReport(comparison)].join(""))["the suite as a whole"]).toBe("error");
});

test("names stay text", () => {
  const name = '"/><evil a="&x;]]>\u0001\uffff';
  const { xml } = compared({ [name]: 100 }, { [name]: 300 });
  expect(Object.values(casesIn(xml))).toEqual(["failure"]);
  for (const raw of ["<evil", "&x;", "]]>", "\u0001", "\uffff"]) expect(xml).not.toContain(raw);
});
