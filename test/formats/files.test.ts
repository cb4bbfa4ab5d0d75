import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { read } from "../../src/index.js";
import { type Content, figures, lines, measurement, readContent, readFolder, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const table = (name: string, seconds: number) => lines("name,seconds", `${name},${seconds}`);
const ownJson = (benchmark: string, extra = "") =>
  `{"measurements": [${JSON.stringify(measurement(1, { benchmark }))}]${extra}}`;

describe("paths", () => {
  const FILES = {
    "a.csv": table("a", 1),
    "deep/b.csv": table("b", 1),
    "deep/c.csv.gz": gzipSync(table("c", 1)),
    "odd[1].txt": table("d", 1),
    ".hidden/e.csv": table("e", 1),
    "node_modules/f.csv": table("f", 1),
  };

  test.each([
    [["a.csv"], "a"],
    [["deep/c.csv.gz"], "c"],
    [["odd[1].txt"], "d"],
    [["deep"], "bc"],
    [["."], "abcd"],
    [["*.csv"], "a"],
    [["deep/**/*.{csv,gz}"], "bc"],
    [["a.csv", "deep", "deep/b.csv"], "abc"],
  ])("%j holds %s, each once", async (paths, names) => {
    const folder = scratch(FILES);
    const { measurements, warnings } = await read(paths.map((path) => join(folder, path)));
    expect(measurements.map(({ benchmark }) => benchmark)).toEqual([...names]);
    expect(warnings).toEqual([]);
  });

  test.each([
    ["missing.csv", /missing\.csv: .*no such file/],
    ["*.csv", /\*\.csv: no file matches/],
    [".", /folder is empty/],
  ])("%s in an empty folder is refused", async (path, says) => {
    expect((await refusal(read([join(scratch(), path)]))).message).toMatch(says);
  });
});

describe("content", () => {
  test.each<[string, Content, string]>([
    ["results.csv", ownJson("a"), "pacegate"],
    ["results.json", table("a", 1), "table"],
    ["results.gz", table("a", 1), "table"],
    ["results.csv", gzipSync(ownJson("a")), "pacegate"],
    ["results.json", Buffer.from(`\ufeff${ownJson("a")}`, "utf16le"), "pacegate"],
    ["results.csv", "test a ... bench: 1,000,000,000 ns/iter (+/- 1)\n", "libtest"],
  ])("tells the format, whatever the name says: %s, case %#", async (name, content, format) => {
    const result = await readFolder({ [name]: content });
    expect([result.sources[0]?.format, figures(result)]).toEqual([format, { "a: time": 1 }]);
  });

  test.each<[string, Content]>([
    ["nothing", ""],
    ["blank lines", "\n \n"],
    ["a crash", "Traceback (most recent call last):\nMemoryError\n"],
    ["other JSON", '{"name": "demo"}'],
    ["a picture", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0, 0, 0x0d])],
    ["half a gzip file", gzipSync(table("a", 1)).subarray(0, 20)],
  ])("a file that holds %s is refused by name", async (_, content) => {
    expect((await refusal(readContent(content))).message).toMatch(/results(:\d+)?: /);
  });

  test("--format is obeyed", async () => {
    expect((await refusal(readContent(table("a", 1), { format: "libtest" }))).message).toContain("libtest");
  });
});

describe("several files", () => {
  test("merge as shards, even with different headers and formats", async () => {
    const result = await readFolder({ 1: table("a", 2), 2: lines("token,ms", "32,5"), 3: ownJson("c") });
    expect(figures(result)).toEqual({ "a: time": 2, "token=32: time": 0.005, "c: time": 1 });
    expect(result.warnings).toEqual([]);
  });

  test("that hold the same benchmark are repeats, which count once by their median", async () => {
    const result = await readFolder({ 1: table("a", 9), 2: `${table("a", 1)}b,5\n`, 3: table("a", 2) });
    expect(figures(result)).toEqual({ "a: time": 2, "b: time": 5 });
    expect(result.warnings).toEqual([expect.stringMatching(/"a".*repeats/)]);
  });

  test("a failure in one repeat stands", async () => {
    const { measurements } = await readFolder({ 1: table("a", 1), 2: `${table("b", 1)}a,OOM\n` });
    expect(measurements[0]).toMatchObject({ benchmark: "a", failure: expect.stringContaining("OOM") });
  });

  test("one with no results is listed and passed over", async () => {
    const result = await readFolder({ "a.csv": table("a", 1), "empty.csv": "", "notes.txt": "Run on Monday.\n" });
    expect(figures(result)).toEqual({ "a: time": 1 });
    expect(result.warnings).toEqual([expect.stringMatching(/empty\.csv.*notes\.txt/)]);
  });

  test.each([
    ["bad.csv", `${table("b", 1)}c,1.2.3\n`],
    ["bad.json", ownJson("b").slice(0, -5)],
  ])("a damaged %s stops the reading", async (name, content) => {
    expect((await refusal(readFolder({ "a.csv": table("a", 1), [name]: content }))).file).toContain(name);
  });

  test("with no results at all are refused", async () => {
    expect((await refusal(readFolder({ "a.csv": "", "b.csv": "" }))).message).toMatch(/no results in 2 files/);
  });
});

describe("a result with no name of its own", () => {
  const NAMELESS = lines("seconds", "1.5", "2.5");

  test.each([
    ["run", () => readContent(NAMELESS)],
    ["train", () => readContent(NAMELESS, { name: "train" })],
    ["gpt/steps.csv", () => readFolder({ "gpt/steps.csv": NAMELESS })],
  ])("is called %s", async (name, reading) => {
    expect(figures(await reading())).toEqual({ [`${name}: time`]: 2 });
  });
});

test("--env wins over the file, and takes keys of the user's own", async () => {
  const content = ownJson("a", ', "environment": {"gpu": "A100", "cuda": "12"}');
  expect((await readContent(content, { env: { GPU: "H100" } })).environment).toEqual({ gpu: "H100", cuda: "12" });
  expect((await readContent(content, { env: { rack: "b7" } })).environment).toMatchObject({ rack: "b7" });
  expect((await refusal(readContent(content, { env: { "my rack": "b7" } }))).message).toContain('"my rack"');
});

describe("limits", () => {
  const nested = (depth: number) => ownJson("a", `, "extra": ${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}`);

  test.each<[string, number, (size: number) => string, RegExp]>([
    ["a name in a table", 4096, (size) => table("x".repeat(size), 1), /4,?096/],
    ["a name in JSON", 4096, (size) => ownJson("x".repeat(size)), /4,?096/],
    ["nesting in JSON", 200, nested, /200/],
  ])("%s may reach %d, and no more", async (_, limit, content, says) => {
    expect((await readContent(content(limit))).measurements).toHaveLength(1);
    expect((await refusal(readContent(content(limit + 1)))).message).toMatch(says);
  });

  test("a result file may not pass 256 MiB", async () => {
    const path = join(scratch({ "big.json": `{"measurements": [${" ".repeat(2 ** 20)}` }), "big.json");
    // The added bytes take no room on the disk.
    truncateSync(path, 256 * 2 ** 20 + 1);
    expect((await refusal(read([path]))).message).toContain("256 MiB");
  });
});
