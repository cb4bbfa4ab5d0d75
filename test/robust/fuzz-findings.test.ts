// What scripts/fuzz.mjs found, each in its smallest form.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { findCommands } from "../../src/bot/parse.js";
import { decodeRun } from "../../src/history/codec.js";
import { parseActionHistory } from "../../src/history/import/read.js";
import { PacegateError } from "../../src/model/error.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { scratch } from "../support/scratch.js";

function refusalOf(name: string, content: string): string {
  const { status, stderr } = pacegate(["read", name], scratch({ [name]: content }));
  expect(status).toBe(2);
  return stderr;
}

const golden = (fields: object) =>
  JSON.stringify({ golden: true, measurements: [{ benchmark: "load", unit: "GiB", value: 1, ...fields }] });

describe("a number that is not finite", () => {
  test.each([
    [{ value: 1e308 }, "too large"],
    [{ minChange: 1e308 }, "too large"],
    [{ limit: { worse: 0.1, absolute: 1e308 } }, "too large"],
    [{ limit: `${"9".repeat(400)}%` }, "too large"],
    [{ samples: [1, 2], steps: [1, null] }, "a step that is not a number"],
  ])("is refused in a golden file: case %#", (fields, cause) => {
    expect(refusalOf("golden.json", golden(fields))).toContain(cause);
  });

  test.each(["1e999,0", "0.1,1e999"])("is refused as TensorRT-LLM's thresholds: %s", (thresholds) => {
    const table = `perf_case_name,threshold,absolute_threshold,metric_type,perf_metric\na,${thresholds},INFERENCE_TIME,5\n`;
    expect(refusalOf("base_perf.csv", table)).toContain("too large");
  });

  test("is refused among FlagScale's values, where leaving it out would shift the warm-up", () => {
    const gold = '{"elapsed time per iteration (ms):": {"values": [9, NaN, 5, 5, 5, 4, 6]}}';
    expect(refusalOf("gold.json", gold)).toContain("value 2 of");
  });

  test("does not come of an expert load whose mean rounds to zero", () => {
    const { json } = pacegate(
      ["experts", "a.json", "--json"],
      scratch({ "a.json": '{"logical_count": [[5e-324, 0, 0, 0]]}' }),
    );
    expect(json.layers[0].imbalance).toBe(0);
  });
});

test.each(["constructor", "toString"])("a parameter may be called %s, and some rows may lack it", (param) => {
  const run = (value: number) =>
    JSON.stringify({
      measurements: [
        { benchmark: `a ${param}=copy`, unit: "s", value, params: { name: "a", [param]: "copy" } },
        { benchmark: "b", unit: "s", value, params: { name: "b" } },
      ],
    });
  const folder = scratch({ "old.json": run(1), "new.json": run(2) });
  const { status, stdout } = pacegate(["compare", "old.json", "new.json", "--out", "a.html"], folder);
  expect(status).toBe(1);
  expect(stdout).toContain("copy");
  expect(stdout + readFileSync(join(folder, "a.html"), "utf8")).not.toContain("native code");
});

test("accept does not remove so much that the file can no longer be read", () => {
  const gold = '{"throughput": 26.5, "avg_latency": 0.6}';
  const results = '{"measurements": [{"benchmark": "run", "metric": "throughput", "unit": "tokens/s", "value": 50}]}';
  const folder = scratch({ gold, "new.json": results });
  const { status, stderr } = pacegate(["accept", "gold", "new.json"], folder);
  expect([status, stderr]).toEqual([2, expect.stringContaining("no longer be a golden file")]);
  expect(readFileSync(join(folder, "gold"), "utf8")).toBe(gold);
});

test.each(["v: ", "[1, ", "- "])("a config that nests %j without end is refused", (opening) => {
  const folder = scratch({ "pacegate.yml": `warn: 5%\nsuites:\n  ${opening.repeat(30_000)}`, "a.json": golden({}) });
  const { status, stderr } = pacegate(["read", "a.json"], folder);
  expect([status, stderr]).toEqual([2, expect.stringContaining("pacegate.yml:3: this is nested more than 200 deep")]);
});

