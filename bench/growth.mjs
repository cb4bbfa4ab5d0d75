// growth.mjs [PATTERN]: each command at a usual size and at ten times that, as ratios of CPU time and of peak memory.
// What the command's start takes is left out of both, lest it hide the growth.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as make from "./growth-inputs.mjs";
import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const cwd = join(scratch, "case");
const run = (args) => timeNode([CLI, ...args], { cwd });
const git = (args, input) => execFileSync("git", args, { cwd, input, encoding: "utf8" }).trim();

function file(name, content) {
  save(join("case", name), content);
  return name;
}

function folder(name, count, extension, content) {
  mkdirSync(join(cwd, name));
  return times(count, (at) => file(`${name}/rank${at}.${extension}`, content(at)));
}

/** A repository with that many commits before HEAD. Gives their history as github-action-benchmark keeps it. */
function project(series, runs) {
  const commit = (at) => `commit refs/heads/main\ncommitter bench <bench@example.test> ${1.7e9 + at} +0000\ndata 0\n`;
  git(["init", "-q", "-b", "main"]);
  git(["fast-import", "--quiet"], times(runs + 1, commit).join("\n"));
  return file("data.js", make.dataJs(series, git(["rev-list", "--reverse", "HEAD^"]).split("\n")));
}

function experts({ ranks = 8, layers = 58, iterations = 100, experts = 256 }) {
  folder("load", ranks, "safetensors", (rank) => make.safetensors(rank, { layers, iterations, experts }));
  file("load/meta_info.json", JSON.stringify({ num_experts: experts, num_experts_per_token: 8 }));
  return ["experts", "load", "load", "--out", "load.html"];
}

function ranks(job) {
  folder("traces", job.ranks, "json", (rank) => make.trace(rank, job));
  return ["ranks", "traces", "--baseline", "traces", "--out", "ranks.html"];
}

const compare = (...args) => ["compare", ...args, "--fail-on", "none"];
const sides = (extension, content) => [file(`a.${extension}`, content(1)), file(`b.${extension}`, content(2))];
const tables = (rows, change) => [file("a.csv", make.table(rows)), file("b.csv", make.table(rows, change))];
const slower = (rows) => tables(rows, { slowdown: 2 });
const own = (rows, options) => sides("json", (slowdown) => make.results(rows, { slowdown, ...options }));
const pairOf = (extension, content) => (size) => sides(extension, (slowdown) => content(size, slowdown));
const shards = (name, count, step) => folder(name, count, "csv", (at) => make.table(50, { first: at * step }));

// A case is its name, its usual size, and a function that writes an input of a size and gives the command's arguments.
const COMPARE = [
  ["unchanged rows", 20_000, (n) => compare(...tables(n))],
  ["regressed rows", 20_000, (n) => compare(...slower(n))],
  ["renamed rows", 10_000, (n) => compare(...tables(n, { extra: true }))],
  ["removed and added rows", 10_000, (n) => compare(...tables(n, { first: n - 1 }))],
  ["listed rows", 10_000, (n) => compare(...slower(n), "--all")],
  ["shards", 200, (n) => compare(file("a.csv", make.table(50 * n)), ...shards("b", n, 50))],
  ["repeats", 200, (n) => compare(file("a.csv", make.table(50)), ...shards("b", n, 0))],
  ["samples", 20_000, (n) => compare(...own(10, { samples: n }))],
  ["rows with samples", 2000, (n) => compare(...own(n, { samples: 20 }))],
  ["metrics", 10_000, (n) => compare(...own(n, { metrics: true }))],
  ["rows of own JSON", 10_000, (n) => compare(...own(n))],
  ["rows of Google Benchmark", 10_000, (n) => compare(...pairOf("json", make.googleBenchmark)(n))],
  ["rows of pytest-benchmark", 5000, (n) => compare(...pairOf("json", make.pytestBenchmark)(n))],
  ["lines of Go", 10_000, (n) => compare(...pairOf("txt", make.goOutput)(n))],
  ["steps of a log", 20_000, (n) => compare(...pairOf("log", make.megatronLog)(n))],
  ...["md", "html", "svg", "xml", "json"].map((kind) => [
    `rows to ${kind}`,
    10_000,
    (n) => compare(...slower(n), "--out", `report.${kind}`),
  ]),
  ["values of one parameter to html", 10_000, (n) => compare(...pairOf("csv", make.sweep)(n), "--out", "r.html")],
  // No more than a PDF lists.
  ["rows to pdf", 200, (n) => compare(...slower(n), "--out", "report.pdf")],
];

