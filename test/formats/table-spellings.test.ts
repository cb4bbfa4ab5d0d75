import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { ReadOptions } from "../../src/index.js";
import { type Content, figures, lines, readContent, refusal } from "../support/results.js";

const HEADER = "name,token,fused,latency (ms)";
const ROWS = ["gemm,32,True,1234.5", "café,64,False,2.25"] as const;
const CLEAN = lines(HEADER, ...ROWS);

const ENCODINGS = {
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-8 with a byte-order mark": (text: string) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE": (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16BE": (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "UTF-16 with no byte-order mark": (text: string) => Buffer.from(text, "utf16le"),
  "Windows-1252": (text: string) => Buffer.from(text, "latin1"),
};

describe("a table gives the same measurements as a clean one", () => {
  test("the clean one", async () => {
    expect(figures(await readContent(CLEAN))).toEqual({
      "gemm fused=true token=32: latency": 1.2345,
      "café fused=false token=64: latency": 0.00225,
    });
  });

  test.each<[string, Content]>([
    ...Object.entries(ENCODINGS).map(([name, encode]): [string, Content] => [name, encode(CLEAN)]),
    ["semicolons", CLEAN.replaceAll(",", ";")],
    ["tabs", CLEAN.replaceAll(",", "\t")],
    ["pipes", CLEAN.replaceAll(",", "|")],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["mixed line ends", `${HEADER}\r\n${ROWS[0]}\n${ROWS[1]}\r`],
    ["no last line end", CLEAN.trimEnd()],
    ["quoted cells", CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ["padding", CLEAN.replaceAll(",", "  , ")],
    ["no-break spaces as padding", CLEAN.replaceAll(",", ",\u00a0")],
    ["a title", `Kernel timings\n\n${CLEAN}`],
    ["a title with a comma", `Kernel timings, nightly\n${CLEAN}`],
    ["a title in a spreadsheet's first cell", `Kernel timings,,,\n,,,\n${CLEAN}`],
    ["units below the header", lines("name,token,fused,latency", ",,,ms", ...ROWS)],
    ["empty rows", lines("", HEADER, "", ROWS[0], ",,,", "  ", ROWS[1], "")],
    ["a separator at each line's end", CLEAN.replaceAll("\n", ",\n")],
    ["a repeated header", lines(HEADER, ROWS[0], HEADER, ROWS[1])],
    ["a row of totals", `${CLEAN}Total,,,1236.75\n`],
    ["a header in capitals", lines(HEADER.toUpperCase(), ...ROWS)],
    ["another order of columns", lines("latency (ms),fused,token,name", "1234.5,True,32,gemm", "2.25,False,64,café")],
    ["a pandas index", lines(`,${HEADER}`, `0,${ROWS[0]}`, `1,${ROWS[1]}`)],
    ["a pandas index that was saved twice", lines(`Unnamed: 0,${HEADER}`, `7,${ROWS[0]}`, `9,${ROWS[1]}`)],
    ["32.0 for 32", CLEAN.replace(/32|64/g, "$&.0")],
    ["TRUE for True", CLEAN.replace(/True|False/g, (word) => word.toUpperCase())],
    ["a decomposed accent", CLEAN.normalize("NFD")],
    ["a unit beside each number", CLEAN.replace(" (ms)", "").replace(/\.\d+/g, "$& ms")],
    ["exponents", CLEAN.replace("1234.5", "1.2345E+03")],
    ["thousands commas", CLEAN.replace("1234.5", '"1,234.5"')],
    ["thousands spaces", CLEAN.replace("1234.5", "1\u202f234.5")],
    ["decimal commas", CLEAN.replaceAll(",", ";").replaceAll(".", ",")],
    ["decimal commas in quotes", CLEAN.replace(/(\d+)\.(\d+)/g, '"$1,$2"')],
    ["thousands points", CLEAN.replaceAll(",", ";").replaceAll(".", ",").replace("1234", "1.234")],
  ])("with %s", async (_, content) => {
    expect((await readContent(content)).measurements).toEqual((await readContent(CLEAN)).measurements);
  });
});

describe("a figure such as 1,200", () => {
  test.each<[string, ReadOptions, number, boolean]>([
    ["name,seconds\na,1.200", {}, 1.2, false],
    ['name,seconds\na,"1,200"', {}, 1200, true],
    ["name\tseconds\na\t1.200", {}, 1.2, false],
    ["name;seconds\na;1.200\nb;3.400", {}, 1.2, true],
    ["name;seconds\na;1,200\nb;3,400", {}, 1.2, true],
    ["name\tseconds\na\t1,200\nb\t0,5", {}, 1.2, false],
    ["name\tseconds\na\t1,200\nb\t0.5", {}, 1200, false],
    ["name;seconds\na;1.200\nb;0,5", {}, 1200, false],
    ["name\tseconds\na\t1,200", { decimal: "comma" }, 1.2, false],
    ["name\tseconds\na\t1,200", { decimal: "point" }, 1200, false],
  ])("in %j with %j is %d (warning: %s)", async (table, options, value, warns) => {
    const { measurements, warnings } = await readContent(table, options);
    expect(measurements[0]?.value).toBe(value);
    expect(warnings).toEqual(warns ? [expect.stringContaining("--decimal")] : []);
  });

  test.each([
    ["name\tseconds\nb\t900\na\t1,200", "1,200"],
    ["name;seconds\nb;900\na;1,200", "1,200"],
    ["name;seconds\nb;900\na;1.200", "1.200"],
  ])("in %j is refused, with what and where", async (table, cell) => {
    const { line, message } = await refusal(readContent(table));
    expect(line).toBe(3);
    expect(message).toContain(cell);
    expect(message).toContain("--decimal");
  });
});

const anyRows = fc.uniqueArray(
  fc.record({
    name: fc.constantFrom("gemm", "café", "top k", "a,b", "x;y", 'the "fast" one'),
    token: fc.integer({ min: 1, max: 999 }),
    // Two decimals can be read in only one way.
    hundredths: fc.integer({ min: 1, max: 999_999_999 }),
  }),
  { minLength: 1, maxLength: 8, selector: ({ name, token }) => `${name} ${token}` },
);

const anySpelling = fc.record({
  separator: fc.constantFrom(",", ";", "\t", "|"),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  encoding: fc.constantFrom(...(Object.keys(ENCODINGS) as (keyof typeof ENCODINGS)[])),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  decimal: fc.constantFrom(".", ","),
  thousands: fc.boolean(),
  floats: fc.boolean(),
  capitals: fc.boolean(),
  index: fc.boolean(),
  title: fc.boolean(),
  emptyRows: fc.boolean(),
  cells: fc.constantFrom("plain", "quoted", "padded"),
});

type Drawn<T> = T extends fc.Arbitrary<infer Value> ? Value : never;

function spell(rows: Drawn<typeof anyRows>, how: Drawn<typeof anySpelling>): Content {
  const mark = how.thousands ? (how.decimal === "." ? "," : ".") : "";
  const figure = (hundredths: number) =>
    (hundredths / 100).toFixed(2).replace(/\.|\B(?=(\d{3})+\.)/g, (point) => (point ? how.decimal : mark));
  const cell = (text: string) => {
    if (how.cells === "quoted" || text.includes(how.separator) || text.includes('"')) {
      return `"${text.replaceAll('"', '""')}"`;
    }
    return how.cells === "padded" ? ` ${text}  ` : text;
  };
  const table = [
    ["name", "token", "time_us"].map((header) => (how.capitals ? header.toUpperCase() : header)),
    ...rows.map((row) => [row.name, `${row.token}${how.floats ? `${how.decimal}0` : ""}`, figure(row.hundredths)]),
  ].map((cells, at) => {
    const index = how.index ? [at === 0 ? "" : String(at - 1)] : [];
    return [...index, ...how.order.map((column) => cells[column] ?? "")].map(cell).join(how.separator);
  });
  const text = [...(how.title ? ["Nightly kernels"] : []), ...table].join(how.lineEnd.repeat(how.emptyRows ? 2 : 1));
  return ENCODINGS[how.encoding](text + how.lineEnd);
}

test("any mix of spellings gives the measurements that were written", async () => {
  const property = fc.asyncProperty(anyRows, anySpelling, async (rows, how) => {
    const written = rows.map(({ name, token, hundredths }) => [`${name} token=${token}: time`, hundredths / 1e8]);
    expect(figures(await readContent(spell(rows, how)))).toEqual(Object.fromEntries(written));
  });
  await fc.assert(property, { seed: 2, numRuns: 400 });
});