describe("a stored run whose checksum fits", () => {
  const columns = { benchmark: ["a"], metric: ["time"], unit: ["s"], better: ["lower"], value: [1] };
  const body = (measurements: unknown) =>
    JSON.stringify({ commit: "a".repeat(40), date: "2026-01-05T00:00:00Z", suite: "s", machine: "m", measurements });
  const signed = (text: string) =>
    gzipSync(`{"version":1,"sha256":"${createHash("sha256").update(text).digest("hex")}","run":${text}}`);

  test("opens, even with a column of a later version", () => {
    expect(decodeRun(signed(body({ ...columns, limit: [{}] }))).measurements).toEqual(
      decodeRun(signed(body(columns))).measurements,
    );
  });

  test("that holds a measurement twice has it as repeats", () => {
    const twice = Object.fromEntries(Object.entries(columns).map(([field, column]) => [field, [...column, ...column]]));
    expect(decodeRun(signed(body({ ...twice, value: [1, 3] }))).measurements).toMatchObject([{ value: 2 }]);
  });

  test.each([
    "{,}",
    "null",
    body(undefined),
    body({ ...columns, benchmark: "a" }),
    body({ ...columns, benchmark: [1] }),
    body({ ...columns, metric: [] }),
    body({ ...columns, metric: [" ".repeat(100_000)] }),
    body(columns).replace("{", '{"environment":null,'),
    body({ ...columns, notes: null }),
    body({ ...columns, samples: [["x"]] }),
    body(columns).replace("[1]", "[1e999]"),
  ])("is damaged if its shape is wrong: case %#", (text) => {
    expect(() => decodeRun(signed(text))).toThrow(PacegateError);
  });
});

test("a shard's number may be an object that cannot be made text", () => {
  const run = '{"shard": {"index": {"toString": 0}, "count": 2}, "measurements": []}';
  expect(refusalOf("run.json", run)).toContain("shard");
});

test.each(["NaN", "-Infinity", "inf"])("accept edits a golden file that holds a bare %s", (word) => {
  const steps = (values: string) =>
    `{"iteration-time": {"start_step": 1, "end_step": 6, "step_interval": 1, "values": {${values}}}}`;
  const after = steps('"1": 2, "2": 2, "3": 2, "4": 2, "5": 2, "6": 2');
  const before = steps(`"1": 1, "2": 1, "3": 1, "4": 1, "5": 1, "6": ${word}`);
  const folder = scratch({ "gold.json": before, "new.json": after });
  expect(pacegate(["accept", "gold.json", "new.json"], folder).status).toBe(0);
  expect(readFileSync(join(folder, "gold.json"), "utf8")).toBe(after);
});

describe("accept on pacegate's own golden file", () => {
  const results = golden({ value: 2 }).replace('"golden":true,', "");

  test("keeps the limit of an entry whose samples it replaces", () => {
    const before = golden({ value: "BARE", samples: [1, 1], limit: "5%" }).replace('"BARE"', "NaN");
    const folder = scratch({ "gold.json": before, "new.json": results });
    expect(pacegate(["accept", "gold.json", "new.json"], folder).status).toBe(0);
    expect(readFileSync(join(folder, "gold.json"), "utf8")).toBe(golden({ value: 2, limit: "5%" }));
  });

  test("refuses two documents in one file, of which it would edit only the first", () => {
    const folder = scratch({ "gold.json": `${golden({})}\n${golden({})}`, "new.json": results });
    const { status, stderr } = pacegate(["accept", "gold.json", "new.json"], folder);
    expect([status, stderr]).toEqual([2, expect.stringContaining("gold.json:2: a second JSON document")]);
  });
});

test("a row is added to TensorRT-LLM's baseline under a column called __proto__", () => {
  const header = "perf_case_name,threshold,absolute_threshold,metric_type,perf_metric";
  const row = (name: string) => `${name},0.1,0,INFERENCE_TIME,5\n`;
  const before = `__proto__,${header}\nx,${row("a")}`;
  const folder = scratch({ "base_perf.csv": before, "new.csv": `${header}\n${row("a")}${row("b")}` });
  expect(pacegate(["accept", "base_perf.csv", "new.csv"], folder).status).toBe(0);
  expect(readFileSync(join(folder, "base_perf.csv"), "utf8")).toBe(`${before},${row("b")}`);
});

