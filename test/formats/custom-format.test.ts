import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import type { CustomFormat } from "../../src/model/reading.js";
import { type Content, figures, lines, readContent, readFolder, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { job, lockstep } from "../support/traces.js";

const TEXT = lines("ACME", "gemm 2 ms", "copy 3 GB/s");
const acme: CustomFormat = {
  name: "Acme",
  detect: (head) => head.startsWith("ACME"),
  read: async (text) =>
    [...text.matchAll(/^(\w+) (\d+) (\S+)$/gm)].map(([, benchmark = "", value, unit = ""]) => ({
      benchmark,
      value: Number(value),
      unit,
    })),
};
const formats = [acme];
/** Takes every file, and returns this. */
const giving = (returned: unknown) => ({ name: "acme", detect: () => true, read: () => returned }) as CustomFormat;
const GEMM = { benchmark: "gemm", unit: "s", value: 1 };

test.each<[string, Content]>([
  ["UTF-8", TEXT],
  ["gzip", gzipSync(TEXT)],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
])("reads %s, and converts the units", async (_, content) => {
  const result = await readContent(content, { formats });
  expect([result.sources[0]?.format, figures(result)]).toEqual([
    "Acme",
    { "gemm: time": 0.002, "copy: bandwidth": 3e9 },
  ]);
});

test("keeps every field of a figure", async () => {
  const fields = { metric: "ttft", better: "higher", notes: { kernel: "k1" }, failure: "wrong result" };
  const figure = { benchmark: "gemm", unit: "ms", samples: [1, 2, 9], params: { size: 32, name: "x" }, ...fields };
  expect((await readContent(TEXT, { formats: [giving([figure])] })).measurements).toMatchObject([
    { benchmark: "gemm param.name=x size=32", unit: "s", value: 0.002, samples: [0.001, 0.002, 0.009], ...fields },
  ]);
});

test("obeys --format, --metric, --unit and --better", async () => {
  const options = { formats, format: "acme", metric: "time", unit: "time=us", better: "time=higher" };
  expect((await readContent(TEXT, options)).measurements).toMatchObject([{ value: 2e-6, better: "higher" }]);
  expect((await refusal(readContent("name,ms\na,1\n", options))).message).toContain("no Acme results");
  expect((await refusal(readContent(TEXT, { formats, format: "go" }))).message).toContain("no go results");
});

test("leaves other files to the built-in formats", async () => {
  const { sources } = await readFolder({ a: TEXT, b: "name,ms\na,1\n" }, { formats });
  expect(sources.map(({ format }) => format)).toEqual(["Acme", "table"]);
});

test.each([{ "a.csv": "name,ms\na,1\n" }, job(lockstep([100]))])(
  "comes before a built-in format, case %#",
  async (files) => {
    expect(figures(await readFolder(files, { formats: [giving([GEMM])] }))).toEqual({ "gemm: time": 1 });
  },
);

test.each(["go", "Table", "criterion", "auto", "ACME"])("the name %s is taken", async (name) => {
  const { message } = await refusal(readContent(TEXT, { formats: [acme, { ...acme, name }] }));
  expect(message).toContain(`already a format called "${name}"`);
});

test("a format without a function is refused", async () => {
  const { message } = await refusal(readContent(TEXT, { formats: [{ name: "acme" } as CustomFormat] }));
  expect(message).toMatch(/"acme" must have .*`detect` and `read`/);
});

const fail = () => {
  throw new Error("no luck");
};

test.each<[CustomFormat, string]>([
  [{ ...giving([]), read: fail }, "no luck"],
  [{ ...giving([]), read: async () => fail() }, "no luck"],
  [{ ...giving([]), detect: fail }, "no luck"],
  [{ ...giving([]), detect: (async () => false) as never }, "not a promise"],
  [giving(undefined), "an array, not undefined"],
  [giving([null]), "entry 1 must be an object"],
  [giving([GEMM, { ...GEMM, value: "1" }]), '`value` of entry 2 must be a number or null, but is the string "1"'],
  [giving([{ ...GEMM, benchmark: undefined }]), "`benchmark` of entry 1"],
  [giving([{ ...GEMM, unit: undefined }]), "`unit` of entry 1"],
  [giving([{ ...GEMM, samples: [1, "2"] }]), "`samples` of entry 1"],
  [giving([{ ...GEMM, better: "up" }]), "`better` of entry 1"],
  [giving([{ ...GEMM, params: { shape: [1, 2] } }]), "`params` of entry 1"],
])("an error names the format, the file and the cause, case %#", async (format, cause) => {
  const { message } = await refusal(read(["a.txt"], { cwd: scratch({ "a.txt": TEXT }), formats: [format] }));
  expect(message).toMatch(/^a\.txt: the format "acme" failed: /);
  expect(message).toContain(cause);
});

test.each([
  [[], "no results in it"],
  [[{ ...GEMM, benchmark: "x".repeat(4097) }], "4,096"],
])("the rules of every format hold, case %#", async (returned, says) => {
  expect((await refusal(readContent(TEXT, { formats: [giving(returned)] }))).message).toContain(says);
});
