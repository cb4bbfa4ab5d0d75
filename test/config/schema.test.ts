import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchema } from "../../src/config/schema.js";
import { problemsOf, rule, WRONG_SHAPES } from "./support.js";

const valid = new Ajv({ allowUnionTypes: true }).compile(jsonSchema());
const manual = ["config", "suites"]
  .map((page) => readFileSync(new URL(`../../docs/reference/${page}.md`, import.meta.url), "utf8"))
  .join("\n");
const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, example = ""]) => example);

/** Each key that a schema defines, at any depth. */
function keysOf(schema: unknown): [string, { description?: string }][] {
  if (typeof schema !== "object" || schema === null) return [];
  const own = "properties" in schema ? Object.entries(schema.properties as object) : [];
  return [...own, ...Object.values(schema).flatMap(keysOf)];
}

test.each([
  ...examples,
  "fail: 1.15\nwarn: '1.1'",
  "failOn: none",
  "failOn: regressed , failed",
  "failOn: []",
  "rules:",
  "unit: [a=ms, b=us]\nbetter: score=higher\nname: 7",
  rule("metric: us", "rename: time", "params: {fused: true}", "floor: -1.5e3 µs"),
])("the loader and the schema both accept %j", async (content) => {
  expect(await problemsOf(content)).toEqual([]);
  expect(valid(parse(content))).toBe(true);
});

test.each(WRONG_SHAPES)("the schema also rejects %j", (content) => {
  expect(valid(parse(content))).toBe(false);
});

test("the loader and the schema agree on limits and amounts", async () => {
  const digits = fc.constantFrom("", "0", "1", "1.", "1.0", "1.05", "01.5", ".5", "2", "10", "1e2", "-1", "1,5");
  const value = fc.tuple(digits, fc.constantFrom("", " ", "  "), fc.constantFrom("", "", "%", "x", "×", "µs", "/s"));
  const agree = fc.asyncProperty(fc.constantFrom("fail", "floor"), value, fc.boolean(), async (key, parts, quote) => {
    const content = rule(`${key}: ${quote || parts[0] === "" ? JSON.stringify(parts.join("")) : parts.join("")}`);
    expect(valid(parse(content))).toBe((await problemsOf(content)).length === 0);
  });
  await fc.assert(agree, { seed: 1, numRuns: 200 });
});

test("every key has a description", () => {
  const keys = keysOf(jsonSchema());
  expect(keys.map(([key]) => key)).toEqual(expect.arrayContaining(["failOn", "minChange", "gpu"]));
  expect(keys.filter(([, { description }]) => !description)).toEqual([]);
});

test("the manual has examples, and names every key", () => {
  expect(examples.length).toBeGreaterThan(0);
  expect(keysOf(jsonSchema()).filter(([key]) => !new RegExp(`[\`.]${key}\``).test(manual))).toEqual([]);
});

test("no library is loaded until there is a config", () => {
  const { metafile } = buildSync({
    entryPoints: ["src/config/load.ts"],
    bundle: true,
    packages: "external",
    platform: "node",
    write: false,
    metafile: true,
  });
  const loadedWith = (path: string): string[] =>
    (metafile.inputs[path]?.imports ?? [])
      .filter(({ kind }) => kind === "import-statement")
      .flatMap((next) => [next.path, ...loadedWith(next.path)]);
  expect(loadedWith("src/config/parse.ts")).toEqual(expect.arrayContaining(["zod", "yaml"]));
  expect(loadedWith("src/config/load.ts").filter((path) => path === "zod" || path === "yaml")).toEqual([]);
});
