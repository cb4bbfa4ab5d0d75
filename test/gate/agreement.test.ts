// The same inputs go to every command and to the library, which must all give the same rows and exit code.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readUploaded } from "../../src/gate/check.js";
import { openProject } from "../../src/index.js";
import { ENV, pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const table = (gemm: number, rest = "softmax,200,7\n") => `name,time_ms,memory_mb\ngemm,${gemm},5\n${rest}`;
const quiet = (at: number) => 100 + (((at * 7) % 5) - 2) / 10;
const golden = (ms: Record<string, number>) =>
  JSON.stringify({
    version: 1,
    golden: true,
    measurements: Object.entries(ms).map(([benchmark, value]) => ({ benchmark, value, unit: "ms" })),
  });

interface Scenario {
  /** Further keys of the suite, and of the config's top level. */
  suite?: object;
  config?: object;
  files?: Record<string, string>;
  /** What the suite printed at each commit of main, and what it prints on the branch. */
  past?: string[];
  now: string;
  flags?: string[];
  settings?: object;
  /** A pattern for the only cases to run on the branch. */
  only?: string;
  /** Only the results.json that `run` saves can say which case a row is of. */
  savedOnly?: boolean;
  exitCode: number;
  verdicts: string[];
}

const SCENARIOS: Record<string, Scenario> = {
  "a suite that names its machine": {
    suite: { machine: "h100" },
    past: [table(100)],
    now: table(500),
    exitCode: 1,
    verdicts: ["regressed"],
  },
  "one metric of two, with removed rows failing": {
    past: [table(100)],
    now: table(100),
    flags: ["--metric", "time_ms", "--fail-on", "removed,regressed"],
    settings: { metric: "time_ms", failOn: ["removed", "regressed"] },
    exitCode: 0,
    verdicts: [],
  },
  "twelve quiet runs, and then +9%": {
    past: Array.from({ length: 12 }, (_, at) => table(quiet(at))),
    now: table(109),
    exitCode: 1,
    verdicts: ["regressed"],
  },
  "a window too short to learn from": {
    config: { window: 3 },
    past: Array.from({ length: 12 }, (_, at) => table(quiet(at))),
    now: table(130),
    exitCode: 0,
    verdicts: ["suspect"],
  },
  "a benchmark that is gone": {
    config: { failOn: "removed" },
    past: [table(100)],
    now: table(100, ""),
    exitCode: 1,
    verdicts: ["removed", "removed"],
  },
  "a suite with reading settings of its own": {
    suite: { read: { extract: [{ regex: String.raw`(?<name>\w+) took (?<value>\d+)`, unit: "ms" }], format: "regex" } },
    past: ["gemm took 100\n"],
    now: "gemm took 500\n",
    exitCode: 1,
    verdicts: ["regressed"],
  },
  "no baseline": { now: table(100, ""), exitCode: 0, verdicts: ["added", "added"] },
  "a golden file": {
    suite: { golden: "golden.json" },
    files: { "golden.json": golden({ gemm: 100 }) },
    now: "name,ms\ngemm,130\n",
    exitCode: 1,
    verdicts: ["regressed"],
  },
  "one case of two, with removed rows failing": {
    suite: { matrix: { tp: [1, 2] } },
    config: { failOn: "removed" },
    past: [table(100)],
    now: table(100),
    only: "tp=1",
    savedOnly: true,
    exitCode: 0,
    verdicts: [],
  },
  "one case of two, which is ten times slower than its golden file": {
    suite: { matrix: { tp: [1, 2] }, golden: "golden-{tp}.json" },
    files: { "golden-1.json": golden({ gemm: 100 }), "golden-2.json": golden({ gemm: 100 }) },
    now: "name,ms\ngemm,1000\n",
    only: "tp=1",
    savedOnly: true,
    exitCode: 1,
    verdicts: ["regressed"],
  },
  ...Object.fromEntries(
    [false, true].map((partial) => [
      `a golden file for each case, with partial: ${partial}`,
      {
        suite: { matrix: { tp: [1, 2] }, golden: "golden-{tp}.json" },
        config: { partial, failOn: "removed" },
        files: { "golden-1.json": golden({ gemm: 100 }), "golden-2.json": golden({ gemm: 100, softmax: 200 }) },
        now: "name,ms\ngemm,100\n",
        savedOnly: true,
        exitCode: partial ? 0 : 1,
        verdicts: partial ? [] : ["removed"],
      },
    ]),
  ),
};

function project({ suite, config, files, past = [], now }: Scenario) {
  const suites = {
    kernels: { command: "cat printed.txt", results: "stdout", paired: "never", ...suite },
    other: { command: "exit 1" },
  };
  const dir = repository({ "pacegate.yml": JSON.stringify({ store: scratch(), suites, ...config }), ...files });
  const commit = (printed: string) => {
    writeFileSync(join(dir, "printed.txt"), printed);
    git(dir, "add", ".");
    git(dir, "commit", "-q", "--allow-empty", "-m", "change");
  };
  commit(now);
  for (const printed of past) {
    commit(printed);
    expect(pacegate(["run", "kernels", "--record"], dir).status).toBe(0);
  }
  git(dir, "checkout", "-q", "-b", "change");
  commit(now);
  return dir;
}

const essence = (exitCode, { rows }) => ({
  exitCode,
  rows: rows.map(({ benchmark, metric, baseline, current, verdict }) => ({
    benchmark,
    metric,
    baseline,
    current,
    verdict,
  })),
});

test.each(Object.entries(SCENARIOS))("%s", async (_, scenario) => {
  const { flags = [], settings, savedOnly, only } = scenario;
  const [dir, out] = [project(scenario), join(scratch(), "out.json")];
  const command = (...args: string[]) => {
    const { status, stderr } = pacegate([...args, ...flags, "--out", out], dir);
    expect(status, stderr).toBeLessThan(2);
    return essence(status, JSON.parse(readFileSync(out, "utf8")));
  };
  const library = await openProject({ cwd: dir, env: ENV, settings });
  const judged = ({ exitCode, comparison }) => essence(exitCode, comparison);
  const [saved, printed] = [".pacegate/logs/kernels/results.json", ["printed.txt", "--suite", "kernels"]];

  const expected = command("run", "kernels", "--check", ...(only ? ["--case", only] : []));
  expect(expected.exitCode).toBe(scenario.exitCode);
  expect(expected.rows.map(({ verdict }) => verdict).filter((verdict) => verdict !== "unchanged")).toEqual(
    scenario.verdicts,
  );
  const answers = {
    "check of saved results": command("check", saved),
    "ci of saved results": command("ci", saved, "--output", scratch()),
    "the library's check of saved results": judged(await library.check([saved])),
    "the library's run": judged(
      (await library.run({ suites: ["kernels"], check: true, case: only && [only] })).judgement,
    ),
    ...(!savedOnly && {
      check: command("check", ...printed),
      ci: command("ci", ...printed, "--output", scratch()),
      "the library's check": judged(await library.with({ settings: { suite: "kernels" } }).check(["printed.txt"])),
    }),
  };
  for (const [name, answer] of Object.entries(answers)) expect(answer, name).toEqual(expected);
});

test("only --case marks saved results as a subset, and `compare` and `accept` then keep the other cases' rows", () => {
  const dir = project({ suite: { matrix: { tp: [1, 2] } }, now: "name,ms\ngemm,100\n" });
  const saved = ".pacegate/logs/kernels/results.json";
  const read = (file: string) => JSON.parse(readFileSync(join(dir, file), "utf8"));
  const subsetAfter = (...flags: string[]) => {
    expect(pacegate(["run", "kernels", ...flags], dir).status).toBe(0);
    return read(saved).subset;
  };
  expect([subsetAfter("--shard", "1/2"), subsetAfter("--case", "tp=*")]).toEqual([undefined, undefined]);
  pacegate(["accept", "golden.json", saved], dir);
  expect(subsetAfter("--case", "tp=1")).toBe(true);
  expect(pacegate(["compare", "golden.json", saved], dir).status).toBe(0);
  pacegate(["accept", "golden.json", saved], dir);
  expect(read("golden.json").measurements).toHaveLength(2);
});

test("an uploaded result cannot say that it is a subset", async () => {
  const bytes = Buffer.from(JSON.stringify({ subset: true, measurements: [{ benchmark: "gemm", value: 1 }] }));
  const run = await readUploaded(bytes);
  expect([run?.measurements.length, run?.subset]).toEqual([1, undefined]);
});

test("a folder of twelve runs is a history to the command and to the library", async () => {
  const past = Array.from({ length: 12 }, (_, at) => [`main/${10 + at}.csv`, table(quiet(at))]);
  const cwd = scratch({ ...Object.fromEntries(past), "now.csv": table(109) });
  const { status, json } = pacegate(["compare", "main", "now.csv", "--json"], cwd);
  const { exitCode, comparison } = await (await openProject({ cwd })).compare("main", ["now.csv"]);
  expect([status, json.rows[0].verdict]).toEqual([1, "regressed"]);
  expect(essence(exitCode, comparison)).toEqual(essence(status, json));
});

test("calibrate judges against the configured window", () => {
  const past = Array.from({ length: 14 }, (_, at) => table(at < 13 ? quiet(at) : 130));
  const fired = (config: object) =>
    pacegate(["calibrate", "--json"], project({ config, past, now: "" })).json.lines[0].oneRun.fired;
  expect([fired({}), fired({ window: 3 })]).toEqual([1, 0]);
});

test.each([
  ["the default suite", ["--suite", "default"]],
  ["the default machine", ["--suite", "kernels", "--machine", "default"]],
])("every command continues a history that 0.1.0 kept under %s", (_, asReleased) => {
  const dir = project({ suite: { machine: "h100" }, now: table(100) });
  git(dir, "checkout", "-q", "main");
  for (const where of [asReleased, ["--suite", "kernels"]]) {
    git(dir, "commit", "-q", "--allow-empty", "-m", "change");
    expect(pacegate(["record", "printed.txt", ...where], dir).status).toBe(0);
  }
  git(dir, "checkout", "-q", "-b", "slower");
  writeFileSync(join(dir, "printed.txt"), table(500));
  for (const args of [
    ["check", "printed.txt", "--suite", "kernels"],
    ["run", "kernels", "--check"],
  ]) {
    const { status, json } = pacegate([...args, "--json"], dir);
    expect([status, json.base.runs]).toEqual([1, 2]);
  }
  const other = join(scratch({ "other.csv": "name,ms\nparse,5\n" }), "other.csv");
  expect(pacegate(["check", other, "--suite", "other", "--json"], dir).json.base.runs).toBe(0);
});

test("what `run` gives for one suite or one command is checked against the history that it records", () => {
  const dir = project({ past: [table(100)], now: table(500) });
  pacegate(["run", "kernels", "--out", "out.json"], dir);
  expect(pacegate(["check", "out.json"], dir).status).toBe(1);
  writeFileSync(join(dir, "other.json"), readFileSync(join(dir, "out.json"), "utf8").replace("kernels", "other"));
  expect(pacegate(["check", "out.json", "--rerun", "other.json"], dir).stderr).toContain("not being judged");
  expect(pacegate(["run", "--json", "--", "cat", "printed.txt"], dir).json.suite).toBe("default");
});
