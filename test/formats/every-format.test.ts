// What holds for every format, tried on each of their fixtures.

import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/formats/registry.js";
import { compare, PacegateError, read } from "../../src/index.js";
import { ROOT } from "../support/cli.js";
import { figures, readContent } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const FIXTURES = join(ROOT, "test/fixtures/formats");
const fixtures = readdirSync(FIXTURES).flatMap((format) =>
  readdirSync(join(FIXTURES, format)).map((entry) => {
    const path = join(FIXTURES, format, entry);
    return { format, path, name: relative(FIXTURES, path) };
  }),
);
const files = fixtures
  .filter(({ path }) => statSync(path).isFile())
  .map((file) => ({ ...file, text: readFileSync(file.path, "utf8") }));
const logs = files.filter(
  ({ format, name }) => FORMATS.find((f) => f.name === format).log && /\.(txt|log|out|output)$/.test(name),
);

test("each format has a fixture, but the one that needs a config", () => {
  const without = FORMATS.map(({ name }) => name).filter((name) => !fixtures.some(({ format }) => format === name));
  expect(without).toEqual(["regex"]);
});

test("the manual's table of formats follows from the registry", async () => {
  const rows = FORMATS.map(({ name, title, gated }) => `| \`${name}\` | ${title} | ${gated} |`);
  const page = readFileSync(join(ROOT, "docs/formats.md"), "utf8");
  const table = ["| `--format` | what | gated |", "| --- | --- | --- |", ...rows].join("\n");
  // `npx vitest run -u` writes it.
  await expect(page.replace(/^\| `--format`.*(\n\|.*)*/m, () => table)).toMatchFileSnapshot(
    join(ROOT, "docs/formats.md"),
  );
});

test.each(fixtures)("$name is detected, and its JSON is itself a result file", async ({ format, path }) => {
  const run = await read([path]);
  expect(run.sources.map((source) => source.format)).toContain(format);
  expect((await readContent(JSON.stringify(run))).measurements).toEqual(run.measurements);
  const moved = compare({ baseline: [run], current: [run] }).rows.filter(
    ({ verdict }) => !/unchanged|ungated|failed/.test(verdict),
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

const SCRAPS = [
  "",
  "\n",
  '"',
  "null",
  "NaN",
  "-1",
  "1e999",
  "[]",
  "{}",
  "__proto__",
  "constructor",
  "\0",
  "|",
  ",",
  " ",
  "9".repeat(30),
];
const place = fc.noBias(fc.nat(9999));
const scrap = fc.constantFrom(...SCRAPS);
const at = (length, where) => Math.floor((length * where) / 10_000);

/** A cut, a splice, or another value in place of a number or a string, which keeps JSON valid. */
const damage = fc.oneof(
  place.map((where) => (text) => text.slice(0, at(text.length, where))),
  fc.tuple(place, fc.nat(40), scrap).map(([where, length, filler]) => (text) => {
    const start = at(text.length, where);
    return text.slice(0, start) + filler + text.slice(start + length);
  }),
  fc.tuple(place, scrap).map(([where, filler]) => (text) => {
    const values = [...text.matchAll(/\d[\d.e-]*|"[^"]*"(?!:)|\[[^[\]]*\]|\{[^{}]*\}/g)];
    const { index = 0, 0: value = "" } = values[at(values.length, where)] ?? {};
    return text.slice(0, index) + filler + text.slice(index + value.length);
  }),
);

test.each(files)("$name, damaged, gives sound figures or pacegate's own error", async ({ text }) => {
  const path = join(scratch(), "damaged");
  const sound = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (damages) => {
    writeFileSync(
      path,
      damages.reduce((damaged, harm) => harm(damaged), text),
    );
    const run = await read([path]).catch((error) => void expect(error).toBeInstanceOf(PacegateError));
    for (const { benchmark, metric, value, samples = [] } of run?.measurements ?? []) {
      expect([typeof benchmark, typeof metric]).toEqual(["string", "string"]);
      expect([value ?? 0, ...samples].every(Number.isFinite)).toBe(true);
    }
  });
  await fc.assert(sound, { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 40) });
});

// Quadratic work on half a million characters would take minutes, so the runner's time-out catches it.
describe.each([" ", "1", "1,", "a ", "|", '"', "( "])("a line that is drawn out with %j", (filler) => {
  test.each(files.filter((file, index) => files.findIndex(({ format }) => format === file.format) === index))(
    "$name",
    async ({ text }) => {
      const rows = text.split("\n");
      const index = rows.indexOf(rows.filter((row) => /\d/.test(row)).at(-3) ?? rows[0]);
      const stretch = filler.repeat(500_000 / filler.length);
      const line = rows[index];
      const middle = line.length >> 1;
      rows.splice(index, 0, stretch + line, line.slice(0, middle) + stretch + line.slice(middle), line + stretch);
      const outcome = await readContent(rows.join("\n")).catch((error) => error);
      expect(outcome instanceof PacegateError || outcome.measurements.length > 0).toBe(true);
    },
  );
});
