import { quoted } from "../../../model/text/words.js";
import type { Format } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

interface Task {
  /** The file, the suites and the benchmark. */
  path: unknown[];
  /** `median`, `mean` and `samples` in milliseconds, and `hz`. */
  statistics?: JsonObject;
  failure?: string;
}

const BENCH_FILE = /\.bench(mark)?\.\w+$/;

/** Only the file's own name is used, since its folders differ between machines. */
function fileName(path: unknown): string {
  return asText(path)?.split(/[/\\]/).at(-1) ?? "";
}

/** Up to version 4, `--outputJson`. A group's name starts with its file's path within the project. */
function outputJsonTasks(files: JsonObject[], results: Results): Task[] {
  return files.flatMap(({ filepath, groups }) => {
    if (asArray(groups).length === 0) {
      results.warn(`${quoted(fileName(filepath))} has no results: it failed to load, or all of it was skipped.`);
    }
    return asObjects(groups).flatMap(({ fullName, benchmarks }) =>
      asObjects(benchmarks).map((statistics) => ({ path: [fullName, statistics.name], statistics })),
    );
  });
}

function isBenchFile({ name, assertionResults }: JsonObject): boolean {
  return BENCH_FILE.test(fileName(name)) || asObjects(assertionResults).some((test) => asArray(test.benchmarks)[0]);
}

function failureOf(message: unknown): string {
  return asText(message)?.split("\n", 1)[0]?.slice(0, 200) || "the test failed";
}

function testTasks(test: JsonObject, file: string): Task[] {
  const path = [file, ...asArray(test.ancestorTitles), test.title];
  const failure = test.status === "failed" ? failureOf(asArray(test.failureMessages)[0]) : undefined;
  const tasks = asObjects(test.benchmarks)
    .flatMap((benchmark) => asObjects(benchmark.tasks))
    // `bench.from()` shows a stored result, which this run did not measure.
    .filter((task) => task.fromStore !== true)
    .map(({ name, latency, throughput }) => {
      const { p50, mean, samples } = asObject(latency);
      const statistics = { median: p50, mean, samples, hz: asObject(throughput).mean };
      return { path: [...path, name], statistics, failure };
    });
  return tasks.length === 0 && failure ? [{ path, failure }] : tasks;
}

/** From version 5, `--reporter=json`: benchmarks run within tests. */
function reporterTasks(files: JsonObject[]): Task[] {
  return files.filter(isBenchFile).flatMap(({ name, status, message, assertionResults }) => {
    const tasks = asObjects(assertionResults).flatMap((test) => testTasks(test, fileName(name)));
    const unexplained = status === "failed" && !tasks.some(({ failure }) => failure);
    return unexplained ? [...tasks, { path: [fileName(name)], failure: failureOf(message) }] : tasks;
  });
}

function read(document: unknown, results: Results): void {
  const { files, testResults } = asObject(document);
  const number = occurrences();
  const tasks = [...outputJsonTasks(asObjects(files), results), ...reporterTasks(asObjects(testResults))];
  for (const { path, statistics = {}, failure } of tasks) {
    const name = asText(path.map(asText).filter(Boolean).join(" > "));
    const origin = { occurrence: number(name ?? "") };
    // With a coarse clock most calls measure as zero, so the mean is used in place of the median.
    const median = asNumber(statistics.median);
    const value = median || asNumber(statistics.mean);
    const samples = median === 0 ? [] : asNumbers(statistics.samples);
    const problem = failure ?? (value === null ? "it has no values, so it threw" : undefined);
    results.add({ name, origin, unit: "ms", value, samples, failure: problem });
    const hz = asNumber(statistics.hz);
    if (hz !== null && !problem) results.add({ name, origin, unit: "ops/s", value: hz, side: true });
  }
}

function recognises(document: unknown): boolean {
  const { files, testResults } = asObject(document);
  return asArray(files).some((file) => has(file, "filepath", "groups")) || asObjects(testResults).some(isBenchFile);
}

export const vitest: Format = {
  name: "vitest",
  title: "Vitest: `bench --outputJson`, and from version 5 `bench --reporter=json`",
  gated: "time",
  json: { recognises, read },
};
