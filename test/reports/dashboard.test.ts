import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bandOf, type Dashboard, packed, unpacked } from "../../src/reports/dashboard/data.js";
import { pacegate } from "../support/cli.js";
import { figuresOf, hashOf, historyFile, imported, RUNS, STEP } from "../support/dashboard.js";
import { git, repository } from "../support/git.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";

function dataIn(file: string): Dashboard {
  return JSON.parse(/id="data">(.*?)<\/script>/.exec(readFileSync(file, "utf8"))?.[1] ?? "");
}

test("machines share an axis of commits, with gaps where one did not run", () => {
  const { call, report } = imported(historyFile(figuresOf, [0, 2, 3]));
  call("import", historyFile(figuresOf, [1, 2]), "--machine", "arm");
  const [suite] = dataIn(report()).suites;
  expect(suite?.commits.map(({ commit }) => commit)).toEqual([0, 1, 2, 3].map(hashOf));
  const held = suite?.series[0]?.traces.map((trace) => [trace.machine, [...unpacked(trace, 4)].map(Number.isFinite)]);
  expect(Object.fromEntries(held ?? [])).toEqual({
    default: [true, false, true, true],
    arm: [false, true, true, false],
  });
});

test("figures keep five digits whatever their range, and counts stay whole", () => {
  const through = (values: (number | null)[]) => [...unpacked(packed(values), values.length)];
  expect(through([null, 1_234_567, null, 0, -3])).toEqual([Number.NaN, 1_234_567, Number.NaN, 0, -3]);
  expect(through([1.234567e-9, 987.654321]).map((value) => value.toPrecision(5))).toEqual(["1.2346e-9", "987.65"]);
  expect(through([null, null])).toEqual([Number.NaN, Number.NaN]);
});

test.each([9, 10, STEP + 8])("after %i runs, the band is the level and the noise that check judges by", (runs) => {
  const past = [...Array(runs).keys()];
  const { render = 0 } = figuresOf(runs);
  const dir = repository();
  const commits = past.map(() => {
    git(dir, "commit", "-q", "--allow-empty", "-m", "change");
    return git(dir, "rev-parse", "HEAD");
  });
  const named = (text: string, commit: string, run: number) => text.replaceAll(hashOf(run), commit);
  const history = commits.reduce(named, readFileSync(historyFile(figuresOf, past), "utf8"));
  const { call } = imported(join(scratch({ "data.js": history }), "data.js"), dir);
  git(dir, "commit", "-q", "--allow-empty", "-m", "next");
  const current = scratch({ "new.json": JSON.stringify([{ name: "render", unit: "ms", value: render }]) });
  const [row] = call("check", join(current, "new.json"), "--json", "--partial", "--window", "30").json.rows.filter(
    ({ benchmark }: { benchmark: string }) => benchmark === "render",
  );
  const values = Float64Array.from([...past, runs], (run) => (figuresOf(run).render ?? 0) / 1000);
  const band = bandOf(values, 30)[runs];
  expect(row.method === "learned").toBe(runs >= 10);
  expect(band && [band.level, band.noise]).toEqual(
    runs < 10 ? undefined : [expect.closeTo(row.baseline, 1.8), expect.closeTo(row.noise, 9)],
  );
});

describe("links to commits", () => {
  function rangeLink(remote: string, env = {}, ...flags: string[]) {
    const { dir } = imported(historyFile(figuresOf, [0]), repository());
    git(dir, "commit", "-q", "--allow-empty", "-m", "first");
    git(dir, "remote", "add", "origin", remote);
    git(dir, "update-ref", "refs/remotes/origin/main", "HEAD");
    git(dir, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
    // The remote is only read as text.
    const offline = { GIT_ALLOW_PROTOCOL: "file", ...env };
    const { status, stderr } = pacegate(["report", "--out", "a.html", ...flags], dir, { env: offline });
    expect(status, stderr).toBe(0);
    expect(readFileSync(join(dir, "a.html"), "utf8")).not.toContain("hunter2");
    return dataIn(join(dir, "a.html")).links?.range;
  }

  test.each([
    ["https://bot:hunter2@github.example.test/o/r.git?key=hunter2", "https://github.example.test/o/r/compare/"],
    ["git@gitlab.example.test:group/sub/r.git", "https://gitlab.example.test/group/sub/r/-/compare/"],
    ["ssh://git@gitea.example.test:2222/o/r.git", "https://gitea.example.test/o/r/compare/"],
    ["../mirror.git", undefined],
  ])("from the remote %s", (remote, link) => expect(rangeLink(remote)).toBe(link));

  test("CI goes before the remote, and the flag before both", () => {
    const gitlab = { CI_PROJECT_URL: "https://code.example.test/o/r", CI_SERVER_HOST: "code.example.test" };
    const github = { GITHUB_SERVER_URL: "https://example.test", GITHUB_REPOSITORY: "o/r" };
    expect(rangeLink("../mirror.git", gitlab)).toBe("https://code.example.test/o/r/-/compare/");
    expect(rangeLink("../mirror.git", github)).toBe("https://example.test/o/r/compare/");
    expect(rangeLink("../mirror.git", github, "--repo-url", "http://example.test/x/")).toBe(
      "http://example.test/x/compare/",
    );
  });
});

test("--publish writes beside the runs, leaves a site's index alone, and makes no commit for the same page", () => {
  const dir = repository({ "index.html": "the site" });
  git(dir, "add", ".");
  git(dir, "commit", "-q", "-m", "first");
  git(dir, "branch", "pages");
  const call = (...args: string[]) => expect(pacegate([...args, "--store", "git:pages"], dir).status).toBe(0);
  call("record", results(10));
  call("report", "--publish");
  expect(git(dir, "show", "pages:pacegate/index.html")).toContain("<title>Benchmark history</title>");
  expect(git(dir, "show", "pages:index.html")).toBe("the site");
  const tip = git(dir, "rev-parse", "pages");
  call("report", "--publish");
  expect(git(dir, "rev-parse", "pages")).toBe(tip);
  call("report", "--publish", "bench/index.html");
  expect(git(dir, "show", "pages:bench/index.html")).toBe(git(dir, "show", "pages:pacegate/index.html"));
});

test.each([
  [["--out", "a.html", "--store", "empty"], /has no runs to draw/],
  [["--out", "a.html", "--publish"], /only git:BRANCH can/],
  [["--out", "a.html", "--out", "a.pdf"], /ends in \.html/],
  [["--out", "a.html", "--repo-url", "javascript:alert(1)"], /not an http or https address/],
  [[], /--out/],
])("report %j is refused, and writes nothing", (flags, message) => {
  const { dir } = imported(historyFile(figuresOf, [RUNS]), scratch({ "empty/.keep": "" }));
  const { status, stderr } = pacegate(["report", ...flags], dir);
  expect([status, existsSync(join(dir, "a.html"))]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});

test("a benchmark that fails in the newest run is named above the charts", () => {
  const { dir, commit, call } = project();
  commit({ steady: 1, broken: 2 });
  commit();
  writeFileSync(join(dir, "now.csv"), "name,ms,status\nsteady,1,ok\nbroken,,failed\n");
  call("record", "now.csv");
  call("report", "--out", "index.html");
  expect(readFileSync(join(dir, "index.html"), "utf8")).toContain("Failed in the newest run:</strong> broken");
});
