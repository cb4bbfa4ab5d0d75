import { describe, expect, test } from "vitest";
import type { Run } from "../../src/index.js";
import { nameOf } from "../../src/model/names.js";
import { jsonDocument } from "../../src/model/text/output.js";
import { markdownReport } from "../../src/reports/comparison/markdown.js";
import { terminalReport } from "../../src/reports/comparison/terminal.js";
import { runReport } from "../../src/reports/run.js";
import { times } from "../support/random.js";
import { measurement } from "../support/results.js";
import { reportOf } from "./support.js";

const NAMES = [
  "a|b",
  "a\\|b",
  "`tick",
  "``two` ticks",
  "@user",
  "#123",
  "<b>bold</b>",
  "</details><b>",
  "[link](target)",
  "__init__",
  "::error::boom",
  "  ::error::boom",
  "##[error]boom",
  "line\n::error::boom",
  "return\r# heading",
  "\x1b[2Jclear",
  "\x9b31mred",
  "\u202ereversed",
];

/** A run that has the text in each place that a result file can put text. */
function runWith(text: string, slow: boolean): Run {
  const notes = { [text]: `${text}${slow}` };
  const swept = times(24, (index) => {
    const params = { [text]: index < 8 ? text : "other", shared: text, token: `${index % 8}`, z: `${index >> 3}` };
    return measurement(slow && index < 8 ? 2 : 1, { benchmark: nameOf(params), params, notes });
  });
  return { measurements: swept, environment: { driver: `${text}${slow}` }, commit: text };
}

function reportsWith(text: string) {
  const named = (slow: boolean): Run => ({
    measurements: [
      measurement(slow ? 2 : 1, { benchmark: text, metric: text, unit: text }),
      measurement(1, { benchmark: "failing", failure: slow ? text : undefined }),
      measurement(1, { benchmark: "undirected", metric: text, better: "unknown" }),
    ],
  });
  const labels = { baseline: text, current: text };
  return [
    reportOf(named(false), named(true), { labels, all: true }),
    reportOf(runWith(text, false), runWith(text, true), { labels }),
  ];
}

/** Nothing that a terminal or a CI runner would obey. */
function expectInert(output: string): void {
  expect(output).not.toMatch(/[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]|^\s*::|##\[/m);
}

/** What a Markdown renderer reads as markup: everything but escaped characters and code spans. */
const markupOf = (markdown: string) => markdown.replace(/\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "x");

describe.each(NAMES)("the name %j", (name) => {
  test("does nothing on a terminal", async () => {
    for (const report of reportsWith(name)) {
      expectInert(await terminalReport(report));
      const sources = [
        { file: name, format: "table", measurements: 1, columns: [{ header: name, role: "key" as const }] },
      ];
      for (const run of report.current) expectInert(await runReport({ ...run, sources, warnings: [] }));
    }
  });

  test("does nothing in Markdown", () => {
    for (const markdown of reportsWith(name).map(markdownReport)) {
      expectInert(markdown);
      const outsideLogs = markdown.replace(/^(`{3,})text\n.*?\n\1$/gms, "");
      expect(markupOf(outsideLogs)).not.toMatch(/`|@\w|#\d|<b>|\]\(|__|^# /m);
      for (const table of markdown.split("\n\n").filter((block) => block.startsWith("|"))) {
        const cellCounts = table.split("\n").map((line) => line.split(/(?<!\\)\|/).length);
        expect(new Set(cellCounts).size, table).toBe(1);
      }
    }
  });

  test("does nothing in JSON, and comes back whole", () => {
    for (const { comparison } of reportsWith(name)) {
      const json = [...jsonDocument(comparison)].join("");
      expectInert(json);
      expect(JSON.parse(json)).toEqual({ version: 1, ...comparison });
    }
  });
});

test.each([
  ["a|b", "a|b", "`a\\|b`"],
  ["`tick", "`tick", "`` `tick ``"],
  ["<b>@user", "<b>@user", "`<b>@user`"],
  ["\x1b[2Jclear", "\\u001b[2Jclear", "`\\u001b[2Jclear`"],
])("%j can still be read", async (benchmark, onTerminal, inMarkdown) => {
  const timed = (value: number) => ({ measurements: [measurement(value, { benchmark })] });
  const report = reportOf(timed(1), timed(2));
  expect(await terminalReport(report)).toContain(`  ${onTerminal}  `);
  expect(markdownReport(report)).toContain(`| ${inMarkdown} |`);
});
