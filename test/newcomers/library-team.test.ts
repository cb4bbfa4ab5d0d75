// Leaving github-action-benchmark, and calling the library.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, read } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { lines, timings } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const bench = (name: string, ns: number) => `test ${name} ... bench:  ${ns} ns/iter (+/- 0)`;
const judge = (before: string, after: string, ...flags: string[]) =>
  pacegate(["compare", "before", "after", "--json", ...flags], scratch({ before, after }));

function dataJs(id: string): string {
  const run = { commit: { id }, date: 1.7e12, tool: "cargo", benches: [{ name: "hash", value: 3, unit: "ns/iter" }] };
  return `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Rust: [run] } })}`;
}

test("init finds the action's history, and chooses a store that takes it", () => {
  const dir = repository({ "dev/bench/data.js": dataJs("a".repeat(40)) });
  git(dir, "add", ".");
  git(dir, "commit", "-q", "--allow-empty", "-m", "pages");
  git(dir, "branch", "gh-pages");
  expect(pacegate(["init"], dir).stdout).toContain("git show gh-pages:dev/bench/data.js | pacegate import -");
  expect(readFileSync(join(dir, "pacegate.yml"), "utf8")).toContain("store: git:gh-pages");
});

test.each([
  ["suites:\n  criterion:\n    command: cargo bench\n", 0, 'has no suite "default"'],
  ["store: artifacts:history\n", 2, "cannot be imported into"],
])("an import that CI would not use says so: %j", (config, status, said) => {
  const dir = repository({ "data.js": dataJs("a".repeat(40)), "pacegate.yml": config });
  expect(pacegate(["import", "data.js"], dir)).toMatchObject({ status, stderr: expect.stringContaining(said) });
});

test.each([
  ["import", "git show origin/gh-pages:dev/bench/data.js", {}],
  ["read", "`pacegate import` brings it in", { "data.js": dataJs("a".repeat(40)) }],
])("`%s data.js` says how to import it", (command, advice, files) => {
  expect(pacegate([command, "data.js"], scratch(files)).stderr).toContain(advice);
});

test.each([
  [3, 4, "unchanged"],
  [3, 5, "regressed"],
  [3, 0, "failed"],
])("%i whole nanoseconds against %i is %s", (before, after, verdict) => {
  expect(judge(lines(bench("hash", before)), lines(bench("hash", after))).json.rows).toMatchObject([{ verdict }]);
});

test("cargo's crash between two benchmarks fails", () => {
  const { status, json } = judge(
    lines(bench("a", 100), bench("b", 100)),
    lines(bench("a", 100), "error: bench failed"),
  );
  expect([status, json.rows[1]]).toMatchObject([1, { benchmark: "cargo bench", verdict: "failed" }]);
});

test("a likely rename is pointed out", () => {
  const { stderr } = judge(
    lines(bench("lex", 100), bench("fib 15", 100)),
    lines(bench("lex", 100), bench("fibonacci 15", 200)),
  );
  expect(stderr).toContain('"fib 15" is gone and "fibonacci 15" is new');
});

test("the action's way to write a limit gets a warning", () => {
  const same = lines(bench("lex", 100));
  expect(judge(same, same, "--fail", "115%").stderr).toContain("For 115% of the baseline, write 1.15x");
});

test("the library refuses what is no list", async () => {
  await expect(read("results.csv" as never)).rejects.toThrow("read takes a list of paths");
  const run = timings({ a: 1 });
  expect(() => compare({ baseline: run as never, current: [run] })).toThrow("baseline must be a list of runs");
});
