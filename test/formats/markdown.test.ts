import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { figures, lines, readContent, refusal } from "../support/results.js";

const fixture = (name: string) => readFileSync(`test/fixtures/formats/markdown/${name}.md`, "utf8");
const table = (...rows: string[]) => lines("| name | ms |", "|---|--:|", ...rows);

describe("Markdown tables", () => {
  it("reads each table of figures under its heading, and passes over prose", async () => {
    const run = await readContent(fixture("report"));
    expect(figures(run)).toEqual({
      "attention batch=8 section=Prefill: latency": 0.0125,
      "a | b batch=8 section=Prefill: latency": 0.0031,
      "attention batch=8 section=Decode: latency": 0.00125,
    });
    expect(run.warnings).toEqual([]);
  });

  it("keeps the title, dates and commits out of names", async () => {
    const run = await readContent(`# Run 12\n## GPU 2026-01-05 (3c585b3)\n### fp8\n${table("| a | 1 |")}`);
    expect(figures(run)).toEqual({ "a section=GPU/fp8: time": 0.001 });
  });

  it("takes off markup, and leaves names that only look like it", async () => {
    const names = ["a*b*c", "__init__", "`x\\_y`", "x\\_z", "[fft](docs/fft.md)", "*em*", "Vec&lt;u8&gt;"];
    const { measurements } = await readContent(table(...names.map((name) => `| ${name} | 1 |`)));
    expect(measurements.map((m) => m.benchmark)).toEqual(["a*b*c", "__init__", "x\\_y", "x_z", "fft", "em", "Vec<u8>"]);
  });

  it("goes on after a row of dashes and after other output, but not into a box", async () => {
    const text = table("| a | 1 |", "| --- | --- |", "warming up", "| b | 2 |", "+-----+", "| GPU 0 | 45 |");
    expect(figures(await readContent(text))).toEqual({ "a: time": 0.001, "b: time": 0.002 });
  });

  it("warns when two tables hold one benchmark", async () => {
    const { warnings } = await readContent(`${table("| a | 1 |")}\n${table("| a | 3 |")}`);
    expect(warnings.join()).toMatch(/"a" is in an earlier table too/);
  });

  it("lets --metric choose among the tables", async () => {
    const text = `${table("| a | 1 |")}\n${lines("| name | hits |", "|-|-|", "| a | 7 |")}`;
    expect(figures(await readContent(text, { metric: "hits" }))).toEqual({ "a: hits": 7 });
  });

  it.each(["| b | 12", "| b | c | 2 |"])("refuses the last row %s", async (last) => {
    expect(await refusal(readContent(table("| a | 1 |", last)))).toMatchObject({ line: 4 });
  });

  it("loses no table to a rule or a header of the wrong width", async () => {
    const second = (header: string) => `${table("| a | 1 |")}\n${lines(header, "|---|", "| b | 2 |")}`;
    expect(figures(await readContent(second("| name | ms |")))).toEqual({ "a: time": 0.001, "b: time": 0.002 });
    expect(await refusal(readContent(second("| name | ms | note")))).toMatchObject({ line: 7 });
  });

  it("gives way to a harness's own output", async () => {
    const run = await readContent(`${table("| a | b | 1 |")}test fib ... bench: 5 ns/iter (+/- 1)\n`);
    expect(figures(run)).toEqual({ "fib: time": 5e-9 });
  });

  it("takes no rule for a benchmark in psql's table", async () => {
    expect(figures(await readContent(lines("name | ms", "-----+---", "a | 1")))).toEqual({ "a: time": 0.001 });
  });

  it("gates hyperfine's mean", async () => {
    const run = await readContent(fixture("hyperfine"));
    const measurements = run.measurements.filter((m) => !m.side);
    expect(figures({ measurements })).toEqual({ "sort words | uniq: time": 0.1023, "sort -u words: time": 0.0504 });
  });

  it("reads BenchmarkDotNet's means, allocations and failures", async () => {
    const run = await readContent(fixture("benchmarkdotnet"));
    expect(figures(run)).toEqual({
      "Concat iterations=100: time": 1204.5e-9,
      "Concat iterations=100: memory": 1536,
      "'On stack' iterations=100: time": 96.2e-9,
      "'On stack' iterations=100: memory": 0,
      "Pooled iterations=100: time": null,
      "Pooled iterations=100: memory": null,
    });
    expect(run.measurements[4]?.failure).toMatch(/NA/);
  });
});
