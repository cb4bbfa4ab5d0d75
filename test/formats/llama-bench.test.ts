import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { figures, lines, readContent } from "../support/results.js";

const fixture = (kind: string) => readFileSync(`test/fixtures/formats/llama-bench/sweep.${kind}`, "utf8");
const PP64 = 'pp64 model="llama ?B all F32" n_batch=32 size="1.75 MiB" threads=1: throughput';
const TOP = ["| model | size | params | backend | ngl | fa | test | t/s |", "| - | -: | -: | - | -: | -: | -: | -: |"];
const row = (rest: string) => `| llama 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | ${rest}`;

describe("llama-bench", () => {
  it.each([
    ["md", 12203.33],
    ["csv", 12663.552254],
    ["json", 12913.9],
    ["jsonl", 12345.2],
  ])("names the tests of its %s output as the others do", async (kind, value) => {
    const run = await readContent(fixture(kind));
    expect(Object.keys(figures(run))).toEqual(Object.keys(figures(await readContent(fixture("md")))));
    expect(figures(run)[PP64]).toBe(value);
    expect(run.measurements).toHaveLength(6);
    expect(run.measurements[5]).toMatchObject({
      params: { name: "pp32+tg8 @ d128" },
      unit: "tokens/s",
      better: "higher",
    });
    expect(run.environment).toMatchObject({ backend: "BLAS", build: "3c585b3" });
  });

  it("keeps samples, and settings that are not the default", async () => {
    const test = { n_prompt: 0, n_gen: 8, avg_ts: 3, samples_ts: [1, 2, 6], cuda: true, model_filename: "/a/b.gguf" };
    const run = await readContent(JSON.stringify({ ...test, flash_attn: true, use_mmap: false, n_ubatch: 512 }));
    expect(run.measurements).toMatchObject([{ benchmark: "tg8 fa=1 mmap=0", value: 2, samples: [1, 2, 6] }]);
    expect(run.environment).toEqual({ backend: "cuda" });
  });

  it("reads rows between a backend's messages", async () => {
    const run = await readContent(
      lines(
        ...TOP,
        "ggml_vulkan: 0 = GPU | uma: 0",
        "",
        row("0 | pp 512 | 900.50 ┬▒ 1.00 |"),
        "loading",
        row("1 | tg128 | 80.25 ± 0.10 |"),
      ),
    );
    expect(figures(run)).toEqual({
      'pp512 model="llama 7B Q4_0" size="3.56 GiB": throughput': 900.5,
      'tg128 fa=1 model="llama 7B Q4_0" size="3.56 GiB": throughput': 80.25,
    });
    expect(run.warnings).toEqual([]);
  });

  it.each([
    [row("0 | tg128 | 8"), /cannot be read/],
    [row("0 | pp512 | 500.00 ± 1.00 |").replace("CUDA", "Vulkan"), /backends "CUDA" and "Vulkan"/],
  ])("warns of %s", async (last, warning) => {
    const run = await readContent(lines(...TOP, row("0 | pp512 | 900.50 ± 1.00 |"), last));
    expect(run.measurements).toHaveLength(1);
    expect(run.warnings.join()).toMatch(warning);
  });
});