const GOLDEN = [
  ["rows of own JSON", 10_000, (n) => own(n, { golden: true })],
  ["rows of TensorRT-LLM", 5000, pairOf("csv", make.tensorrtLlm)],
  ["metrics of FlagScale", 2000, pairOf("json", make.flagscale)],
  ["steps of Megatron", 10_000, pairOf("json", make.megatronSteps)],
  ["requests of Megatron", 5000, pairOf("json", make.megatronRequests)],
  ["batches of Megatron", 5000, pairOf("json", make.megatronBatches)],
];

/** A command on a stored history, grown by its series and by its runs. */
function onHistory(command, [series, runs], args) {
  const prepare = (series, runs) => {
    run(["import", project(series, runs)]);
    return args(file("b.json", JSON.stringify(make.benches(series))));
  };
  return [
    [`${command}: series`, series, (n) => prepare(n, 100)],
    [`${command}: runs`, runs, (n) => prepare(50, n)],
  ];
}

const sideBySide = (files, rows, kind) => [
  "report",
  ...folder("runs", files, "csv", () => make.table(rows)),
  "--out",
  `report.${kind}`,
];
const named = (command, cases, args = (given) => given) =>
  cases.map(([name, usual, prepare]) => [`${command}: ${name}`, usual, (n) => args(prepare(n))]);

const CASES = [
  ...named("compare", COMPARE),
  ["accept: rows of a new file", 10_000, (n) => ["accept", "golden.json", file("b.csv", make.table(n))]],
  ...named("accept", GOLDEN, (files) => ["accept", ...files]),
  ...named("--patch", GOLDEN, (files) => compare(...files, "--patch", "golden.patch")),
  ["record: rows", 20_000, (n) => project(1, 1) && ["record", file("b.csv", make.table(n))]],
  ["record: samples", 20_000, (n) => project(1, 1) && ["record", own(10, { samples: n })[0]]],
  ["import: series", 500, (n) => ["import", project(n, 100)]],
  ["import: runs", 500, (n) => ["import", project(50, n)]],
  ...onHistory("check", [500, 300], (results) => ["check", results, "--require-baseline", "--fail-on", "none"]),
  ...onHistory("history list", [200, 300], () => ["history", "list"]),
  ...onHistory("history export", [500, 300], () => ["history", "export"]),
  ...onHistory("calibrate", [20, 30], () => ["calibrate"]),
  ...onHistory("dashboard", [200, 300], () => ["report", "--out", "index.html"]),
  ...Object.entries({ html: 500, svg: 500, pdf: 100 }).flatMap(([kind, rows]) => [
    [`report: rows to ${kind}`, rows, (n) => sideBySide(3, n, kind)],
    [`report: files to ${kind}`, 10, (n) => sideBySide(n, rows / 5, kind)],
  ]),
  ["experts: ranks", 8, (n) => experts({ ranks: n, experts: 160 })],
  ["experts: layers", 20, (n) => experts({ layers: n })],
  ["experts: iterations", 50, (n) => experts({ iterations: n })],
  ["experts: experts", 128, (n) => experts({ experts: n })],
  ["ranks: ranks", 16, (n) => ranks({ ranks: n, kernels: 2000 })],
  ["ranks: kernels", 10_000, (n) => ranks({ ranks: 4, kernels: n })],
  ["ranks: kernel names and steps", 1000, (n) => ranks({ ranks: 4, kernels: 10 * n, names: 10 * n, steps: n })],
];

const starts = times(5, () => timeNode([CLI, "--version"]));
const start = (key) => Math.min(...starts.map((one) => one[key]));

function cost(prepare, size) {
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd);
  const { cpu, bytes } = run(prepare(size));
  return { cpu: cpu - start("cpu"), bytes: bytes - start("bytes") };
}

function measure([benchmark, usual, prepare]) {
  const [small, large] = [cost(prepare, usual), cost(prepare, 10 * usual)];
  // A ratio of single runs is too unsteady for a limit in percent. Growth by the square moves it by far more than this.
  const growth = { benchmark, unit: "x", better: "lower", minChange: 5 };
  return [
    { ...growth, metric: "time.growth", value: large.cpu / small.cpu },
    { ...growth, metric: "memory.growth", value: large.bytes / small.bytes },
    { benchmark, metric: "time.cpu", unit: "s", value: large.cpu, side: true },
    { benchmark, metric: "memory", unit: "B", value: large.bytes, side: true },
  ];
}

const pattern = new RegExp(process.argv[2] ?? "");
report(CASES.filter(([name]) => pattern.test(name)).flatMap(measure));
