import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { times } from "../support/random.js";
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
  expect(texts).toEqual(expect.arrayContaining(["sort", "scan", "20 ms", "100.0% worse", "5 ms", "50.0% better"]));
  expect(texts).toContainEqual(expect.stringMatching(/\(ms\): lower is better$/));
  expect(texts).toContain("a.csv: best in 1");
  expect(texts).toContain("b.csv: 0.0% (geometric mean of 2 benchmarks); best in 1, better in 1, worse in 1");
  expect(new Set(bars.map(({ x }) => x)).size).toBe(1);
  const widths = bars.map(({ width }) => Number((width / (bars[0]?.width ?? 0)).toFixed(2)));
  expect(widths).toEqual([1, 0.5, 1, 2]);
});

test.each([
  ["time_ms", [10, 5, 20], ["10 ms", "5 ms", "50.0% better", "best", "20 ms", "100.0% worse"]],
  ["score", [10, 5, 20], ["10", "5", "50.0% worse", "20", "100.0% better", "best"]],
  ["time_ms", [10, 5, 5], ["10 ms", "5 ms", "50.0% better", "best", "5 ms", "50.0% better", "best"]],
  ["time_ms", [10, 10], ["10 ms", "10 ms", "0.0%"]],
  ["errors", [0, 3], ["0", "best", "3", "worse"]],
  ["wibble", [10, 20], ["10", "20", "+100.0%"]],
])("%s of %j is marked %j", (column, values, marks) => {
  const files = Object.fromEntries(values.map((value, at) => [`${at}.csv`, `name,${column}\nrow,${value}\n`]));
  const better = column === "score" ? ["--better", "higher"] : [];
  const { texts } = drawn(files, [...Object.keys(files), "--metric", column, ...better]);
  expect(texts.slice(texts.indexOf("row") + 1).filter((text) => !text?.endsWith(".csv"))).toEqual(marks);
});

test("a long report charts the rows that differ most, and counts the rest", () => {
  const table = (ms: (at: number) => number, rows = 200) => csv(...times(rows, (at) => `k${at},${ms(at)}`));
  const files = { "a.csv": table(() => 100), "b.csv": table((at) => (at === 7 ? 10 : at < 150 ? 100 : at), 199) };
  const { texts } = drawn(files);
  expect(texts.filter((text) => /^k\d/.test(text ?? ""))).toEqual(["k7", ...times(11, (at) => `k${198 - at}`)]);
  const words = texts.join(" ");
  expect(words).toContain("The charts show 12 of 200 rows.");
  expect(words).toContain("better in 1, worse in 49, the same in 149, missing in 1");
  expect(words).toContain("The files differ in 51 of 200 benchmarks. Charted: the 12 that differ most.");
  expect(drawn(files, ["a.csv", "b.csv", "--all"]).bars).toHaveLength(399);
  expect(drawn(files, ["b.csv"]).texts).toContain("Charted: the 12 largest of 199 benchmarks.");
  expect(drawn(files, ["a.csv", "a.csv"]).texts.join(" ")).toContain("The files agree in all 200 benchmarks.");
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

test("small benchmarks get a scale of their own", () => {
  const { bars } = drawn({ "a.csv": csv("tiny,0.001", "huge,9000", "middle,4", "large,2000") });
  expect(bars).toHaveLength(4);
  expect(Math.min(...bars.map(({ width }) => width))).toBeGreaterThan(50);
});

test("TensorRT-LLM's files join across stages, under what tells the benchmarks apart", () => {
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
  const { texts, bars } = drawn({ "a.csv": table, "b.csv": table }, ["a.csv", "b.csv", "--all"]);
  expect(bars).toHaveLength(20_000);
  expect(texts).toContainEqual(expect.stringContaining("Only the first 10,000 of 10,001 rows"));
});
