// What holds for every format, tried on each of their fixtures.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/formats/registry.js";
import { compare, read } from "../../src/index.js";
import { ROOT } from "../support/cli.js";
import { figures, readContent } from "../support/results.js";
import { files, fixtures } from "./fixtures.js";

const logs = files.filter(
  ({ format, name }) => FORMATS.find((f) => f.name === format).log && /\.(txt|log|out|output)$/.test(name),
);

test("each format has a fixture, but the one that needs a config", () => {
  const without = FORMATS.map(({ name }) => name).filter((name) => !fixtures.some(({ format }) => format === name));
  expect(without).toEqual(["regex"]);
});

test("the manual's table of formats follows from the registry", async () => {
  const rows = FORMATS.map(({ name, title, gated }) => `| \`${name}\` | ${title} | ${gated} |`);
  const page = readFileSync(join(ROOT, "docs/reference/formats.md"), "utf8");
  const table = ["| `--format` | what | gated |", "| --- | --- | --- |", ...rows].join("\n");
  // `npx vitest run -u` writes it.
  await expect(page.replace(/^\| `--format`.*(\n\|.*)*/m, () => table)).toMatchFileSnapshot(
    join(ROOT, "docs/reference/formats.md"),
  );
});

test.each(fixtures)("$name is detected, and its JSON is itself a result file", async ({ format, path }) => {
  const run = await read([path]);
  expect(run.sources.map((source) => source.format)).toContain(format);
  expect((await readContent(JSON.stringify(run))).measurements).toEqual(run.measurements);
  const moved = compare({ baseline: [run], current: [run] }).rows.filter(
    ({ verdict, reason }) => !/unchanged|ungated|failed/.test(verdict) && !reason.includes("in the baseline too"),
  );
  expect(moved).toEqual([]);
});

describe.each([
  ["Windows line ends and a byte-order mark", (text) => `\ufeff${text.replace(/\r?\n/g, "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["gzip", (text) => gzipSync(text)],
  ["no last line end", (text) => text.trimEnd()],
])("%s", (_, save) => {
  test.each(files)("$name", async ({ text }) => {
    expect(figures(await readContent(save(text)))).toEqual(figures(await readContent(text)));
  });
});

describe.each([
  ["GitHub Actions", (line) => `2026-03-01T10:00:00.1234567Z ${line}`],
  ["gh run view", (line) => `bench\tRun benchmarks\t2026-03-01T10:00:00.1234567Z ${line}`],
  ["colour", (line) => `\x1b[38;2;1;2;3m${line}\x1b[0m`],
  ["a window title and colour with colons", (line) => `\x1b]0;my job\x07\x1b[38:5:1m${line}\x1b(B\x1b[m`],
  ["srun", (line) => `0: ${line}`],
  ["pdsh", (line) => `node-02: ${line}`],
  ["torchrun", (line) => `[rank0]:${line}`],
  ["Docker Compose", (line) => `bench-1  | ${line}`],
])("a log from %s", (_, dirty) => {
  test.each(logs)("$name", async ({ text }) => {
    const log = text
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
      .map(dirty)
      .join("\n");
    expect(figures(await readContent(`${log}\n`))).toEqual(figures(await readContent(text)));
  });
});
