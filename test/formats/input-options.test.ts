import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readExpertCounts } from "../../src/formats/experts/counts.js";
import { findTraces } from "../../src/formats/trace/read.js";
import { read } from "../../src/index.js";
import { statistics } from "../support/experts.js";
import { figures, lines, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { job, lockstep } from "../support/traces.js";

const FIXTURES = "test/fixtures/formats";
const table = (name: string, seconds: number) => lines("name,seconds", `${name},${seconds}`);
const streamOf = (content: string | Buffer) => Readable.from([new Uint8Array(Buffer.from(content))]);

describe("cwd", () => {
  const NAMELESS = lines("seconds", "1", "3");
  const FILES = { "a.csv": NAMELESS, "deep/b.csv": NAMELESS, "deep/er/c.csv.gz": gzipSync(NAMELESS) };

  test.each([
    [["a.csv"], ["a.csv"], ["run"]],
    [["deep/er/c.csv.gz"], ["deep/er/c.csv.gz"], ["run"]],
    [["deep"], ["deep/b.csv", "deep/er/c.csv.gz"], ["b.csv", "er/c.csv.gz"]],
    [["deep/**/*.{csv,gz}"], ["deep/b.csv", "deep/er/c.csv.gz"], ["b.csv", "er/c.csv.gz"]],
    [
      ["./a.csv", "deep/b.csv"],
      ["./a.csv", "deep/b.csv"],
      ["a.csv", "deep/b.csv"],
    ],
  ])("%j keeps the names that the user wrote", async (paths, files, names) => {
    const { sources, measurements } = await read(paths, { cwd: scratch(FILES) });
    expect(sources.map(({ file }) => file.replaceAll("\\", "/"))).toEqual(files);
    expect(measurements.map(({ benchmark }) => benchmark)).toEqual(names);
  });

  test.each(readdirSync(FIXTURES))("each %s fixture reads as it does from the process's folder", async (format) => {
    for (const entry of readdirSync(join(FIXTURES, format))) {
      const outcome = (reading: Promise<unknown>) => reading.catch((error: Error) => error.message);
      const here = await outcome(read([join(FIXTURES, format, entry)]));
      const there = await outcome(read([join("formats", format, entry)], { cwd: resolve("test/fixtures") }));
      expect(JSON.stringify(there)).toBe(JSON.stringify(here).replace(/test[\\/]+fixtures[\\/]+/g, ""));
    }
  });

  test("a file is read once, whether its path is absolute or relative", async () => {
    const cwd = scratch({ "a.csv": table("a", 1) });
    expect((await read(["a.csv", join(cwd, "a.csv")], { cwd })).sources).toHaveLength(1);
  });

  test("two folders can be read at once", async () => {
    const runs = await Promise.all([1, 2].map((n) => read(["*.csv"], { cwd: scratch({ "a.csv": table("a", n) }) })));
    expect(runs.map(figures)).toEqual([{ "a: time": 1 }, { "a: time": 2 }]);
  });

  test("a file of the process's folder is not found, and the error names it as written", async () => {
    const { message } = await refusal(read(["package.json"], { cwd: scratch() }));
    expect(message).toMatch(/^package\.json: there is no such file/);
  });

  test("holds for traces and expert statistics", async () => {
    const cwd = scratch({ ...job(lockstep([100, 200])), ...statistics("moe", { "0_0": [1, 2] }) });
    expect((await findTraces(["job"], { cwd })).jobs[0].traces).toHaveLength(2);
    expect(await readExpertCounts("moe", {}, { cwd })).toMatchObject({ path: "moe", ranks: 2 });
  });
});

test.each([table("a", 1), gzipSync(table("a", 1))])("- reads the stream given as stdin, case %#", async (content) => {
  const result = await read(["-"], { stdin: streamOf(content) });
  expect([result.sources[0]?.file, figures(result)]).toEqual(["standard input", { "a: time": 1 }]);
});

test("an aborted signal stops the reading before the next file", async () => {
  const controller = new AbortController();
  const seen: string[] = [];
  const detect = (_: string, file: string) => {
    seen.push(file);
    controller.abort(new Error("stop"));
    return false;
  };
  const cwd = scratch({ "a.csv": table("a", 1), "b.csv": table("b", 1) });
  const formats = [{ name: "watch", detect, read: () => [] }];
  await expect(read(["."], { cwd, formats, signal: controller.signal })).rejects.toThrow("stop");
  expect(seen).toEqual(["a.csv"]);
});