test.each([1e-320, 8e307])("figures of the size %d are drawn", (value) => {
  const run = (scale: number) =>
    JSON.stringify([1, 2].map((at) => ({ name: `b${at}`, unit: "s", value: value * scale })));
  const folder = scratch({ "a.json": run(1), "b.json": run(2) });
  expect(pacegate(["compare", "a.json", "b.json", "--out", "a.html"], folder).status).toBe(1);
  expect(pacegate(["report", "a.json", "b.json", "--out", "b.svg"], folder).status).toBe(0);
  expect(readFileSync(join(folder, "b.svg"), "utf8")).not.toContain("NaN");
});

test("an event at a time that no clock shows is passed over", () => {
  const folder = join(import.meta.dirname, "../fixtures/formats/kineto/two-ranks");
  const [first, second] = [0, 1].map((rank) => readFileSync(join(folder, `rank${rank}.json`), "utf8"));
  const stray = (ts: number) =>
    JSON.stringify({ ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, ts, dur: 8 });
  const odd = second.replace(/"traceEvents": ?\[/, `$&${stray(-1e308)},${stray(1e308)},`);
  const ranksOf = (trace: string) =>
    pacegate(["ranks", ".", "--json"], scratch({ "rank0.json": first, "rank1.json": trace })).json.ranks;
  expect(odd).not.toBe(second);
  expect(ranksOf(odd)).toEqual(ranksOf(second));
});

test("a million digits in the notes of an imported Go run are passed over", () => {
  const benches = [{ name: "BenchmarkSort", value: 5, unit: "ns/op", extra: `${"1".repeat(1e6)} times\n4 procs` }];
  const entries = { go: [{ commit: { id: "a".repeat(40) }, date: 1.7e12, tool: "go", benches }] };
  const [run] = parseActionHistory(JSON.stringify({ entries }), "data.js").entries.get("go");
  expect(run.measurements.map(({ benchmark }) => benchmark)).toEqual(["BenchmarkSort-4"]);
});

test("names that differ only in a secret are stored and checked as repeats of one", () => {
  const { commit, dir, store } = project();
  const table = (ms: number) => `name,ms\n${["a", "b"].map((key) => `get hf_${key.repeat(30)},${ms}\n`).join("")}`;
  const folder = scratch({ "old.csv": table(1), "new.csv": table(3) });
  commit();
  expect(pacegate(["record", join(folder, "old.csv"), "--store", store], dir).status).toBe(0);
  commit();
  const { json } = pacegate(["check", join(folder, "new.csv"), "--store", store, "--base", "HEAD~", "--json"], dir);
  expect(json.rows).toMatchObject([{ benchmark: "get ***", verdict: "regressed" }]);
});

test("a table is found though its first row is 100 kB long", () => {
  const header = "network_name,perf_case_name,threshold,absolute_threshold,metric_type,perf_metric";
  const folder = scratch({ "base_perf.csv": `${header}\n${"n".repeat(100_000)},a,0.1,0,INFERENCE_TIME,5\n` });
  expect(pacegate(["read", "base_perf.csv", "--json"], folder).json.measurements).toMatchObject([{ value: 0.005 }]);
});

test("a comment's code fence may be as long as the comment", () => {
  const fence = "~".repeat(40_000);
  expect(findCommands(`${fence}\n/pacegate cancel\n~~~\n/pacegate run\n${fence}\n/pacegate help`, "/pacegate")).toEqual(
    ["help"],
  );
});

test("a config of 25,000 unquoted patterns is refused", () => {
  const config = `rules:\n${"  - benchmark: *gemm\n".repeat(25_000)}`;
  const { status, stderr } = pacegate(
    ["read", "a.csv"],
    scratch({ "a.csv": "name,ms\na,1\n", "pacegate.yml": config }),
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining("24,980 more problems")]);
});
