import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const csv = (...rows: string[]) => ["name,time_ms", ...rows, ""].join("\n");
const json = (...rows: [name: string, value: number, unit: string][]) =>
  JSON.stringify(rows.map(([name, value, unit]) => ({ name, value, unit })));

function drawn(files: Record<string, string>, args = Object.keys(files)) {
  const folder = scratch(files);
  const { status, stderr } = pacegate(["report", ...args, "--out", "r.svg"], folder);
  expect(status, stderr).toBe(0);
  const svg = readFileSync(join(folder, "r.svg"), "utf8");
  const texts = [...svg.matchAll(/<text[^>]*>([^<]*)/g)].map(([, text]) => text);
  const bars = [...svg.matchAll(/<rect class="bar[^>]*? x="([\d.]+)"[^>]*? width="([\d.]+)"/g)];
  return { stderr, texts, bars: bars.map(([, x, width]) => ({ x: Number(x), width: Number(width) })) };
}

test("each file is a bar from zero, with its value and its change from the first", () => {
  const { texts, bars } = drawn({ "a.csv": csv("sort,10", "scan,10"), "b.csv": csv("scan,5", "sort,20") });
  expect(texts).toEqual(expect.arrayContaining(["sort", "scan", "20 ms", "+100.0%", "5 ms", "-50.0%"]));
  expect(texts).toContainEqual(expect.stringMatching(/\(ms\): lower is better$/));
  expect(texts).toContain("b.csv: 0.0% (geometric mean of 2 configurations)");
  expect(new Set(bars.map(({ x }) => x)).size).toBe(1);
  const widths = bars.map(({ width }) => Number((width / (bars[0]?.width ?? 0)).toFixed(2)));
  expect(widths).toEqual([1, 0.5, 1, 2]);
});

test("files with one base name stay apart, and a folder is one bar", () => {
  const files = { "runs/x/r.csv": csv("a,1"), "runs/y/r.csv": csv("a,2"), "runs/y/s.csv": csv("b,3") };
  expect(drawn(files, ["runs/x/r.csv", "runs/y/r.csv"]).texts).toEqual(expect.arrayContaining(["x/r.csv", "y/r.csv"]));
  expect(drawn(files, ["runs/x", "runs/x"]).texts).toEqual(expect.arrayContaining(["x (1)", "x (2)"]));
  const { texts, bars } = drawn(files, ["runs/x", "runs/y"]);
  expect(bars).toHaveLength(3);
  expect(texts).toContain("× missing");
});

test("a row in two units gets a chart for each", () => {
  const { texts, bars } = drawn({ "a.json": json(["load", 3, "ms"]), "b.json": json(["load", 7, "MB"]) });
  expect(texts).toEqual(expect.arrayContaining(["3 ms", "7 MB"]));
  expect(bars).toHaveLength(2);
});

test("small configurations get a scale of their own", () => {
  const { bars } = drawn({ "a.csv": csv("tiny,0.001", "huge,9000", "middle,4", "large,2000") });
  expect(bars).toHaveLength(4);
  expect(Math.min(...bars.map(({ width }) => width))).toBeGreaterThan(50);
});

test("TensorRT-LLM's files join across stages, under what tells the configurations apart", () => {
  const row = (stage: string, size: number, state: string) => {
    const name = `test_perf_metric_inference_time[llama_v3.1_8b_instruct-bench-float16-maxbs:${size}-reqs:8192]`;
    return `${stage}/perf/test_perf.py::${name},${name},INFERENCE_TIME,${size},${state}\n`;
  };
  const header = "perf_case_name,test_name,metric_type,perf_metric,state\n";
  const files = {
    "a.csv": header + row("Perf", 64, "valid") + row("Perf", 512, "valid"),
    "b.csv": header + row("Perf-1", 64, "valid") + row("Perf-1", 512, "failed"),
  };
  const { texts, bars } = drawn(files, ["--files", "a.csv", "b.csv"]);
  expect(texts).toEqual(expect.arrayContaining(["maxbs:64", "maxbs:512", "× failed"]));
  expect(texts).not.toContain("× missing");
  expect(bars).toHaveLength(3);
});

test("files with no row in common give a warning", () => {
  expect(drawn({ "a.csv": csv("x,1"), "b.csv": csv("y,1") }).stderr).toContain("no row is in more than one file");
});

test.each([
  [["a.csv"], "--out report.pdf"],
  [["a.csv", "--out", "r.gif"], "Use one of .pdf, .html, .svg"],
  [["a.csv", "gone.csv", "--out", "r.svg"], "gone.csv"],
  [["a.csv", "--publish"], "--publish is for the history"],
  [["a.csv", "--out", "r.pdf", "--font", "a.csv"], "Give --font a .ttf"],
])("report %j says what to do", (args, advice) => {
  const { status, stderr } = pacegate(["report", ...args], scratch({ "a.csv": csv("x,1") }));
  expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
});

test("long names that hold the same words in another order stay apart", () => {
  const start = "a_long_and_shared_start_of_every_benchmark_name";
  const { texts } = drawn({ "a.csv": csv(`${start}/read/write,1`, `${start}/write/read,2`) });
  expect(texts).toEqual(expect.arrayContaining(["read/write", "write/read"]));
});

test("past 20,000 bars the first are drawn, and the report says so", () => {
  const table = csv(...Array.from({ length: 10_001 }, (_, at) => `k${at},1`));
  const { texts, bars } = drawn({ "a.csv": table, "b.csv": table });
  expect(bars).toHaveLength(20_000);
  expect(texts).toContainEqual(expect.stringContaining("Only the first 10,000 of 10,001 rows"));
});
