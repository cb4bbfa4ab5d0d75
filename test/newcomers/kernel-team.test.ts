// A table of shapes from several shards, and what goes wrong with it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const SHAPES = [256, 512, 1024, 2048].flatMap((dim) => [1, 2, 4, 8, 16, 32, 64, 128].map((token) => [dim, token]));
const timeOf = (dim: number, token: number) => dim / 7 + token;

/** `cellsOf` gives the cells that follow a shape's own. */
const table = (header: string, cellsOf: (dim: number, token: number) => string) =>
  lines(`dim,token,${header}`, ...SHAPES.map(([dim, token]) => `${dim},${token},${cellsOf(dim, token)}`));
const timed = (slowdown = 1) =>
  table("us", (dim, token) => (timeOf(dim, token) * (dim === 512 ? slowdown : 1)).toFixed(2));

const compare = (main: string, branch: string, ...flags: string[]) =>
  pacegate(["compare", "main.csv", "branch.csv", ...flags], scratch({ "main.csv": main, "branch.csv": branch }));
const verdicts = ({ json }) => [...new Set(json.rows.map(({ verdict }) => verdict))].sort();

describe("a column kernelName", () => {
  const main = table("kernelName,us", (dim, token) => `gemm_128,${timeOf(dim, token)}`);
  const withRow = (cells: string) => main.replace(/^512,8,.*/m, `512,8,${cells}`);

  test("does not hide a shape that got slower on another kernel", () => {
    const { status, json } = compare(main, withRow("gemm_32,999"), "--json");
    expect(status).toBe(1);
    expect(json.rows.filter(({ verdict }) => verdict !== "unchanged")).toMatchObject([
      { verdict: "regressed", changedNotes: [{ name: "kernelname", baseline: "gemm_128", current: "gemm_32" }] },
    ]);
  });

  test("does not hide a shape that crashed", () => {
    expect(verdicts(compare(main, withRow(","), "--json"))).toEqual(["failed", "unchanged"]);
  });

  test("tells apart the candidates for one shape", () => {
    const run = compare(`${main}512,8,gemm_a,5.5\n`, `${main}512,8,gemm_b,999.5\n`, "--json");
    expect(verdicts(run)).toEqual(["added", "removed", "unchanged"]);
  });

  test("tells apart kernels that do different things", () => {
    expect(verdicts(compare(main, withRow("softmax,999"), "--json"))).toEqual(["added", "removed", "unchanged"]);
  });

  test("is named by a flag in any spelling", () => {
    const spaced = main.replace("kernelName", "Kernel Name");
    const { stderr, json } = compare(spaced, spaced, "--note", "kernelName", "--json");
    expect([stderr, json.rows[0].benchmark]).toEqual(["", "dim=256 token=1"]);
  });
});

test("suspects have a pattern too, until one row regresses", () => {
  expect(compare(timed(), timed(1.12)).stdout).toContain("Of the suspects, 8 of 8 have dim=512; none of the other 24");
  const oneWorse = timed(1.12).replace(/^256,1,.*/m, "256,1,999.00");
  expect(compare(timed(), oneWorse, "--json").json.pattern).toBeUndefined();
});

test("the heat map is of the time, where a rate moved with it", () => {
  const both = (slowdown: number) =>
    table("tflops,us", (dim) => (dim === 512 ? `${100.5 / slowdown},${10.5 * slowdown}` : "100.5,10.5"));
  const folder = scratch({ "a.csv": both(1), "b.csv": both(2) });
  pacegate(["compare", "a.csv", "b.csv", "--out", "out.html"], folder);
  expect(readFileSync(join(folder, "out.html"), "utf8")).toMatch(/<h2>Change in time /);
});

test("globs that the shell expanded are refused, since most of main would be judged", () => {
  const files = ["main/1.csv", "main/2.csv", "new/1.csv", "new/2.csv"];
  const { status, stderr } = pacegate(
    ["compare", ...files],
    scratch(Object.fromEntries(files.map((file) => [file, timed()]))),
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining("pacegate compare main new")]);
});

test("a file that is cut within its last figure does not pass, and one that only lacks its line end does", () => {
  const cut = compare(timed(), timed().slice(0, -"20.57\n".length), "--json");
  expect(cut.json.rows.at(-1)).toMatchObject({ verdict: "suspect", current: 4e-6 });
  expect(cut.stderr).toContain("branch.csv:33: the last value has no decimals");
  const shortest = timed()
    .replace("37.57", "37.5")
    .replace(/\.57\n$/, "");
  for (const whole of [timed().trimEnd(), shortest]) expect(compare(timed(), whole).stderr).toBe("");
});

test.each([
  ["dim,token,us,extra\n1,1,1.5,x\n", "It holds another header"],
  ["256,1,3dim,token,us\n", "It holds another header"],
  [
    "Memory access fault by GPU node-2\n",
    'has 1 cell, and the header has 3. It says "Memory access fault by GPU node-2"',
  ],
])("a table that goes on with %j is refused for that", (rest, cause) => {
  // A header is looked for only near the top.
  for (const joined of [timed(), timed() + timed()]) {
    const { status, stderr } = compare(timed(), joined + rest);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
});

test("settings above the header are no second table, though they share its words", () => {
  expect(compare(timed(), `dim,token,gpus\n256,1,8\n\n${timed()}`).status).toBe(0);
});

test("a row of dashes is no benchmark", () => {
  expect(verdicts(compare(timed(), timed().replace("\n", "\n,-,-\n"), "--json"))).toEqual(["unchanged"]);
});

test("the first run given as the second gets a warning", () => {
  expect(compare(timed(), timed(), "--rerun", "branch.csv").stderr).toContain("is the first run again");
});

test("`check --metric` does not miss the other metrics", () => {
  const { call, commit } = project();
  const file = join(scratch({ "r.csv": table("tflops,us", () => "100.5,10.5") }), "r.csv");
  commit();
  call("record", file);
  commit();
  const run = call("check", file, "--metric", "us", "--json");
  expect([verdicts(run), run.json.rows.length]).toEqual([["unchanged"], SHAPES.length]);
});

test("`check --metric` misses a metric that it names", () => {
  const { call, commit } = project();
  const folder = scratch({
    "a.csv": "name,metric,value\na,time,1\na,memory,1\n",
    "b.csv": "name,metric,value\na,time,1\n",
  });
  commit();
  call("record", join(folder, "a.csv"));
  commit();
  expect(verdicts(call("check", join(folder, "b.csv"), "--metric", "time,memory", "--json"))).toContain("removed");
});
