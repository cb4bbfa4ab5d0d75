import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkSuite } from "../../src/gate/check.js";
import { keepWaivers } from "../../src/gate/judging/trailers.js";
import { Project } from "../../src/gate/project.js";
import { openProject } from "../../src/index.js";
import { markdownReport, titleOf } from "../../src/reports/comparison/markdown.js";
import { terminalReport } from "../../src/reports/comparison/terminal.js";
import { ENV, pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project, results } from "../support/project.js";
import { timings } from "../support/results.js";
import { scratch } from "../support/scratch.js";

type Times = Record<string, number>;
const USUAL = { parse: 100, render: 100 };
const WAIVER = 'Pacegate-Waive: "parse" (time) up to 35%: checks every bound';

/** Main with `runs` recorded commits, and a branch of it checked out. */
function branch({ runs = 1, config = "fail: 15%\n", usual = USUAL as Times } = {}) {
  const made = project();
  const { dir, store } = made;
  made.config(config);
  git(dir, "add", "-A");
  for (let at = 0; at < runs; at++)
    made.commit(
      Object.fromEntries(Object.entries(usual).map(([name, ms]) => [name, ms + (((at * 7) % 5) - 2) / 10 + 0.2])),
    );
  git(dir, "checkout", "-q", "-b", "topic");
  const say = (message: string) => {
    git(dir, "commit", "-qa", "--allow-empty", "-m", `Change\n\n${message}`);
    return git(dir, "rev-parse", "HEAD");
  };
  const options = { cwd: dir, env: ENV, settings: { store } };
  const judge = async (ms: Times) => {
    const measurements = timings(Object.fromEntries(Object.entries(ms).map(([name, value]) => [name, value / 1000])));
    return (await openProject(options)).check([measurements]);
  };
  return { ...made, say, options, judge };
}

const blockOf = (markdown: string, start: string) =>
  [...markdown.matchAll(/^```\w+\n(.*?)\n```$/gms)].map(([, code]) => code).find((code) => code.startsWith(start)) ??
  "";

test("a trailer waives its own rows up to its size, and survives later commits", () => {
  const { say, check } = branch();
  const commit = say(WAIVER);
  say(WAIVER.replace("35%", "20%"));
  const { status, json } = check({ ...USUAL, parse: 130 });
  expect([status, json.outcome, json.rerun]).toEqual([0, "warn", false]);
  expect(json.rows[0]).toMatchObject({
    verdict: "regressed",
    waived: { commit, by: "test", size: 0.35, reason: "checks every bound" },
  });
  for (const parse of [150, 1000]) {
    const larger = check({ ...USUAL, parse });
    expect([larger.status, larger.json.rows[0].reason]).toEqual([1, expect.stringContaining("only up to 35%")]);
  }
  expect(check({ parse: 130, render: 130 }).status).toBe(1);
  expect(check({ parse: 0, render: 100 }).status).toBe(1);
});

test("a trailer that names no benchmark is pointed out, if a slowdown is left unwaived", () => {
  const { say, check } = branch();
  say("Pacegate-Waive: pars up to 35%: meant");
  const { status, stderr } = check({ ...USUAL, parse: 130 });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/names "pars", which is not in.*as in "parse" \(time\)/)]);
  expect(check(USUAL).stderr).not.toContain("waiver");
});

test.each([
  ["    * pacegate-waive: par* up to 1.35x: meant\r\nmore", 0, false],
  ['Pacegate-Waive: render, "parse" in default up to 35%: meant', 0, false],
  ['Pacegate-Waive: "par*" up to 35%: a quoted name is literal', 1, false],
  ["Pacegate-Waive: parse (memory) up to 35%: meant", 1, false],
  ["Pacegate-Waive: parse in other up to 35%: meant", 1, false],
  ["Pacegate-Waive: parse up to 35%: <reason>", 1, true],
  ["Pacegate-Waive: parse up to 35: meant", 1, true],
  ["Pacegate-Waive: up to 35%: meant", 1, true],
  ["Pacegate-Waive: parse", 1, true],
])("%j exits with %i", (trailer, expected, malformed) => {
  const { say, check } = branch();
  say(trailer);
  const { status, stderr } = check({ ...USUAL, parse: 130 });
  expect([status, stderr.includes("The form is")]).toEqual([expected, malformed]);
});

test.each([130, 1000])("the terminal suggests a trailer that waives %i ms", (parse) => {
  const { say, call, check } = branch();
  const { stdout } = call("check", results({ ...USUAL, parse }));
  const [, trailer = ""] = /`(Pacegate-Waive: "parse" .*)`/.exec(stdout) ?? [];
  say(trailer.replace("<reason>", "meant"));
  expect([check({ ...USUAL, parse }).status, check({ ...USUAL, parse: 2 * parse }).status]).toEqual([0, 1]);
});

