import { describe, expect, test } from "vitest";
import type { ColumnRole, Direction, ReadOptions } from "../../src/index.js";
import { figures, lines, readContent, refusal } from "../support/results.js";

async function roleOf(header: string, table: string, options?: ReadOptions) {
  const { sources } = await readContent(table, options);
  const column = sources[0]?.columns?.find((choice) => choice.header === header);
  return column?.side ? "side" : column?.role;
}

describe("roles", () => {
  test.each<[string, string, string, ColumnRole | "side"]>([
    ["token", "32", "64", "key"],
    ["dtype", "bf16", "fp8", "key"],
    ["size (bytes)", "1024", "4096", "key"],
    ["timeout_ms", "100", "200", "key"],
    ["throughput", "100", "200", "figure"],
    ["score", "7", "9", "figure"],
    ["anything", "12.34", "56.78", "figure"],
    ["stddev", "0.5", "0.7", "side"],
    ["err1", "0.0%", "1.5%", "figure"],
    ["max_ms", "19.5", "29.5", "side"],
    ["kernelName1", "tile_32", "tile_64", "note"],
    ["kernelName2", "tile_32", "tile_64", "note"],
    ["comment", "cold", "warm", "note"],
    ["host", "node1", "node2", "note"],
    ["commit", "abc1234", "abc1234", "note"],
    ["iterations", "1000", "500", "note"],
    ["status", "ok", "ok", "status"],
    ["date", "2024-05-01", "2024-05-02", "ignored"],
    ["trial", "1", "2", "ignored"],
  ])("%s (%s, %s) is %s", async (header, first, second, role) => {
    const table = lines(`name,${header},latency (ms)`, `gemm,${first},12.5`, `conv,${second},25.5`);
    expect(await roleOf(header, table)).toBe(role);
  });

  test("with no telling header, the last numeric column is the figure", async () => {
    const result = await readContent(lines("m,n,x", "1,2,30", "2,4,50"));
    expect(figures(result)).toEqual({ "m=1 n=2: x": 30, "m=2 n=4: x": 50 });
    expect(result.warnings).toEqual([expect.stringContaining("`better: higher`")]);
  });

  test("an aiter table has one figure, two notes, and the rest as identity", async () => {
    const { measurements, warnings } = await readContent(
      lines("token,dtype,inter_dim,us,kernelName1,kernelName2", "32,torch.bfloat16,512,130,up_32,down_64"),
    );
    expect(warnings).toEqual([]);
    expect(measurements).toEqual([
      {
        benchmark: "dtype=torch.bfloat16 inter_dim=512 token=32",
        metric: "time",
        unit: "s",
        better: "lower",
        value: 0.00013,
        params: { dtype: "torch.bfloat16", inter_dim: "512", token: "32" },
        notes: { kernelName1: "up_32", kernelName2: "down_64" },
      },
    ]);
  });

  test("in a tuner file only us and the errors are gated, and the tuner's choices are no part of the name", async () => {
    const { measurements } = await readContent(
      lines(
        "token,inter_dim,block_m,ksplit,us1,kernelName1,err1,us2,kernelName2,err2,us,run_1stage,tflops,bw",
        "32,512,64,0,80.25,up,0.0%,40.25,down,0.3%,120.5,0,11.52,950.25",
      ),
    );
    expect(figures({ measurements: measurements.filter(({ side }) => !side) })).toEqual({
      "inter_dim=512 token=32: time": 0.0001205,
      "inter_dim=512 token=32: err1": 0,
      "inter_dim=512 token=32: err2": 0.3,
    });
    expect(measurements[0]?.notes).toMatchObject({ block_m: "64", ksplit: "0", run_1stage: "0", kernelName1: "up" });
  });
});

describe("headers give unit and direction", () => {
  test.each<[string, number, string, Direction]>([
    ["latency (ms)", 0.0025, "s", "lower"],
    ["Latency [µs]", 2.5e-6, "s", "lower"],
    ["time_us", 2.5e-6, "s", "lower"],
    ["ns/op", 2.5e-9, "s", "lower"],
    ["seconds", 2.5, "s", "lower"],
    ["memory (MB)", 2.5e6, "B", "lower"],
    ["memory (MiB)", 2.5 * 2 ** 20, "B", "lower"],
    ["tflops", 2.5e12, "FLOP/s", "higher"],
    ["tokens/s", 2.5, "tokens/s", "higher"],
    ["bandwidth (GB/s)", 2.5e9, "B/s", "higher"],
    ["cycles", 2.5, "cycles", "lower"],
  ])("%s", async (header, value, unit, better) => {
    const { measurements } = await readContent(lines(`name,${header}`, "gemm,2.5"));
    expect(measurements).toMatchObject([{ benchmark: "gemm", value, unit, better }]);
  });

  test("a change of unit in the header keeps the metric", async () => {
    const inMs = await readContent(lines("name,latency (ms)", "gemm,2.5"));
    expect(figures(await readContent(lines("name,latency (us)", "gemm,2500")))).toEqual(figures(inMs));
  });
});

