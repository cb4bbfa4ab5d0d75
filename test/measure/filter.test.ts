import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { alignmentAdvice } from "../../src/measure/race/alignment.js";
import { type Catalog, filteredCase } from "../../src/measure/race/filter.js";
import { invocationOf, variableFor } from "../../src/measure/template.js";
import { nameOf } from "../../src/model/names.js";
import type { Measurement } from "../../src/model/run.js";
import type { CommandLine, Params, Suite } from "../../src/model/suite.js";
import { scratch } from "../support/scratch.js";

type Named = string | Params;

function measurementOf(named: Named): Measurement {
  const params = typeof named === "string" ? { name: named } : named;
  return { benchmark: nameOf(params), metric: "time", unit: "s", better: "lower", value: 1, params };
}

function select(format: string, suite: Suite, wanted: Named[], others: Named[] = [], params: Params = {}) {
  const catalog: Catalog = { format, measurements: [...wanted, ...others].map(measurementOf) };
  return filteredCase({ name: "a", suiteName: "a", suite, params }, catalog, wanted.map(measurementOf));
}

/** The arguments that a filter adds. */
function added(format: string, filter: CommandLine, wanted: Named[], others: Named[] = []): string[] {
  const { command = [], params = {} } = select(format, { command: ["bench"], filter }, wanted, others) ?? {};
  return invocationOf(command, params).args;
}

/** Runs a command that ends each of its arguments with a NUL. */
function printed(filtered: ReturnType<typeof select>, cwd = scratch()): string[] {
  const { command = [], params = {} } = filtered ?? {};
  const { file, args } = invocationOf(command, params);
  const variables = Object.fromEntries(Object.entries(params).map(([name, value]) => [variableFor(name), value]));
  const env = { ...process.env, ...variables };
  return execFileSync(file, args, { cwd, env, encoding: "utf8" }).split("\0").slice(0, -1);
}

const PRINT = "printf '%s\\0'";
const AWKWARD = ["a[1] (b)", "it's", 'say "hi"', "$(touch x) `touch y` $HOME", "two\nlines", "a\\b|c*", "{names}", "é"];

describe.each<[string, CommandLine]>([
  ["text", PRINT],
  ["a list", ["printf", "%s\\0"]],
])("added to a command that is %s", (_, command) => {
  test.each<[CommandLine]>([["-k {names}"], ["'-k' \"{names}\""], ["-k '{names}'"], [["-k", "{names}"]]])(
    "%j passes each name untouched",
    (filter) => {
      const cwd = scratch();
      expect(printed(select("table", { command, filter }, AWKWARD), cwd)).toEqual(["-k", ...AWKWARD]);
      expect(readdirSync(cwd)).toEqual([]);
    },
  );

  test("a word that holds {names} is repeated, and the case keeps its parameters", () => {
    const suite = { command, filter: "--size={size} --only={names} {pattern}" };
    const filtered = select("table", suite, ["a", "-b"], [], { size: "4 k", pattern: "own" });
    expect(printed(filtered)).toEqual(["--size=4 k", "--only=a", "--only=-b", "^(a|-b)$"]);
    expect(filtered?.params).toMatchObject({ size: "4 k", pattern: "own" });
  });

  test("a Go run starts only the packages that hold a wanted benchmark", () => {
    const go = typeof command === "string" ? `${command} go test ./... -v` : [...command, "go", "test", "./...", "-v"];
    const suite = { command: go, filter: "-bench={pattern}" };
    const [inA, inB] = ["m/a", "m/b"].map((pkg) => ({ name: "BenchmarkX", pkg })) as [Params, Params];
    expect(printed(select("go", suite, [inA], [inB]))).toEqual(["go", "test", "m/a", "-v", "-bench=^BenchmarkX$"]);
    expect(printed(select("go", suite, [inA, "BenchmarkY"]))).toContain("./...");
  });
});

test("the filter goes before a final tee, which would overwrite the files that it names", () => {
  const cwd = scratch();
  const filtered = select("table", { command: `${PRINT} 2>&1 | tee log\n`, filter: "{names}" }, ["a"]);
  expect([printed(filtered, cwd), readdirSync(cwd)]).toEqual([["a"], ["log"]]);
});

