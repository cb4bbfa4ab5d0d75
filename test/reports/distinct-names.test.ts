// However a report shortens names, two benchmarks must not look the same in it.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Run } from "../../src/index.js";
import type { SideBySide } from "../../src/model/analyses/side-by-side.js";
import { nameOf } from "../../src/model/names.js";
import { changeBars } from "../../src/reports/charts/change-bars.js";
import { fittedApart } from "../../src/reports/charts/svg.js";
import { markdownReport } from "../../src/reports/comparison/markdown.js";
import { comparisonSvg } from "../../src/reports/comparison/print.js";
import { terminalReport } from "../../src/reports/comparison/terminal.js";
import { viewOf } from "../../src/reports/comparison/view.js";
import { runReport } from "../../src/reports/run.js";
import { outlineOf } from "../../src/reports/side-by-side/outline.js";
import { historyFile, imported } from "../support/dashboard.js";
import { measurement } from "../support/results.js";
import { reportOf } from "./support.js";

type Named = { benchmark: string; params?: Record<string, string> };

const SEEDED = { seed: 21, numRuns: 150 };
const LONG = "a_long_shared_stretch_".repeat(14);
const words = fc.constantFrom("gemm", "fp8", "1", "16", "-", "/", "::", "[", "]", " ", "torch.", "x".repeat(45), LONG);
const text = fc.array(words, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("").trim() || "run");
/** Names that differ only deep inside, where a cut would fall. */
const alike = fc.tuple(text, text).map(([a, b]) => ({ benchmark: `${LONG}${a}${LONG}${b}${LONG}` }));
const value = fc.constantFrom("", "1", "fp8", "torch.", "torch.fp8", "torch.bf16", LONG);
const swept = fc
  .tuple(fc.dictionary(fc.constantFrom("a", "b", "dtype"), value, { minKeys: 1 }), fc.boolean())
  .map(([params, turned]) => ({
    params,
    benchmark: turned ? nameOf(params).split(" ").reverse().join(" ") : nameOf(params),
  }));
const squeezed = (name: string) => name.replace(/\s/g, "");
const suites = fc.oneof(
  ...[text.map((benchmark) => ({ benchmark })), alike, swept].map((one: fc.Arbitrary<Named>) =>
    fc.uniqueArray(one, { minLength: 2, maxLength: 8, selector: ({ benchmark }) => benchmark.replace(/ +/g, " ") }),
  ),
);

/** Every benchmark has the same figures, so that only its name can tell its line from the next. */
const runOf = (named: Named[], time: number): Run => ({ measurements: named.map((one) => measurement(time, one)) });

function expectApart(shown: string[], named: Named[]): void {
  expect(new Set(shown.map((line) => line.replace(/ +/g, " ").trim())).size).toBe(named.length);
}

/** The text that is drawn for each bar, without its tooltip. */
const barsIn = (svg: string) =>
  svg
    .split("<g><title>")
    .slice(1)
    .map((bar) =>
      [...bar.replace(/regressed<\/text>.*/s, "").matchAll(/<text[^>]*>([^<]*)/g)].map(([, line]) => line).join("\n"),
    );

test("in the tables of a terminal and of Markdown", () =>
  fc.assert(
    fc.asyncProperty(suites, async (named) => {
      const report = reportOf(runOf(named, 1), runOf(named, 2));
      const read = await runReport({ ...runOf(named, 2), sources: [], warnings: [] });
      for (const output of [await terminalReport(report), markdownReport(report), read])
        expect(new Set(output.split("\n").filter((line) => line.includes(" 2 s "))).size).toBe(named.length);
    }),
    SEEDED,
  ));

test("in the page's table, and in the bars of a page, a picture and a PDF at any width", () =>
  fc.assert(
    fc.property(suites, fc.constantFrom(350, 680, 760), (named, width) => {
      const report = reportOf(runOf(named, 1), runOf(named, 2));
      const { rows } = viewOf(report);
      expectApart(
        rows.map(({ name }) => name),
        named,
      );
      expectApart(
        changeBars(rows, { width, remarks: true }).flatMap(({ body }) => barsIn(body)),
        named,
      );
      expectApart(barsIn(comparisonSvg(report)).slice(0, named.length), named);
    }),
    { ...SEEDED, numRuns: 60 },
  ));

test("side by side", () =>
  fc.assert(
    fc.property(suites, (named) => {
      const rows = runOf(named, 1).measurements.map((one) => ({ ...one, figures: [1, 2] }));
      const { sections } = outlineOf({ files: ["a", "b"], rows } as SideBySide);
      expectApart(
        sections.flatMap(({ scales }) => scales.flat().map(({ name }) => name)),
        named,
      );
    }),
    SEEDED,
  ));

test("on the dashboard, which shows names whole", () => {
  const names = [...new Set(fc.sample(alike, { ...SEEDED, numRuns: 20 }).map(({ benchmark }) => benchmark))];
  const history = historyFile(() => Object.fromEntries(names.map((name) => [name, 1])), [0, 1]);
  const page = readFileSync(imported(history).report(), "utf8");
  for (const name of names) expect(page).toContain(JSON.stringify(name));
});

test("on the sides of a heat map", () =>
  fc.assert(
    fc.property(suites, fc.integer({ min: 10, max: 250 }), (named, width) => {
      const values = [...new Set(named.map(({ benchmark }) => squeezed(benchmark)))];
      expect(new Set(fittedApart(values, width)).size).toBe(values.length);
    }),
    SEEDED,
  ));

test("in a sentence that lists them", async () => {
  const failing = ["1", "2"].map((size) => ({ benchmark: `${LONG}${size}${LONG}`, failure: "crashed\nat line 1" }));
  const output = await terminalReport(
    reportOf(
      runOf(
        failing.map(({ benchmark }) => ({ benchmark })),
        1,
      ),
      runOf(failing, 1),
    ),
  );
  for (const { benchmark } of failing) expect(output).toContain(benchmark);
});

test("in two suites", () => {
  const report = reportOf(runOf([{ benchmark: "gemm" }], 1), runOf([{ benchmark: "gemm" }], 2));
  report.comparison.rows = ["cuda", "rocm"].flatMap((suite) =>
    report.comparison.rows.map((row) => ({ ...row, suite })),
  );
  expect(viewOf(report).rows.map(({ name }) => name)).toEqual(["cuda: gemm", "rocm: gemm"]);
});
