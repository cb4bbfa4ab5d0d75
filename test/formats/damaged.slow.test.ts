// Every format's fixtures, damaged at random and drawn out to great length.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PacegateError, read } from "../../src/index.js";
import { readContent } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { files } from "./fixtures.js";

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