test("a pattern matches its names, in JavaScript and in awk", () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab \n'$^.*+?()[]{}|\\/-é"), minLength: 1 });
  const property = fc.property(fc.uniqueArray(name, { minLength: 2, maxLength: 4 }), ([other = "", ...wanted]) => {
    const [pattern = ""] = added("table", "{pattern}", wanted);
    const script = "BEGIN { for (i = 2; i < ARGC; i++) printf (ARGV[i] ~ ARGV[1]) }";
    const inAwk = execFileSync("awk", [script, pattern, other, ...wanted], { encoding: "utf8" });
    const inJavaScript = [other, ...wanted].map((text) => Number(new RegExp(pattern).test(text))).join("");
    expect([inAwk, inJavaScript]).toEqual(Array(2).fill(`0${"1".repeat(wanted.length)}`));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each<[string, Suite, string[]]>([
  ["no filter", { command: "a" }, ["a"]],
  ["no placeholder", { command: "a", filter: "--quick" }, ["a"]],
  ["nothing wanted", { command: "a", filter: "{pattern}" }, []],
  ["a name that would be an option", { command: "a", filter: "{names}" }, ["--help"]],
  ["a NUL", { command: "a", filter: "{pattern}" }, ["a\0b"]],
  ["too much text", { command: "a", filter: "{pattern}" }, Array.from({ length: 9000 }, (_, at) => `benchmark${at}`)],
])("there is no filtered command for %s", (_, suite, wanted) => {
  expect(select("table", suite, wanted)).toBeUndefined();
});

test.each<[string, string, Named[], string[]]>([
  ["table", "{pattern}", [{ name: "gemm", m: "1" }, { name: "gemm", m: "2" }, { op: "add" }], ["^(gemm|add)$"]],
  ["table", "-- {names}", ["-a"], ["--", "-a"]],
  [
    "go",
    "{pattern}",
    [
      { name: "BenchmarkA/n=1/[x]", procs: "1" },
      { name: "BenchmarkA/llama", procs: "7" },
      { name: "BenchmarkA", procs: "8" },
    ],
    ["^BenchmarkA$|^BenchmarkA$/^llama(-7)?$|^BenchmarkA$/^n=1$/^\\[x]$"],
  ],
  ["pytest-benchmark", "{names}", ["a.py::test[x y]", "-b.py::test"], ["a.py::test[x y]", "./-b.py::test"]],
  ["criterion-text", "{pattern}", ["fib/20", "same #2", "long..."], ["^(fib/20|same( #2)?|long.*)$"]],
  ["libtest", "-- --exact {names}", ["a::b", "c"], ["--", "--exact", "a::b", "c"]],
  ["google-benchmark", "{pattern}", ["BM<int[2]>/8/real_time"], ["^(BM<int\\[2]>/8/real_time)$"]],
  [
    "vitest",
    "{pattern} {names}",
    ["src/a.bench.ts > sort > n > 1", "src/a.bench.ts > top"],
    ["(^| )(sort( (> )?n( (> )?1)?)?|top)$", "src/a.bench.ts"],
  ],
])("%s: %s selects %j", (format, filter, wanted, expected) => {
  expect(added(format, filter, wanted)).toEqual(expected);
});

test("BenchmarkDotNet's filter replaces the one that selects everything", () => {
  const suite = { command: `${PRINT} -- --filter '*' --exporters json`, filter: "--filter {names}" };
  const filtered = select("benchmarkdotnet", suite, [{ name: 'N.T.Parse(text: "a b")', job: "Short" }]);
  expect(printed(filtered)).toEqual(["--", "--exporters", "json", "--filter", "N.T.Parse(text: ?a b?)"]);
});

test("JMH is given the modes and parameters that every selected method has", () => {
  const sort = ["avgt", "thrpt"].flatMap((mode) => ["1", "2"].map((size) => ({ name: "a.sort", mode, size })));
  const [first] = sort as [Params & (typeof sort)[number]];
  const jmh = (...wanted: Params[]) => added("jmh", "{names}", wanted, sort).slice(1);
  expect(added("jmh", "{names}", [first], sort)).toEqual(["^(a\\.sort)$", "-bm", "avgt", "-p", "size=1"]);
  expect(jmh(first, { name: "a.plain", mode: "ss" })).toEqual(["-p", "size=1"]);
  expect(jmh(first, { name: "a.text", mode: "avgt", size: "big" })).toEqual(["-bm", "avgt"]);
  expect(jmh({ ...first, size: "1,5" })).toEqual(["-bm", "avgt"]);
});

const RUST_FLAG = "-C llvm-args=-align-all-functions=6";

test.each<[Suite, Params, string | undefined]>([
  [{ command: "go test -bench ." }, {}, "build with -ldflags=-funcalign=64"],
  [{ command: ["go", "test", "-ldflags=-funcalign=64"] }, {}, undefined],
  [{ command: "go test -bench ." }, { GOFLAGS: "-ldflags=-funcalign=64" }, undefined],
  [{ command: "cargo +nightly bench" }, {}, `build with ${RUST_FLAG}`],
  [{ command: "cargo bench", env: { CARGO_BUILD_RUSTFLAGS: RUST_FLAG } }, {}, undefined],
  [
    { command: "cargo bench", env: { CARGO_BUILD_RUSTFLAGS: RUST_FLAG } },
    { RUSTFLAGS: "-D warnings" },
    `add ${RUST_FLAG} to RUSTFLAGS`,
  ],
  [{ setup: "g++ -O2 a.cc", command: "./a.out" }, {}, "build with -falign-functions=64"],
  [{ setup: "cmake --build build", command: "build/a", env: { CXXFLAGS: "-falign-functions=64" } }, {}, undefined],
  [{ setup: "make django test", command: "python bench.py a.cc b" }, {}, undefined],
])("the advice on alignment for %j in %j is %j", (suite, env, advice) => {
  expect(alignmentAdvice(suite, env)).toBe(advice);
});
