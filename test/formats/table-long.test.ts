// A table is cut into cells a piece at a time. Where a piece ends must make no difference.

import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { scratch } from "../support/scratch.js";

const row = fc.record({
  tail: fc.constantFrom("", "", ",x", '"x', "\nx", "\n\nx"),
  gap: fc.constantFrom("", "", "", "\n"),
});
const tables = fc.record({
  title: fc.constantFrom("", "Nightly\n\n", '"Two\nlines"\n\n'),
  rows: fc.array(row, { minLength: 20, maxLength: 300, size: "max" }),
  plain: fc.boolean(),
});

function written({ title, rows, plain }) {
  const names = rows.map(({ tail }, at) => `k${at}${plain ? "" : tail}`);
  const cell = (name) => (/[,"\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  const lines = names.map((name, at) => `${cell(name)},${at + 1}\n${rows[at].gap}`);
  return { names, text: `${title}name,seconds\n${lines.join("")}` };
}

const readText = (text) => read([join(scratch({ "t.csv": text }), "t.csv")]);
const holds = (check) =>
  fc.assert(
    fc.asyncProperty(tables, (table) => check(written(table))),
    { seed: 1, numRuns: 40 },
  );

test.each(["\n", ""])("every row is read, with its own figure (the file ends in %j)", (end) =>
  holds(async ({ names, text }) => {
    const { measurements } = await readText(text.trimEnd() + end);
    expect(measurements.map(({ params, value }) => [params.name, value])).toEqual(
      names.map((name, at) => [name, at + 1]),
    );
  }),
);

test.each([
  ["z,1,2\n", "this row has 3 cells"],
  ["z,1x2\n", '"1x2" in the column'],
  ['"z,1\n', "a quote opens here"],
])("%j is refused on its own line", (bad, cause) =>
  holds(async ({ text }) => {
    await expect(readText(`${text}${bad}y,1\n`)).rejects.toThrow(`t.csv:${text.split("\n").length}: ${cause}`);
  }),
);

test("rows are samples of one benchmark whenever their names are the same, however their cells spell them", async () => {
  const rows = ["a,1,1", "a,1.0,3", "a size=1,,5", ",,7", "run,,9"];
  const { measurements } = await readText(`name,size,seconds\n${rows.join("\n")}\n`);
  expect(measurements.map(({ benchmark, samples }) => [benchmark, samples])).toEqual([
    ["a size=1", [1, 3, 5]],
    ["run", [7, 9]],
  ]);
});
