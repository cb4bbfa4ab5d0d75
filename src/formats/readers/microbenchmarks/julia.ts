import { quoted } from "../../../model/text/words.js";
import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { asArray, asNumber, asNumbers, asObject, asText, has, type JsonObject, parseJson } from "../../input/json.js";
import type { Results } from "../../results.js";

type Identity = Pick<Figure, "name" | "params">;

function addTrial(identity: Identity, { times, time, memory, allocs }: JsonObject, results: Results): void {
  const samples = asNumbers(times).filter(Number.isFinite);
  const value = asNumber(time) ?? samples[0];
  // A trial without samples reports the largest integer as its memory, so none of its figures are kept.
  if (value === undefined) {
    results.add({ ...identity, unit: "ns", failure: "it has no times" });
    return;
  }
  results.add({ ...identity, unit: "ns", value, samples });
  if (memory !== undefined) results.add({ ...identity, metric: "memory", unit: "B", value: asNumber(memory) });
  if (allocs !== undefined) results.add({ ...identity, metric: "allocs", unit: "allocs", value: asNumber(allocs) });
}

/** Each value is `[type, fields]`. */
function addValue(identity: Identity, tagged: unknown, results: Results): void {
  const [tag, fields] = asArray(tagged);
  const type = asText(tag)?.replace(/^BenchmarkTools\./, "");
  if (type === "BenchmarkGroup") {
    for (const [key, member] of Object.entries(asObject(asObject(fields).data))) {
      addValue({ ...identity, name: identity.name === undefined ? key : `${identity.name}/${key}` }, member, results);
    }
  } else if (type === "Trial" || type === "TrialEstimate") {
    addTrial(identity, asObject(fields), results);
  } else if (type !== "Parameters") {
    const name = identity.name === undefined ? "a value" : quoted(identity.name);
    results.warn(`${name} is not a Trial or TrialEstimate, and is skipped. Save what \`run\` returns.`);
  }
}

function readSaved(document: unknown, results: Results): void {
  const [versions, values] = asArray(document);
  const version = asText(asObject(versions).Julia);
  results.describe({ runtime: version && `Julia ${version}` });
  // Values that were saved together have no names, so their position identifies them.
  for (const [index, value] of asArray(values).entries()) {
    addValue({ params: { entry: index > 0 ? index + 1 : undefined } }, value, results);
  }
}

/** PkgBenchmark holds the saved file as a string, and the machine as the text of `versioninfo()`. */
function readPkgBenchmark({ benchmarkgroup, vinfo, commit }: JsonObject, results: Results): void {
  const fact = (label: string) => new RegExp(`^ {2}${label}: ([^:\n]+)`, "m").exec(asText(vinfo) ?? "")?.[1];
  results.describe({ cpu: fact("CPU"), os: fact("OS") });
  results.describeCommit(commit);
  for (const { value } of parseJson(asText(benchmarkgroup) ?? "", results.file)) readSaved(value, results);
}

export const julia: Format = {
  name: "julia",
  aliases: ["benchmarktools"],
  title: "Julia: `BenchmarkTools.save`, and PkgBenchmark's result file",
  gated: "time, memory and allocations",
  json: {
    recognises: (document) => has(asArray(document)[0], "Julia", "BenchmarkTools") || has(document, "benchmarkgroup"),
    read: (document, results) =>
      has(document, "benchmarkgroup") ? readPkgBenchmark(document, results) : readSaved(document, results),
  },
};
