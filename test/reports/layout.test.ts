import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { jsonDocument } from "../../src/model/text/output.js";
import { markdownReport } from "../../src/reports/comparison/markdown.js";
import { terminalReport } from "../../src/reports/comparison/terminal.js";
import { times } from "../support/random.js";
import { measurement, run, shape, timings } from "../support/results.js";
import { reportOf } from "./support.js";

const AFTER = { calm: 1, quick: 0.8, quickest: 0.2, iffy: 1.12, slow: 1.2, slowest: 3, broken: null };
const BEFORE = timings(Object.fromEntries(Object.keys(AFTER).map((name) => [name, 1])));
const MIXED = reportOf(BEFORE, timings(AFTER));

const numbered = (count: number, seconds: (index: number) => number) =>
  run(...times(count, (index) => measurement(seconds(index), { benchmark: `case${index}.` })));

describe.each([
  ["the terminal", terminalReport],
  ["Markdown", markdownReport],
])("%s", (_, render) => {
  const namesIn = (text: string) =>
    text.replace(/.* overall.*/, "").match(new RegExp(`\\b(${Object.keys(AFTER).join("|")})\\b`, "g"));

  test("starts with the verdict and the counts", async () => {
    const [first] = (await render(MIXED)).split("\n");
    expect(first).toMatch(/\bfail\b.*1 failed, 2 regressed, 1 suspect, 2 improved, 1 unchanged$/i);
  });

  test("lists the rows that moved, worst first, and unchanged ones only when asked", async () => {
    const moved = ["broken", "slowest", "slow", "iffy", "quickest", "quick"];
    expect(namesIn(await render(MIXED))).toEqual(moved);
    expect(namesIn(await render({ ...MIXED, all: true }))).toEqual([...moved, "calm"]);
  });

  test("says against what, by how much and why, in units for people", async () => {
    const text = await render(reportOf(run(measurement(0.0008)), run(measurement(0.0012))));
    expect(text).toMatch(/branch.* against .*main/);
    expect(text).toMatch(/gemm.*800 µs.*1\.2 ms.*\+50\.0%/);
    expect(text).toContain("more than 15% worse");
  });

  test("cuts a long list at its mild end, and says how many are left", async () => {
    const report = reportOf(
      numbered(130, () => 1),
      numbered(130, (index) => 2 + index),
    );
    const text = await render(report);
    expect(text.match(/case\d+/g)).toEqual(times(100, (index) => `case${129 - index}`));
    expect(text).toMatch(/and 30 more/i);
    expect((await render({ ...report, all: true })).match(/case\d+/g)).toHaveLength(130);
  });

  test("says shared parameters once, and what the regressed rows have in common", async () => {
    const sweep = (slowdown: number) =>
      run(
        ...["256", "512", "768"].flatMap((inter) =>
          times(16, (i) =>
            shape({ dtype: "bf16", inter, token: `${2 ** i}` }, inter === "512" && i >= 10 ? slowdown : 1),
          ),
        ),
      );
    const text = (await render(reportOf(sweep(1), sweep(2)))).replaceAll("`", "");
    expect(text.match(/bf16/g)).toHaveLength(1);
    expect(text).toContain("6 of 6 have inter=512 and token>=1024");
  });

  test("shows a note that changed, and mentions one on an unchanged row", async () => {
    const noted = (value: number, kernel: string) => run(measurement(value, { notes: { kernel } }));
    expect(await render(reportOf(noted(1, "wide"), noted(2, "tall")))).toMatch(/kernel: `?wide`? → `?tall/);
    expect(await render(reportOf(noted(1, "wide"), noted(1, "tall")))).toMatch(/1 unchanged row.*kernel/);
  });
});

test("colour adds nothing that the words do not say", async () => {
  const coloured = await terminalReport(MIXED, true);
  expect(coloured).toContain("\x1b[31m");
  expect(stripVTControlCharacters(coloured)).toBe(await terminalReport(MIXED));
});

test("columns line up on a terminal, whatever the script", async () => {
  const named = (seconds: number) =>
    timings({ 行列の積: seconds, "cafe\u0301": seconds, "🚀": seconds, plain: seconds });
  const rows = (await terminalReport(reportOf(named(1), named(2)))).split("\n").filter((line) => line.endsWith("%"));
  expect(rows).toHaveLength(4);
  expect(new Set(rows.map((line) => stringWidth(line))).size).toBe(1);
});

test.each([0, 1, 1000, 2001])("JSON holds the whole comparison of %d rows", (count) => {
  const { comparison } = reportOf(
    numbered(count, () => 1),
    numbered(count, () => 2),
  );
  expect(JSON.parse([...jsonDocument(comparison)].join(""))).toEqual({ version: 1, ...comparison });
});
