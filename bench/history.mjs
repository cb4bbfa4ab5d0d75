// history.mjs [RUNS...]: `check` of 1,000 series in stores of growing size, and the bytes that a store takes.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const SERIES = 1000;
const WINDOW = 100;
const git = (cwd, args, input) =>
  execFileSync("git", args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 28 }).trim();

let seed = 1;
function benches(count) {
  return times(count, (at) => {
    seed = (seed * 48271) % 2147483647;
    const value = (40 + (at % 911)) * (1 + seed / 2147483647 / 25);
    return { name: `moe_gemm/bf16/token=${at >> 4}/dim=${128 * (1 + (at % 16))}`, value, unit: "us" };
  });
}

/** A clone with that many commits on main, and its commits, oldest first. */
function project(name, count) {
  const [origin, clone] = [join(scratch, `${name}.git`), join(scratch, name)];
  mkdirSync(origin);
  git(origin, ["init", "-q", "--bare", "-b", "main"]);
  const commit = (at) => `commit refs/heads/main\ncommitter bench <bench@example.test> ${1.7e9 + at} +0000\ndata 0\n`;
  git(origin, ["fast-import", "--quiet"], times(count + 1, commit).join("\n"));
  git(scratch, ["clone", "-q", origin, clone]);
  return { origin, clone, commits: git(clone, ["rev-list", "--reverse", "HEAD^"]).split("\n") };
}

/** Runs outside the window are never read, so they hold ten series, which keeps the set-up short. */
function dataJs(commits) {
  const entries = commits.map((id, at) => ({
    commit: { id, message: "", url: `https://example.test/commit/${id}` },
    date: 1.7e12 + at * 1000,
    tool: "customSmallerIsBetter",
    benches: benches(at < commits.length - WINDOW ? 10 : SERIES),
  }));
  return save("data.js", `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Benchmark: entries } }, null, 2)}`);
}

function bytesIn(folder) {
  const sizes = readdirSync(folder, { recursive: true }).map((entry) => statSync(join(folder, entry)));
  return sizes.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}

function prepare(kind, runs) {
  const { origin, clone, commits } = project(`${kind}-${runs}`, runs);
  const store = kind === "git" ? "git:data" : join(scratch, `store-${runs}`);
  const [history, before] = [dataJs(commits), bytesIn(origin)];
  timeNode([CLI, "import", history, "--store", store], { cwd: clone });
  const share = (kind === "git" ? bytesIn(origin) - before : bytesIn(store)) / statSync(history).size;
  const check = () => timeNode([CLI, "check", RESULTS, "--store", store, "--require-baseline"], { cwd: clone }).seconds;
  return { benchmark: `check ${kind} ${runs} runs`, share, check };
}

const RESULTS = save("results.json", JSON.stringify(benches(SERIES)));
const ratio = (benchmark, metric, samples) => ({ benchmark, metric, unit: "x", better: "lower", samples });
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [WINDOW, 1000, 10_000];

report(
  ["folder", "git"].flatMap((kind) => {
    const stores = sizes.map((runs) => prepare(kind, runs));
    const rounds = times(7, () => ({
      start: timeNode(["-e", "0"]).seconds,
      checks: stores.map(({ check }) => check()),
    }));
    return stores.flatMap(({ benchmark, share }, at) => [
      { benchmark, metric: "time", unit: "s", samples: rounds.map(({ checks }) => checks[at]) },
      ratio(
        benchmark,
        "over Node's start",
        rounds.map(({ checks, start }) => checks[at] / start),
      ),
      ...(at > 0
        ? [
            ratio(
              benchmark,
              "over the smaller store",
              rounds.map(({ checks }) => checks[at] / checks[at - 1]),
            ),
          ]
        : []),
      ...(sizes[at] <= WINDOW ? [ratio(benchmark, "bytes over data.js", [share])] : []),
    ]);
  }),
);
