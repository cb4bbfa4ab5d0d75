import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { times } from "../support/random.js";
import { scratch } from "../support/scratch.js";

// It prints the built costs of the benchmarks that its argument selects, and logs each call.
// Its noise of 1% depends only on how often it has run.
const BENCH = `echo "$(tail -1 built) $1" >> "$CALLS"
echo name,us
awk -F, -v only="$1" -v call="$(wc -l < "$CALLS")" \\
  '$1 ~ only { print $1 "," $2 * (995 + (call * 7 + NR * call * 3) % 11) }' built
`;
const NAMES = [...times(19, (at) => `op${at}`), "parse"];
const costs = (changed = {}) =>
  Object.entries({ ...Object.fromEntries(NAMES.map((name) => [name, 100])), ...changed })
    .flatMap(([name, cost]) => (cost === null ? [] : `${name},${cost}\n`))
    .join("");

/** A repository whose one commit on main has every cost at 100. A cost of "broken" does not build. */
function project(suite = {}, first = {}) {
  const setup = 'grep -q broken costs && exit 3; cmp -s costs built || { cp costs built; echo built >> "$BUILDS"; }';
  const config = { suites: { s: { setup, command: "sh bench.sh", results: "stdout", filter: "{pattern}", ...suite } } };
  const dir = repository({
    "bench.sh": BENCH,
    "pacegate.yml": stringify({ store: scratch(), ...config }),
    ".gitignore": "built\n.pacegate\n",
  });
  const logs = scratch({ calls: "", builds: "" });
  const env = { CALLS: join(logs, "calls"), BUILDS: join(logs, "builds") };
  const edit = (changed = {}) => writeFileSync(join(dir, "costs"), costs(changed));
  const commit = (changed = {}) => {
    edit(changed);
    git(dir, "add", ".");
    git(dir, "commit", "-q", "--allow-empty", "-m", "change");
    return git(dir, "rev-parse", "HEAD");
  };
  const call = (...args: string[]) => {
    for (const log of Object.values(env)) writeFileSync(log, "");
    return pacegate(args, dir, { env });
  };
  const lines = (log: string) => readFileSync(log, "utf8").split("\n").slice(0, -1);
  const branch = (changed = {}) => {
    git(dir, "checkout", "-qB", "topic", "main");
    return commit(changed);
  };
  const base = commit(first);
  return { dir, base, edit, commit, branch, call, calls: () => lines(env.CALLS), builds: () => lines(env.BUILDS) };
}

const moved = ({ rows }) =>
  rows.flatMap((row) => (row.verdict === "unchanged" ? [] : `${row.benchmark} ${row.verdict}`));

