// The manual's pages, and a project that holds what their examples name.

import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { bench, dataJs, storedRun } from "./action-history.js";
import { CLI, ENV, pacegate, ROOT } from "./cli.js";
import { statistics } from "./experts.js";
import { git, repository } from "./git.js";
import { lines } from "./results.js";
import { scratch } from "./scratch.js";
import { fixtureWith } from "./serving.js";
import { job, lockstep } from "./traces.js";
import { megatronLog } from "./training.js";

const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).sort();
export const PAGES = ["README.md", ...DOCS.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)];

export const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");

export function blocksOf(page: string, language: string): string[] {
  const blocks = [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```/gms)];
  return blocks.filter(([, kind]) => kind === language).map(([, , block = ""]) => block);
}

export const proseOf = (page: string) => textOf(page).replace(/^```.*?^```/gms, "");

const table = (ms: number) => lines("name,ms", `parse/json,${ms}`, `render,${ms * 2}`);
const perfCase = (ms: number, rest: string) =>
  `H100/test_perf_metric_seq_latency[llama],llama,SEQ_LATENCY,${ms},${rest}`;

/** What `vllm bench serve --save-result` writes at two loads, whose slowest first tokens take `ms` for each user. */
function sweep(folder: string, ms: number): Record<string, string> {
  const result = (users: number) =>
    fixtureWith("vllm-serve/serve.json", {
      max_concurrency: users,
      output_throughput: 60 * users,
      p99_ttft_ms: ms * users,
    });
  return Object.fromEntries([8, 32].map((users) => [`${folder}/${users}.json`, result(users)]));
}

function resultFiles(): Record<string, string | Uint8Array> {
  const tables = ["results", "main", "branch", "a", "b", "c"].map((name) => [`${name}.csv`, table(10.5)]);
  const pairs = [1, 2, 3, 4, 5, 6, 7, 8].flatMap((at) => [
    [`old/${at}.csv`, table(10 + at / 100)],
    [`new/${at}.csv`, table(10.1 - at / 100)],
  ]);
  const columns = "perf_case_name,test_name,metric_type,perf_metric";
  return {
    ...Object.fromEntries([...tables, ...pairs]),
    ...statistics("expert_statistic", { "100_0": [9, 1, 1, 1] }),
    ...statistics("main/expert_statistic", { "100_0": [3, 3, 3, 3] }),
    ...job(lockstep([100, 900]), { folder: "traces" }),
    ...job(lockstep([100, 100]), { folder: "main-traces" }),
    ...sweep("main-sweep", 14),
    ...sweep("branch-sweep", 18),
    "main.log": megatronLog(Array(20).fill(100)),
    "branch.log": megatronLog(Array(20).fill(120)),
    "shards/1.csv": lines("name,ms", "parse/json,10.5"),
    "shards/2.csv": lines("name,ms", "render,21"),
    "base_perf.csv": lines(`${columns},threshold,absolute_threshold`, perfCase(100, "0.1,5")),
    "perf_script_test_results.csv": lines(`${columns},state`, perfCase(101, "valid")),
  };
}

function writeProgram(path: string, script: string): void {
  writeFileSync(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
}

/** Twelve commits on main, of which the last doubles the time of ./bench, and an old history on gh-pages. */
function commitAll(dir: string): void {
  const commitBench = (ms: number) => {
    writeProgram(join(dir, "bench"), `cat <<END\n${table(ms)}END`);
    git(dir, "add", "bench");
    git(dir, "commit", "-qm", `take ${ms} ms`);
  };
  commitBench(10.5);
  git(dir, "tag", "v1.4.0");
  for (let at = 0; at < 10; at++) git(dir, "commit", "-q", "--allow-empty", "-m", `change ${at}`);
  commitBench(21.5);
  git(dir, "tag", "3f2a91c0");

  const benches = [bench("parse/json", 10.5, "ms"), bench("render", 21, "ms")];
  const commits = git(dir, "rev-list", "--reverse", "HEAD").split("\n");
  const runs = commits.map((id, at) => storedRun("customSmallerIsBetter", benches, id, Date.now() - (12 - at) * 1e6));
  const history = dataJs({ Benchmark: runs });
  writeFileSync(join(dir, "data.js"), history);
  const origin = repository({ "dev/bench/data.js": history });
  git(origin, "add", ".");
  git(origin, "commit", "-qm", "add the history");
  git(origin, "branch", "gh-pages");
  git(dir, "remote", "add", "origin", origin);
}

/** With `pacegate`, `npx` and a `make` that has nothing to do on its PATH. */
export function manualProject() {
  const config = "suites:\n  train:\n    command: ./bench\n";
  const dir = repository({ ...resultFiles(), "pacegate.yml": config });
  commitAll(dir);
  for (const store of [".pacegate", "git:gh-pages"]) pacegate(["import", "data.js", "--store", store], dir);
  const bin = scratch();
  writeProgram(join(bin, "pacegate"), `exec "${process.execPath}" "${CLI}" "$@"`);
  writeProgram(join(bin, "npx"), 'exec "$@"');
  writeProgram(join(bin, "make"), "true");
  return { dir, env: { ...ENV, PATH: bin + delimiter + process.env.PATH } };
}

/** Output without what differs from one real measurement to the next. */
export function withoutMeasurements(output: string): string {
  return (
    output
      // A profile's first cause is the one that was planted. The lines below it depend on the machine's load.
      .replace(/(^Why .*\n.*\n)( {2}.*\n)*/gm, "$1")
      .replace(/\b[\da-f]{8}\b/g, "COMMIT")
      .replace(/\d{4}-\d\d-\d\d/g, "DATE")
      .replace(/\d[\d,.]*(x|%| [mµ]?s\b| pairs| plain runs)/g, "N")
      .replace(/ +/g, " ")
  );
}
