import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { figures, lines, readContent, refusal } from "../support/results.js";

const printed = readFileSync("test/fixtures/formats/triton/printed.log", "utf8");

describe("Triton's printed tables", () => {
  it("reads each plot, and asks for a direction where the header has no unit", async () => {
    const run = await readContent(printed);
    expect(run.measurements).toHaveLength(8);
    expect(figures(run)).toMatchObject({
      "matmul-performance-fp16 k=256 m=256 n=256: cublas.flops": 4.096e12,
      "softmax-performance n=384: torch_native": 819.200021,
    });
    expect(run.warnings).toEqual([expect.stringMatching(/"triton" and "torch_native".*`better: higher`/)]);
  });

  it("reads settings with spaces or fractions, and a provider without figures", async () => {
    const text = lines("drop:", "    shape    p  Flash 2     Torch", "0  (2, 4)  0.1      NaN  1.234567");
    expect(figures(await readContent(text))).toEqual({
      'drop p=0.1 shape="(2, 4)": flash_2': null,
      'drop p=0.1 shape="(2, 4)": torch': 1.234567,
    });
  });

  it("warns of a cut row and of rows left out, and refuses columns left out", async () => {
    const cut = await readContent(printed.slice(0, printed.indexOf("9.200021")));
    expect(cut.measurements).toHaveLength(6);
    expect(cut.warnings.join()).toMatch(/cannot be read/);
    const dots = lines("a:", "      N  Triton", "0   1.0   1.234", "..  ...     ...", "97  9.0   2.345");
    expect((await readContent(dots)).warnings.join()).toMatch(/left out rows/);
    const narrow = lines("a:", "     N  ...  Triton", "0  1.0  ...   1.234");
    expect((await refusal(readContent(narrow))).message).toMatch(/left out or wrapped columns/);
  });
});

describe("Triton's CSV", () => {
  it.each([
    [
      "M,N,K,cuBLAS,Triton",
      "256.000000,512.000000,64.000000,4.096000,3.640889",
      "k=64 m=256 n=512",
      ["cublas", "triton"],
    ],
    ["N,dropout,Triton,Torch", "256.000000,0.100000,468.114273,8.000000", "dropout=0.1 n=256", ["triton", "torch"]],
    ["N_CTX,Flash-2,Triton [FP8]", "1024.000000,,155.321456", "n_ctx=1024", ["flash_2", "triton_fp8"]],
    ["size,Triton,Torch", "4096.0,9.6,8.0", "size=4096", ["triton", "torch"]],
    ["N,Triton (),Torch ()", "256.000000,1.234567,2.345678", "n=256", ["triton", "torch"]],
  ])("tells the settings from the providers in %s", async (header, row, benchmark, metrics) => {
    const { measurements, warnings } = await readContent(lines(header, row));
    expect(measurements).toMatchObject(metrics.map((metric) => ({ benchmark, metric, better: "unknown" })));
    expect(warnings.join()).toContain("`better: higher`");
  });

  it("takes the unit and direction from the header", async () => {
    const text = lines("N,p,Triton (GB/s),Torch (Time (ms))", "256.000000,0.100000,8.000000,2.000000");
    expect((await readContent(text, { format: "triton" })).measurements).toMatchObject([
      { benchmark: "n=256 p=0.1", value: 8e9, better: "higher" },
      { value: 0.002, better: "lower" },
    ]);
  });
});
