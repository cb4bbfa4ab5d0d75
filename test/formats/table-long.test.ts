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

test("a row's name does not depend on the row above it", () => {
  const cells = [
    ["", "gemm", "a rather long name", "a rather long game"],
    ["", "1", "32"],
    ["", "TN", "NT"],
  ];
  const changes = fc.array(fc.tuple(fc.nat(2), fc.nat(11)), { minLength: 1, maxLength: 40, size: "max" });
  const property = fc.asyncProperty(changes, async (steps) => {
    let above = ["gemm", "1", "TN"];
    const rows = steps.map(([at, pick]) => {
      above = above.with(at, cells[at][pick % cells[at].length]);
      return above;
    });
    // The first row's blanks are values of their own, so no blank stands for the cell above it.
    const all = [["", "1", "TN"], ...rows];
    const file = join(scratch({ "t.csv": `name,m,order,us\n${all.map((row) => `${row},5.5\n`).join("")}` }), "t.csv");
    const { measurements } = await read([file], { key: ["name", "m", "order"], name: "unnamed" });
    const nameOf = ([name, m, order]) => [name, m && `m=${m}`, order && `order=${order}`].filter(Boolean).join(" ");
    expect(measurements.map(({ benchmark }) => benchmark)).toEqual([
      ...new Set(all.map((row) => nameOf(row) || "unnamed")),
    ]);
  });
  return fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a figure is read to the last bit, whatever its length and wherever its point is", async () => {
  const figures = fc.sample(fc.stringMatching(/^(\d{1,18}|\d{0,9}\.\d{1,12}|\d{1,15}\.)$/), { seed: 1, numRuns: 3000 });
  const { measurements } = await readText(`name,seconds\n${figures.map((text, at) => `k${at},${text}\n`).join("")}`);
  expect(measurements.map(({ value }) => value)).toEqual(figures.map(Number));
});