describe("run --against", () => {
  test("measures uncommitted work, runs only the suspect after the first pair, and leaves the files alone", () => {
    const { dir, edit, call, calls } = project();
    edit({ parse: 110 });
    const { status, json } = call("run", "--against", "main", "--json");
    expect([status, moved(json), json.rows.length]).toEqual([1, ["parse regressed"], 20]);
    expect(calls().slice(0, 2)).toEqual(["parse,100 ", "parse,110 "]);
    expect(
      calls()
        .slice(2, 10)
        .every((line) => line.endsWith(" ^(parse)$")),
    ).toBe(true);
    expect(json.race.cost).toBeLessThan(4);
    expect([git(dir, "status", "--porcelain"), readFileSync(join(dir, "costs"), "utf8")]).toEqual([
      "M costs",
      costs({ parse: 110 }),
    ]);
  });

  test("takes the pairs in both orders", () => {
    const { edit, call, calls } = project();
    edit({ parse: 110 });
    call("run", "--against", "main");
    const firsts = calls().filter((_, at) => at % 2 === 0);
    expect(new Set(firsts.map((line) => line.split(" ")[0]))).toEqual(new Set(["parse,100", "parse,110"]));
  });

  test("a clean run is a plain pass that says what it could have seen, and at what cost", () => {
    const { status, stdout } = project().call("run", "--against", "main");
    expect(status).toBe(0);
    expect(stdout).toMatch(/^PASS {2}20 unchanged/);
    expect(stdout).toMatch(/5%.*plain run/);
  });

  test("a clear gain is confirmed", () => {
    const { edit, call } = project();
    edit({ parse: 70 });
    expect(moved(call("run", "--against", "main", "--json").json)).toEqual(["parse improved"]);
  });

  test.each(["1ms", "1x"])("ten times slower is red with a budget of %s", (budget) => {
    const { edit, call } = project({ filter: undefined });
    edit({ parse: 1000 });
    const { status, json } = call("run", "--against", "main", "--budget", budget, "--json");
    expect([status, moved(json)]).toEqual([1, ["parse regressed"]]);
  });

  test.each([
    ["selects nothing", "nothing{pattern}"],
    ["has no placeholder", "{nams}"],
    ["selects everything", ".|{pattern}"],
    ["selects the wrong benchmarks", "op1|x{pattern}"],
  ])("whole runs take over from a filter that %s", (_, filter) => {
    const { edit, call } = project({ filter: [filter] });
    edit({ parse: 130 });
    const { json } = call("run", "--against", "main", "--json");
    expect([moved(json), json.warnings]).toEqual([
      ["parse regressed"],
      [expect.stringContaining("the whole suite was run instead")],
    ]);
  });

  test("a small slowdown in an unaligned build mentions code layout", () => {
    const reasonOf = (flags: string, parse: number) => {
      const { edit, call } = project({ command: `: go test ${flags}; sh bench.sh` });
      edit({ parse });
      return call("run", "--against", "main", "--json").json.rows.find((row) => row.verdict === "regressed").reason;
    };
    expect(reasonOf("", 108)).toContain("-funcalign=64");
    expect(reasonOf("", 200) + reasonOf("-ldflags=-funcalign=64", 108)).not.toContain("layout");
  });

  /** Runs `first` before the harness. It can read the number of earlier calls as $n. */
  const harness = (first: string) => ({
    command: ["sh", "-c", `n=$(wc -l < "$CALLS"); ${first}; sh bench.sh "$1"`, "-"],
  });

  test("a slowdown that shows only in whole runs is not cleared by filtered ones", () => {
    const { edit, call } = project(harness('cp costs built; test -z "$1" || sed -i s/parse,1000/parse,100/ built'));
    edit({ parse: 1000 });
    const { json } = call("run", "--against", "main", "--json");
    expect([moved(json), json.warnings]).toEqual([
      ["parse regressed"],
      [expect.stringContaining("only in whole runs")],
    ]);
  });

  test("three whole pairs that are slow by chance do not make whole runs take over", () => {
    const spike = 'cp costs built; test -n "$1" -o $n -gt 7 || sed -i s/op7,101/op7,300/ built';
    const { edit, call } = project(harness(spike));
    edit({ op7: 101 });
    const { status, json } = call("run", "--against", "main", "--json");
    expect([status, json.warnings]).toEqual([0, []]);
  });

  test("a tenfold slowdown in whole runs is not cleared by a filtered pair that is slow by chance", () => {
    const filtered = "sed -i s/parse,1000/parse,$((n < 4 ? 200 : 100))/ built";
    const { edit, call } = project(harness(`cp costs built; test -z "$1" || ${filtered}`));
    edit({ parse: 1000 });
    expect(moved(call("run", "--against", "main", "--json").json)).toEqual(["parse regressed"]);
  });

  test("a crash of the base in a later pair does not end the race", () => {
    const crash = 'if [ $n -gt 3 ] && grep -q parse,100 built && mkdir "$CALLS.once"; then exit 1; fi';
    const { edit, call } = project({ ...harness(crash), filter: undefined });
    edit({ parse: 130 });
    expect(moved(call("run", "--against", "main", "--json").json)).toEqual(["parse regressed"]);
  });

  test("a suspect that the head stops printing has failed", () => {
    const { edit, call } = project(harness("test $n -lt 2 || sed -i /parse,130/d built"));
    edit({ parse: 130 });
    expect(moved(call("run", "--against", "main", "--json").json)).toEqual(["parse failed"]);
  });

  test("a case that the base lacks is added, and the others are judged", () => {
    const { dir, commit, edit, call } = project({
      command: "cat {c}.case; sh bench.sh parse",
      filter: undefined,
      matrix: "{c}.case",
    });
    writeFileSync(join(dir, "old.case"), "");
    commit();
    writeFileSync(join(dir, "new.case"), "");
    edit({ parse: 130 });
    const { json } = call("run", "--against", "main", "--json");
    expect([json.rows.map((row) => row.verdict), json.warnings]).toEqual([
      ["added", "regressed"],
      [expect.stringMatching(/could not be raced on .*new/)],
    ]);
  });

  test("a name is data", () => {
    const name = "a[0] $(touch hacked) 'b";
    const { dir, edit, call, calls } = project({ command: "node bench.cjs" }, { [name]: 100 });
    const bench = `const fs = require("fs"), only = new RegExp(process.argv[2] ?? "");
      fs.appendFileSync(process.env.CALLS, process.argv.length + "\\n");
      console.log("name,us\\n" + fs.readFileSync("built", "utf8").split("\\n").filter((line) => only.test(line.split(",")[0])).join("\\n"));`;
    writeFileSync(join(dir, "bench.cjs"), bench);
    git(dir, "add", ".");
    git(dir, "commit", "-qm", "harness");
    edit({ [name]: 200 });
    const { json } = call("run", "--against", "main", "--json");
    expect([moved(json), json.warnings, calls()[2]]).toEqual([[`${name} regressed`], [], "3"]);
    expect(existsSync(join(dir, "hacked"))).toBe(false);
  });

  test("a matrix runs only the case in doubt again", () => {
    const { edit, call, calls } = project({
      command: "sh bench.sh ^{name}$",
      filter: undefined,
      matrix: { name: NAMES.slice(-9) },
    });
    edit({ parse: 130 });
    expect(call("run", "--against", "main").status).toBe(1);
    expect(calls().filter((line) => line.endsWith("^parse$")).length).toBeGreaterThan(12);
    expect(calls().filter((line) => line.endsWith("^op11$")).length).toBeLessThan(8);
  });

  test("a head that does not build fails, and a base that does not is no verdict", () => {
    const { edit, commit, call } = project();
    edit({ parse: "broken" });
    expect(call("run", "--against", "main", "--json").json).toMatchObject({ outcome: "fail" });
    commit({ parse: "broken" });
    edit();
    expect(call("run", "--against", "main")).toMatchObject({ status: 2, stderr: expect.stringContaining("set-up") });
  });

  test("refuses a path that would give both commits the user's own file", () => {
    const { dir, call } = project();
    const { status, stderr } = call("run", "--against", "main", "--", "sh", join(dir, "bench.sh"));
    expect([status, stderr]).toEqual([2, expect.stringContaining("relative path")]);
  });

  test("both sides keep their builds, until `clean` removes the base's", () => {
    const { dir, call, builds } = project();
    const race = () => [call("run", "--against", "main").status, builds().length];
    expect([race(), race()]).toEqual([
      [0, 2],
      [0, 0],
    ]);
    expect(call("clean").status).toBe(0);
    expect(git(dir, "worktree", "list").split("\n")).toHaveLength(1);
    expect(race()).toEqual([0, 1]);
  });
});