test("every report shows the waiver as inert text", () => {
  const { say, call } = branch();
  say(`${WAIVER} <b>@all</b>`);
  const out = scratch();
  const files = ["md", "html", "xml", "svg"].flatMap((kind) => ["--out", join(out, `report.${kind}`)]);
  const { stdout } = call("check", results({ ...USUAL, parse: 130 }), ...files);
  expect(stdout).toMatch(/^WARN {2}1 waived, 1 unchanged\nWaived by test in \w+, for "parse" up to 35%: checks/);
  for (const file of readdirSync(out)) {
    const text = readFileSync(join(out, file), "utf8");
    expect(text).toContain("by test in");
    expect(text).not.toMatch(/<b>@all|<failure|Fail:/);
  }
});

test("a branch cannot turn trailers back on", () => {
  const { say, check, config } = branch({ config: "fail: 15%\ntrailers: false\n" });
  config("fail: 15%\n");
  say(WAIVER);
  const { status, stderr } = check({ ...USUAL, parse: 130 });
  expect([status, stderr]).toEqual([1, expect.stringContaining("trailers: false")]);
});

test("a ceiling is not waived, and the comment's rule lifts it", async () => {
  const { say, judge, config } = branch({ config: "rules: [{ ceiling: 110 ms }]\n" });
  say(WAIVER);
  const red = await judge({ ...USUAL, parse: 130 });
  expect(red.exitCode).toBe(1);
  config(blockOf(markdownReport({ ...red, pull: {} }), "rules:"));
  expect((await judge({ ...USUAL, parse: 130 })).exitCode).toBe(0);
});

test("after the merge main is not red, its history shows the step as meant, and later branches get nothing", async () => {
  const { dir, say, check, commit, record, call, judge, options } = branch({ runs: 12, config: "" });
  say(WAIVER);
  say("Pacegate-Waive: render up to 10%: a little");
  git(dir, "checkout", "-q", "main");
  git(dir, "merge", "-q", "--no-ff", "-m", "Merge", "topic");
  expect(check({ ...USUAL, parse: 130 })).toMatchObject({ status: 0, json: { outcome: "warn" } });

  git(dir, "checkout", "-q", "-b", "next");
  commit();
  const early = await judge({ ...USUAL, parse: 130 });
  expect([early.exitCode, early.comparison.rows[0].verdict, early.comparison.rows[0].waived]).toEqual([
    0,
    "suspect",
    undefined,
  ]);
  expect(early.next).toMatchObject([{ measure: "base" }]);
  expect(check({ ...USUAL, parse: 170 }).status).toBe(1);
  const baseResults = [results(USUAL)];
  expect(
    (await (await openProject(options)).check([results({ ...USUAL, parse: 130 })], { baseResults })).exitCode,
  ).toBe(1);

  git(dir, "checkout", "-q", "main");
  record({ parse: 130, render: 150 });
  git(dir, "checkout", "-q", "next");
  expect(check({ parse: 165, render: 150 }).status).toBe(1);
  git(dir, "checkout", "-q", "main");
  for (let at = 0; at < 4; at++) commit({ parse: 130 + at / 10, render: 150 });
  const { changes } = call("history", "--json").json;
  expect(changes).toMatchObject([{ benchmark: "parse", waived: { size: 0.35 } }, { benchmark: "render" }]);
  expect(changes[1].waived).toBeUndefined();
});

test("waived rows explain a slow suite, and a few of them do not", async () => {
  const all = (ms: number) => Object.fromEntries(Array.from({ length: 14 }, (_, at) => [`gemm/${at}`, ms]));
  const { say, judge } = branch({ runs: 12, config: "", usual: all(100) });
  say("Pacegate-Waive: gemm/1 up to 35%: one");
  const red = await judge(all(130));
  expect([red.exitCode, red.comparison.overall.verdict, red.comparison.overall.waived]).toEqual([
    1,
    "regressed",
    undefined,
  ]);
  const [, trailer] = /'(Pacegate-Waive: gemm\/\* \(time\) up to .*)'/.exec(markdownReport({ ...red, pull: {} })) ?? [];
  say(trailer.replace("<reason>", "all"));
  expect(await judge(all(130))).toMatchObject({
    exitCode: 0,
    next: [],
    comparison: { overall: { waived: { reason: "all" } } },
  });
  expect((await judge(all(1000))).exitCode).toBe(1);
});