describe("rows", () => {
  test("a name is the name column and then the sorted parameters, without empty cells", async () => {
    const result = await readContent(lines("token,name,dtype,us", "32,gemm,bf16,1", "64,gemm,,2"));
    expect(figures(result)).toEqual({ "gemm dtype=bf16 token=32: time": 1e-6, "gemm token=64: time": 2e-6 });
  });

  test("repeated rows are samples, and their median is the value", async () => {
    const { measurements } = await readContent(lines("name,run,seconds", "gemm,1,9", "gemm,2,1", "gemm,3,2"));
    expect(measurements).toMatchObject([{ benchmark: "gemm", value: 2, samples: [9, 1, 2] }]);
  });

  test("a long table takes metric, unit and direction from each row", async () => {
    const { measurements } = await readContent(
      lines("name,metric,value,unit,better", "chat,ttft,250,ms,", "chat,memory,2,GiB,", "chat,accuracy,0.9,,higher"),
    );
    expect(measurements).toMatchObject([
      { benchmark: "chat", metric: "ttft", value: 0.25, unit: "s", better: "lower" },
      { benchmark: "chat", metric: "memory", value: 2 ** 31, unit: "B", better: "lower" },
      { benchmark: "chat", metric: "accuracy", value: 0.9, unit: "", better: "higher" },
    ]);
  });

  test.each(["", "nan", "NaN", "inf", "-", "n/a", "#DIV/0!"])("%j is no figure", async (cell) => {
    const result = await readContent(lines("name,seconds", "gemm,1.5", `conv,${cell}`));
    expect(figures(result)).toEqual({ "gemm: time": 1.5, "conv: time": null });
  });

  test.each([
    ["OOM", lines("name,seconds", "gemm,1.5", "conv,OOM")],
    ["timeout", lines("name,status,seconds", "gemm,ok,1.5", "conv,timeout,60")],
  ])("%s marks its row as failed", async (word, table) => {
    const { measurements } = await readContent(table);
    expect(measurements.map(({ failure }) => failure)).toEqual([undefined, expect.stringContaining(word)]);
  });

  test.each([
    ["text among figures", "conv,64,1.2.3", /"1\.2\.3"/],
    ["too few cells", "conv,64", /2 cells/],
    ["too many cells", "conv,64,2.5,7", /4 cells/],
    ["a quote that never closes", '"conv,64,2.5', /quot/],
  ])("%s is refused, with file and line", async (_, row, cause) => {
    const error = await refusal(readContent(lines("name,token,us", "gemm,32,1.5", "", row, "norm,16,3.5")));
    expect(error.message).toMatch(/results:4: /);
    expect(error.message).toMatch(cause);
  });

  test("a header with no rows is refused", async () => {
    expect((await refusal(readContent("name,token,us\n"))).file).toMatch(/results$/);
  });
});

describe("flags", () => {
  const TABLE = lines("op,token,build,latency,score", "gemm,32,a,1.5,7.5", "conv,64,b,2.5,8.5");

  test.each<[ReadOptions, string, ColumnRole]>([
    [{}, "build", "key"],
    [{ key: "op,token" }, "build", "note"],
    [{ key: ["OP", " token "] }, "token", "key"],
    [{ key: "op,score" }, "score", "key"],
    [{ note: "build" }, "build", "note"],
    [{ metric: "latency" }, "score", "ignored"],
    [{ metric: "token" }, "token", "figure"],
  ])("with %j, %s is %s", async (options, header, role) => {
    expect(await roleOf(header, TABLE, options)).toBe(role);
  });

  test("--metric gates a side figure", async () => {
    const table = lines("name,mean_ms,max_ms", "gemm,1.5,2.5");
    expect([await roleOf("max_ms", table), await roleOf("max_ms", table, { metric: "max_ms" })]).toEqual([
      "side",
      "figure",
    ]);
  });

  test.each<[ReadOptions, string, object]>([
    [{ unit: "latency=ms" }, "latency", { unit: "s", value: 0.0015 }],
    [{ unit: "ms", metric: "latency" }, "latency", { unit: "s", value: 0.0015 }],
    [{ better: "score=lower" }, "score", { better: "lower" }],
    [{ better: "latency=higher" }, "latency", { better: "higher" }],
  ])("%j sets %s", async (options, metric, expected) => {
    const { measurements } = await readContent(TABLE, options);
    expect(measurements.find((found) => found.metric === metric)).toMatchObject(expected);
  });

  test.each([
    ["name,us,ratio", ["lower", "higher"]],
    ["name,us,memory (MB)", ["higher", "higher"]],
  ])("a bare --better sets the unknown directions, or all if none is: %s", async (header, directions) => {
    const { measurements } = await readContent(lines(header, "gemm,12.34,56.78"), { better: "higher" });
    expect(measurements.map(({ better }) => better)).toEqual(directions);
  });

  test.each<[ReadOptions, RegExp]>([
    [{ key: "tokn" }, /"tokn".*token/],
    [{ metric: "latancy" }, /"latancy".*latency/],
    [{ better: "up" }, /lower or higher/],
    [{ format: "tabel" }, /"tabel".*table/],
  ])("%j is refused", async (options, says) => {
    expect((await refusal(readContent(TABLE, options))).message).toMatch(says);
  });

  test("a unit for a figure that no file has gets a warning", async () => {
    expect((await readContent(TABLE, { unit: "ttft=ms" })).warnings).toContainEqual(expect.stringContaining('"ttft"'));
  });
});
