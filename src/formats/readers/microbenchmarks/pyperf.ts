import type { Format, LineReader } from "../../format.js";
import { asArray, asNumber, asNumbers, asObject, asObjects, asText, has } from "../../input/json.js";
import type { Results } from "../../results.js";

const UNITS = new Map([
  ["second", { unit: "s" }],
  ["byte", { unit: "B", metric: "memory" }],
]);

function read(document: unknown, results: Results): void {
  const suite = asObject(document);
  for (const benchmark of asObjects(suite.benchmarks)) {
    const runs = asObjects(benchmark.runs);
    // What all runs or all benchmarks have in common is written once, a level up.
    const levels = [suite.metadata, benchmark.common_metadata, benchmark.metadata, runs[0]?.metadata];
    const facts = Object.fromEntries(levels.flatMap((level) => Object.entries(asObject(level))));
    results.describe({
      cpu: facts.cpu_model_name,
      cpu_count: facts.cpu_count,
      runtime: [facts.python_implementation, facts.python_version].map(asText).join(" "),
    });
    // The run that calibrates the loops has only warm-ups. Before version 1 the values were called samples.
    const samples = runs.flatMap((run) => asNumbers(run.values ?? run.samples)).filter(Number.isFinite);
    const unit = UNITS.get(asText(facts.unit) ?? "second") ?? { unit: "" };
    const failure = samples.length === 0 ? "it has no values" : undefined;
    results.add({ name: asText(facts.name), ...unit, samples, failure });
  }
}

function recognises(document: unknown): boolean {
  const [run] = asArray(asObject(asArray(asObject(document).benchmarks)[0]).runs);
  return has(document, "version") && ["values", "warmups", "samples"].some((key) => Array.isArray(asObject(run)[key]));
}

const MARKER = "Mean +- std dev: ";
const RESULT = /^(?:(.+): )?Mean \+- std dev: ([\d.]+) (\w+) \+- /;
const HEADING = /^### (\S+) ###$/;
const FAILED = /^ERROR: Benchmark (\S+) (failed|timed out)/;

function start(results: Results): LineReader {
  const printed = new Set<string>();
  let heading: string | undefined;
  return {
    line(raw, line) {
      const text = raw.slice(0, 500).trim();
      const [, failed, how] = FAILED.exec(text) ?? [];
      if (failed) results.add({ name: failed, unit: "s", failure: `it ${how}` });
      heading = HEADING.exec(text)?.[1] ?? heading;
      // `pyperf compare_to` prints two results on a line.
      if (!text.includes(MARKER) || text.includes(" -> ") || text.includes(`${MARKER}[`)) return;
      const [, name, digits, unit] = RESULT.exec(text) ?? [];
      const metric = /B$|^bytes?$/.test(unit ?? "") ? "memory" : undefined;
      // pyperformance ends by listing every result again, under a heading.
      const isNew = name || !printed.has(heading ?? "");
      if (!unit) results.unreadable(text, line);
      else if (isNew) results.add({ name: name ?? heading, unit, metric, value: asNumber(digits) });
      if (name) printed.add(name);
    },
  };
}

export const pyperf: Format = {
  name: "pyperf",
  aliases: ["pyperformance"],
  title: "pyperf and pyperformance: `-o results.json`, and the console output",
  gated: "time; with `--track-memory`, memory",
  json: { recognises, read },
  log: { markers: [MARKER], start },
};