test("a host's messages replace git's log, and are kept past a squash merge", async () => {
  const { dir, say, options, check, commit } = branch();
  const messages = [{ commit: say("Nothing"), by: "ada", message: WAIVER }];
  const results = { shards: [timings({ parse: 0.13, render: 0.1 })], names: [], label: "" };
  const judged = await Project.use(options, (gate) => checkSuite(gate, gate.suite("default"), results, { messages }));
  expect(judged.comparison.rows[0].waived?.by).toBe("ada");
  git(dir, "checkout", "-q", "main");
  const squashed = commit();
  expect(check({ ...USUAL, parse: 130 }).status).toBe(1);
  await Project.use(options, (gate) => keepWaivers(gate, squashed, messages));
  expect([130, 1000].map((parse) => check({ ...USUAL, parse }).status)).toEqual([0, 1]);
});

test("a shallow checkout of a host's test merge is deepened to find the trailer", () => {
  const { dir, say, store } = branch();
  say(WAIVER);
  const [head, base] = [say("More"), git(dir, "rev-parse", "main")];
  git(dir, "checkout", "-q", "-b", "merge", "main");
  git(dir, "merge", "-q", "--no-ff", "-m", `Merge ${head} into ${base}`, "topic");
  const clone = scratch();
  git(clone, "clone", "-q", "--depth=1", "-b", "merge", `file://${dir}`, ".");
  expect(pacegate(["check", results({ ...USUAL, parse: 130 }), "--store", store], clone).status).toBe(0);
});

test("the comment's command can be pasted whatever the names, and names no flag of pacegate", async () => {
  const name = 'it\'s "$(touch x)" ``` *\n##[error]';
  const { dir, judge, options } = branch();
  git(dir, "checkout", "-q", "main");
  git(dir, "commit", "-q", "--allow-empty", "-m", "Add one");
  await (await openProject(options)).record([timings({ [name]: 0.1, render: 0.1 })]);
  git(dir, "checkout", "-q", "-b", "odd");
  const red = await judge({ [name]: 130, draw: 100 });
  const pull = { reproduce: "make bench" };
  const comment = markdownReport({ ...red, pull });
  for (const text of [comment, await terminalReport({ ...red, pull })])
    expect(text).not.toMatch(/ --(?!allow-empty)[a-z]|merge it/);
  expect(comment).toContain("```sh\nmake bench\n```");
  expect(blockOf(comment, "rules:")).toContain('benchmark: "render"');
  const command = blockOf(comment, "git commit").replace("<reason>", "meant");
  execFileSync("sh", ["-c", command.replace("git", "git -c user.name=a -c user.email=a@example.test")], {
    cwd: dir,
    env: ENV,
  });
  expect((await judge({ [name]: 130, draw: 100 })).exitCode).toBe(0);

  expect(titleOf(red.comparison, { waivedBy: "ada" })).toContain("Waived");
  expect(markdownReport({ ...red, pull: { waivedBy: "ada" } })).not.toMatch(/Fail|Pacegate-Waive/);
  expect(markdownReport(await judge({ [name]: 103, render: 100 }))).toContain("<summary>The largest changes (1)");
});

test("a race takes trailers and its own suite's rules, and a failed build is one log", () => {
  const suites = {
    a: { setup: "sh build.sh", command: "cat ms.csv", results: "stdout", matrix: { n: [1, 2, 3] } },
    b: { command: "cat ms.csv", results: "stdout" },
  };
  const { dir, store, say, config } = branch({ runs: 0 });
  const commit = (ms: number, message: string, build = "") => {
    writeFileSync(join(dir, "ms.csv"), `name,ms\nparse,${ms}\n`);
    writeFileSync(join(dir, "build.sh"), build);
    git(dir, "add", "-A");
    return say(message);
  };
  config(
    JSON.stringify({
      suites,
      rules: [
        { suite: "a", fail: "2x" },
        { suite: "a", benchmark: "gone", fail: "2x" },
      ],
    }),
  );
  git(dir, "branch", "-f", "main", commit(100, "Start"));
  const env = { XDG_CACHE_HOME: scratch() };
  const run = (...args: string[]) => pacegate(["run", ...args, "--store", store, "--budget", "1m"], dir, { env });
  commit(130, "Slower");
  expect(run("a", "--against", "main")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("matches nothing"),
  });
  expect(run("b", "--against", "main")).toMatchObject({
    status: 1,
    stderr: expect.not.stringContaining("matches nothing"),
  });
  say(WAIVER.replace(" up", " in b up"));
  expect([run("b", "--against", "main").status, run("b", "--check").status]).toEqual([0, 0]);

  commit(130, "Break", "printf '\\033[31ma.c:1: error: no ```\\033[0m\\n'; seq 12; exit 2");
  const [markdown, terminal] = [["--markdown"], []].map((flags) => run("a", "--check", ...flags).stdout);
  for (const text of [markdown, terminal])
    expect([text.match(/a\.c:1: error/g)?.length, text.includes("\\n")]).toEqual([1, false]);
  expect(markdown).toContain("````text\n");
});
