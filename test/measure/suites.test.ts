import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { invocationOf } from "../../src/measure/template.js";
import { CLI, ENV, pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project } from "../support/project.js";
import { times } from "../support/random.js";
import { figures } from "../support/results.js";
import { scratch } from "../support/scratch.js";

function suites(declared: object, files = {}) {
  const cwd = scratch({ "pacegate.yml": stringify({ suites: declared }), ...files });
  const text = (file: string) => readFileSync(join(cwd, file), "utf8");
  return { cwd, text, run: (...args: string[]) => pacegate(["run", ...args], cwd) };
}
const prints = (ms: string, name = "op") => `printf 'name,ms\\n${name},%s\\n' ${ms}`;
const isAlive = (pid: string) =>
  existsSync(`/proc/${pid.trim()}`) && !/\) Z/.test(readFileSync(`/proc/${pid.trim()}/stat`, "utf8"));

describe("cases", () => {
  test("a matrix gives every combination, and its parameters join the names", () => {
    const { run } = suites({ gemm: { command: prints("{m}{n}"), matrix: { m: [1, 2], n: [0, 5] } } });
    expect(figures(run("--json").json)).toEqual({
      "op m=1 n=0: time": 0.01,
      "op m=1 n=5: time": 0.015,
      "op m=2 n=0: time": 0.02,
      "op m=2 n=5: time": 0.025,
    });
  });

  test("a tree of cases with golden files takes a few lines", () => {
    const log = (ms: number) =>
      times(
        10,
        (at) => ` iteration ${at + 1}/ 10 | elapsed time per iteration (ms): ${ms} | global batch size: 8 |\n`,
      ).join("");
    const gold = JSON.stringify({
      "elapsed time per iteration (ms):": {
        values: times(10, () => 100),
        threshold: { type: "upper_bound", tolerance: 0.1 },
      },
    });
    const files = {
      "t/a/conf/tp2.yaml": log(101),
      "t/a/gold/tp2.json": gold,
      "t/b/conf/tp4.yaml": log(150),
      "t/b/gold/tp4.json": gold,
    };
    const { run } = suites(
      {
        train: {
          matrix: "t/{task}/conf/{case}.yaml",
          cwd: "t/{task}",
          command: "cat conf/{case}.yaml",
          golden: "gold/{case}.json",
        },
      },
      files,
    );
    const { status, json } = run("--check", "--json");
    expect(status).toBe(1);
    expect(json.rows.filter((row) => row.method === "golden" && row.verdict !== "ungated")).toMatchObject([
      { benchmark: "train case=tp2 task=a", verdict: "unchanged" },
      { benchmark: "train case=tp4 task=b", verdict: "regressed" },
    ]);
  });

  test("are selected by name, tag and shard, and listed without running", () => {
    const { run, cwd } = suites({
      a: { command: "touch ran", tags: ["gpu"], matrix: { n: [1, 2, 3] } },
      b: { command: "touch ran" },
    });
    const names = (...args: string[]) => run("--list", "--json", ...args).json.cases.map(({ name }) => name);
    expect([names("b"), names("--tag", "gpu", "--case", "n=2"), names("--shard", "2/2")]).toEqual([
      ["b"],
      ["a n=2"],
      ["a n=2", "b"],
    ]);
    expect(run("--tag", "gpus").stderr).toContain('Did you mean "gpu"?');
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test("are all validated before any starts", () => {
    const { run, cwd } = suites({
      a: { command: "touch ran" },
      b: { command: "echo {modle}", matrix: { model: ["x"] } },
      c: { command: "true", golden: "no.json" },
    });
    expect(run()).toMatchObject({ status: 2, stderr: expect.stringMatching(/Did you mean \{model\}.*\n.*no\.json/) });
    expect(existsSync(join(cwd, "ran"))).toBe(false);
    expect(suites({ store: { command: "true", repeat: 0 } }).run().stderr).toMatch(
      /pacegate.yml:\d+: this is not a positive count/,
    );
  });

  test("a parameter is text in any quotes", () => {
    const text = `a  b"; touch hacked; '$(touch hacked)\`touch hacked\` * \\`;
    const {
      run,
      cwd,
      text: read,
    } = suites({
      s: {
        command: `# it's\nprintf '%s\\n' {p} "<{p}>" '<{p}>' "$(printf %s {p})" > seen\ncat >> seen <<END\n{p}\nEND`,
        matrix: { p: [text] },
      },
    });
    run();
    expect(read("seen")).toBe(`${text}\n<${text}>\n<${text}>\n${text}\n${text}\n`);
    expect(existsSync(join(cwd, "hacked"))).toBe(false);
    expect(invocationOf("bench {p}", { p: text }, "win32").args.at(-1)).toBe('"bench "!PACEGATE_P!""');
  });

  test("set-up runs once, warm-up runs are thrown away, and tear-down runs last", () => {
    const command = `echo run >> steps; ${prints("$(grep -c run steps)")}`;
    const { run, text } = suites({
      s: {
        setup: "echo up >> steps",
        command,
        teardown: "echo down >> steps",
        warmup: 1,
        repeat: 3,
        matrix: { n: [1, 2] },
      },
    });
    expect(run("--json").json.measurements.map(({ samples }) => samples)).toEqual([
      [0.002, 0.003, 0.004],
      [0.006, 0.007, 0.008],
    ]);
    expect(text("steps")).toBe(`up\n${"run\n".repeat(8)}down\n`);
  });

  test("a command with no results is timed, with no config", () => {
    const { json } = pacegate(["run", "--json", "--", "sleep", "0.05"], scratch());
    expect(json.measurements).toMatchObject([{ benchmark: "sleep 0.05", metric: "time", unit: "s" }]);
    expect(json.measurements[0].value).toBeGreaterThanOrEqual(0.05);
  });

  test.each([
    ["nvidia-smi", "H100, 550.1, GPU-a\nH100, 550.1, GPU-b", "H100"],
    [
      "amd-smi",
      JSON.stringify({ gpu_data: times(2, () => ({ asic: { market_name: "MI300X" }, driver: { version: "550.1" } })) }),
      "MI300X",
    ],
  ])("the machine is noted from %s, with the switches", (program, says, gpu) => {
    const { cwd } = suites(
      { s: { command: "true", env: { TRTLLM_ENABLE_DUMMY_ALLREDUCE: 1 } } },
      { [program]: `#!/bin/sh\necho '${says}'\n` },
    );
    chmodSync(join(cwd, program), 0o755);
    const { environment } = pacegate(["run", "--json"], cwd, {
      env: { PATH: cwd + delimiter + process.env.PATH, CUDA_VISIBLE_DEVICES: "0,1" },
    }).json;
    expect(environment).toMatchObject({
      gpu,
      gpu_count: "2",
      driver: "550.1",
      TRTLLM_ENABLE_DUMMY_ALLREDUCE: "1",
      cpu: expect.any(String),
    });
  });
});

describe("a case that goes wrong", () => {
  test("is failed with the end of its log, and the others go on unless --fail-fast", () => {
    const { run, text } = suites({
      a: { command: "(echo out of memory >&2; exit 3) | tee log" },
      b: { command: "true", results: "stdout" },
      c: { command: prints("1") },
    });
    const { status, json } = run("--json");
    expect([status, json.measurements.map(({ failure }) => failure)]).toEqual([
      1,
      ["exited with 3: out of memory", "wrote no results", undefined],
    ]);
    expect(text(".pacegate/logs/a/a/log.txt")).toContain("out of memory");
    expect(run("--json", "--fail-fast").json.measurements).toHaveLength(1);
  });

  test("is not timed in silence where its siblings print results", () => {
    const { run } = suites({ s: { command: `if [ {n} = 1 ]; then ${prints("1")}; fi`, matrix: { n: [1, 2] } } });
    expect(run("--json").json.measurements[1].failure).toContain("wrote no results");
  });

  test("never takes an earlier run's file, or its rows, for new", () => {
    const files = { "out.csv": "name,ms\nold,1\n" };
    const idle = suites({ s: { command: "true", results: "*.csv" } }, files);
    expect(idle.run("--json").json.measurements[0].failure).toBe("wrote nothing to *.csv (1 file there from before)");
    expect(idle.text("out.csv")).toBe(files["out.csv"]);
    expect(
      figures(suites({ s: { command: "echo new,2 >> out.csv", results: "out.csv" } }, files).run("--json").json),
    ).toEqual({ "new: time": 0.002 });
    expect(suites({ s: { command: `${prints("1")} > out.csv`, results: "out.csv", repeat: 5 } }).run().status).toBe(0);
  });

  test("a time-out ends the whole tree", () => {
    const { run, text } = suites({ s: { command: "(setsid sleep 60 & echo $! > pid); sleep 60", timeout: "0.5s" } });
    expect(run("--json").json.measurements[0].failure).toBe("timed out after 0.5 s");
    expect(isAlive(text("pid"))).toBe(false);
  });

  test("Ctrl-C ends it too, tears down, and keeps what had finished", async () => {
    const { cwd, text } = suites({
      a: { command: prints("1") },
      b: { command: "sleep 60 & echo $! > pid; wait", teardown: "touch down" },
    });
    const child = spawn(process.execPath, [CLI, "run", "--out", "kept.json"], { cwd, env: ENV, stdio: "ignore" });
    await vi.waitFor(() => expect(text("pid")).toMatch(/\d\n/), 20_000);
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(130);
    expect([isAlive(text("pid")), text("down"), figures(JSON.parse(text("kept.json")))]).toEqual([
      false,
      "",
      { "op: time": 0.001 },
    ]);
  });
});

describe("a server", () => {
  test.each(["address", "text"])("is awaited by its %s, and stopped", async (kind) => {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address() as { port: number };
    probe.close();
    const files = {
      "server.cjs": `fs = require("fs"); fs.writeFileSync("pid", "" + process.pid);
        setTimeout(() => require("http").createServer((_, reply) => reply.end("name,ms\\nttft,7\\n")).listen(${port}, "127.0.0.1", () => console.log("serving")), 300);`,
      "client.mjs": `console.log(await (await fetch("http://127.0.0.1:${port}")).text());`,
    };
    const server = {
      command: [process.execPath, "server.cjs"],
      ready: kind === "text" ? "serving" : `http://127.0.0.1:${port}`,
    };
    const { run, text } = suites({ s: { server, command: [process.execPath, "client.mjs"] } }, files);
    expect(figures(run("--json").json)).toEqual({ "ttft: time": 0.007 });
    expect(isAlive(text("pid"))).toBe(false);
  });

  test("that dies during its case fails it", () => {
    const server = { command: "echo serving; until [ -e go ]; do sleep 0.05; done; exit 9", ready: "serving" };
    const { run } = suites({ s: { server, command: "touch go; sleep 2" } });
    expect(run("--json").json.measurements[0].failure).toMatch(/^the server exited with 9 during the case/);
  });

  test("that dies fails its case", () => {
    const { run } = suites({ s: { server: { command: "echo no GPU; exit 1", ready: "serving" }, command: "true" } });
    expect(run("--json").json.measurements[0].failure).toBe("the server exited with 1 before it was ready: no GPU");
  });
});

describe("with a history", () => {
  function gated() {
    const made = project();
    made.config(
      stringify({
        suites: {
          a: {
            command: `echo {n} >> ran; ${prints("$(head -1 ms{n}); sed -i 1d ms{n}")}`,
            matrix: { n: [1, 2] },
            paired: "never",
          },
          b: { command: prints("5"), paired: "never" },
        },
      }),
    );
    const run = (ms: number[][], ...flags: string[]) => {
      ms.forEach((values, at) => void writeFileSync(join(made.dir, `ms${at + 1}`), `${values.join("\n")}\n`));
      writeFileSync(join(made.dir, "ran"), "");
      return made.call("run", ...flags);
    };
    made.commit();
    return { ...made, run };
  }

  test("shards record each suite as its own line, and all must report", () => {
    const { run, commit, dir } = gated();
    run([[100], [100]], "--record", "--shard", "1/2");
    commit();
    expect(run([[100], [100]], "--check").stderr).toContain("shard 2/2");
    run([[100], [100]], "--record", "--shard", "2/2", "--commit", git(dir, "rev-parse", "HEAD^"));
    expect(run([[100], [300]], "--check", "--json").json.rows.map((row) => `${row.suite} ${row.verdict}`)).toEqual([
      "a unchanged",
      "a regressed",
      "b unchanged",
    ]);
  });

  test("--check runs only the suspect case again, and says what that is worth", () => {
    const { run, commit, dir } = gated();
    run([[100], [100]], "--record");
    commit();
    const { json, stderr } = run([[100], [112, 100]], "--check", "--json", "--method", "fixed");
    expect([json.outcome, readFileSync(join(dir, "ran"), "utf8")]).toEqual(["pass", "1\n2\n2\n"]);
    expect(stderr).toContain("weaker evidence");
  });
});