describe("run --check", () => {
  /** Ten recorded commits on main. */
  function recorded(suite = {}) {
    const made = project(suite);
    made.call("run", "--record");
    for (const _ of times(9, Number)) {
      made.commit();
      made.call("record", ".pacegate/logs/s/results.json");
    }
    return made;
  }

  test("races a branch that has no history, against its merge base", () => {
    const { dir, base, branch, commit, call } = project();
    branch({ parse: 130 });
    git(dir, "checkout", "-q", "main");
    commit({ op1: 50 });
    git(dir, "checkout", "-q", "topic");
    const { status, json } = call("run", "--check", "--json");
    expect([status, moved(json), json.race.commit]).toEqual([1, ["parse regressed"], base]);
  });

  test("needs no history that only GitHub's jobs can read", () => {
    const { edit, call } = project();
    expect(call("run", "--check", "--store", "artifacts:history").status).toBe(2);
    edit({ parse: 130 });
    expect(moved(call("run", "--check", "--json", "--store", "artifacts:history").json)).toEqual(["parse regressed"]);
  });

  test("sides that would share an install are not raced, which is an error under `paired: always`", () => {
    const { branch, call } = project({ setup: "cp costs built; test -f Makefile && make install || true" });
    branch({ parse: 130 });
    expect(call("run", "--check")).toMatchObject({ stdout: expect.stringContaining("could not be raced") });
    expect(call("run", "--check", "--paired", "always")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("make install"),
    });
  });

  test("main's own slowdown is not blamed on the branch", () => {
    const { commit, branch, call } = recorded();
    commit({ parse: 140 });
    branch({ parse: 140 });
    const { status, json } = call("run", "--check", "--json");
    expect([status, moved(json)]).toEqual([0, []]);
  });

  test("a slowdown that the config causes, and both sides have, keeps the history's verdict", () => {
    const { dir, branch, call } = recorded();
    const config = join(dir, "pacegate.yml");
    writeFileSync(
      config,
      readFileSync(config, "utf8").replace("sh bench.sh", "sed -i s/parse,100/parse,200/ built; $&"),
    );
    branch();
    const { json } = call("run", "--check", "--json");
    expect(moved(json)).toEqual(["parse regressed"]);
    expect(json.warnings).toContainEqual(expect.stringContaining("the config has changed"));
  });

  test("a slowdown that a noisy history cannot show is raced", () => {
    const { commit, branch, call } = project();
    for (const parse of [100, 140, 75, 130, 80, 100, 135, 70, 110, 90, 100]) {
      commit({ parse });
      call("run", "--record");
    }
    branch({ parse: 125 });
    expect(moved(call("run", "--check", "--json").json)).toEqual(["parse regressed"]);
  });

  test("by default it races only in doubt, and `paired` changes that", () => {
    const { branch, call, calls } = recorded();
    branch();
    expect([call("run", "--check", "--json").json.race, calls().length]).toEqual([undefined, 1]);
    expect(call("run", "--check", "--json", "--paired", "always").json.race).toBeDefined();
    expect(call("run", "--check", "--json", "--env", "cpu=another").json.race).toBeDefined();
    branch({ parse: 130 });
    const methodOf = (...flags: string[]) =>
      call("run", "--check", "--json", ...flags).json.rows.find((row) => row.benchmark === "parse").method;
    expect([methodOf(), methodOf("--paired", "never")]).toEqual(["paired", "learned"]);
  });

  test("on the default branch, a suspected step is raced against the last recorded commit", () => {
    const { dir, commit, call } = recorded();
    const last = git(dir, "rev-parse", "HEAD");
    commit();
    expect(call("run", "--check", "--json").json.race).toBeUndefined();
    commit({ parse: 130 });
    const { json } = call("run", "--check", "--json");
    expect([moved(json), json.race.commit]).toEqual([["parse regressed"], last]);
  });

  test("the history decides, and says so, where the base does not build or lacks the benchmark", () => {
    const { dir, commit, branch, call } = recorded();
    for (const [parse, said] of [
      ["broken", "could not be raced"],
      [null, 'lacks "parse"'],
    ]) {
      git(dir, "checkout", "-q", "main");
      commit({ parse });
      branch({ parse: 1000 });
      const { status, json } = call("run", "--check", "--json");
      expect([status, moved(json)]).toEqual([1, ["parse regressed"]]);
      expect(json.warnings).toContainEqual(expect.stringContaining(said));
    }
  });
});
