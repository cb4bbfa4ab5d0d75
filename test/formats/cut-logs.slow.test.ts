import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, PacegateError, read } from "../../dist/index.js";
import { scratch } from "../support/scratch.js";
import { files } from "./fixtures.js";

/**
 * These print no count and no last line, so a cut at the end of a row is the very file that a deletion would give.
 * docs/reference/reading.md lists them too.
 */
const CUT_LIKE_A_DELETION = [
  "criterion-text",
  "google-benchmark",
  "jmh",
  "llama-bench",
  "luau",
  "markdown",
  "nanobench",
  "sglang",
  "table",
  "tensorrt-llm-results",
  "torch-benchmark",
  "triton",
];

/** The lines after which a cut loses rows, and yet the gate passes. */
async function silentCuts(path: string, text: string, cutOf: (lines: string[]) => string): Promise<number[]> {
  const [baseline, cut] = [await read([path]), join(scratch(), "cut")];
  const lines = text.split(/(?<=\n)/);
  const silent: number[] = [];
  for (let count = 0; count < lines.length; count++) {
    writeFileSync(cut, cutOf(lines.slice(0, count)));
    const current = await read([cut], { side: "current" }).catch((error) => {
      expect(error).toBeInstanceOf(PacegateError);
    });
    if (!current) continue;
    // A sample's own failures must not be what fails the gate, so it is the missing rows that are looked at.
    const { rows, noVerdict } = compare({ baseline: [baseline], current: [current] });
    if (!baseline.golden && !noVerdict && rows.some(({ verdict }) => verdict === "removed")) silent.push(count);
  }
  return silent;
}

test.each(files)("$name, cut after every line", async ({ format, path, text }) => {
  const silent = await silentCuts(path, text, (lines) => lines.join(""));
  if (CUT_LIKE_A_DELETION.includes(format)) return;
  expect(silent).toEqual([]);
});

const logs = files.filter(({ name }) => /\.(txt|log|md|output)$/.test(name) && !name.endsWith("panics.txt"));

test.each(logs)("$name, cut before every line end", async ({ path, text }) => {
  const withinLine = (lines: string[]) => lines.join("").trimEnd();
  expect(await silentCuts(path, text, withinLine)).toEqual([]);
});

test.each(logs)("$name, ended by a crash after every line", async ({ path, text }) => {
  expect(await silentCuts(path, text, (lines) => `${lines.join("")}Segmentation fault (core dumped)\n`)).toEqual([]);
});
