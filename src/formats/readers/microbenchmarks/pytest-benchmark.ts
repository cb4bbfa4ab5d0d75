import type { Format } from "../../format.js";
import { namedEntries } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

/** `name` lacks the file and the class, so two tests can share it. */
const nameOf = ({ fullname, name }: JsonObject) => fullname ?? name;

function read(document: unknown, results: Results): void {
  const { benchmarks, machine_info, commit_info, datetime } = asObject(document);
  const machine = asObject(machine_info);
  const cpu = asObject(machine.cpu);
  results.describe({
    cpu: cpu.brand_raw ?? cpu.brand,
    cpu_count: cpu.count,
    arch: machine.machine,
    os: machine.system,
    runtime: [machine.python_implementation, machine.python_version].map(asText).join(" "),
  });
  results.describeCommit(asObject(commit_info).id);
  results.date = asText(datetime);

  for (const { name, entry } of namedEntries(benchmarks, nameOf, results, "benchmark # has no fullname")) {
    const stats = asObject(entry.stats);
    const samples = asNumbers(stats.data);
    const whole = samples.length === stats.rounds && samples.every(Number.isFinite);
    const value = asNumber(stats.median ?? stats.mean);
    const failure = value === null && !whole ? "it has no statistics" : undefined;
    results.add({ name, unit: "s", value, samples: whole ? samples : undefined, failure });
  }
}

export const pytestBenchmark: Format = {
  name: "pytest-benchmark",
  aliases: ["pytest"],
  title: "pytest-benchmark: `--benchmark-json`, `--benchmark-save`",
  gated: "time",
  json: {
    recognises: (document) =>
      has(document, "benchmarks") && (has(document, "machine_info") || has(asArray(document.benchmarks)[0], "stats")),
    read,
  },
};
