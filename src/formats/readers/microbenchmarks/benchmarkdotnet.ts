import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { namedEntries, occurrences } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

/** A job without a name gets a random one, which may differ in every run. */
const UNNAMED_JOB = /^(DefaultJob|Job-[A-Z]{6})$/;
/** Settings for how long to measure, which are left out of a benchmark's name. */
const RUN_LENGTH_SETTING =
  /^((Min|Max)?(Iteration|Warmup|WarmupIteration)Count|LaunchCount|(Min)?IterationTime|MaxRelativeError)=/;
/** Smaller than any object. A benchmark that allocates nothing may still report a byte or so. */
const MIN_BYTES = 8;
/** The loop's overhead is subtracted, so a time of under a nanosecond is 0 in one run and 0.02 in the next. */
const MIN_NANOSECONDS = 1;

function nameOf({ FullName, Namespace, Type, Method, Parameters }: JsonObject): string | undefined {
  const method = [Namespace, Type, Method].map(asText).filter(Boolean).join(".");
  return asText(FullName) ?? asText(method && asText(Parameters) ? `${method}(${Parameters})` : method);
}

/** The job appears only in `DisplayInfo`: `Type.Title: Id(Setting=value, ...) [Param=value, ...]`. */
function jobOf({ DisplayInfo, MethodTitle, Parameters }: JsonObject): string {
  const [display = "", title = "", parameters] = [DisplayInfo, MethodTitle, Parameters].map(asText);
  const titleAt = display.indexOf(`.${title}: `);
  const colon = titleAt >= 0 ? titleAt + title.length + 1 : display.indexOf(": ");
  if (colon < 0) return "";
  const end = parameters ? display.indexOf(` [${parameters.split("=", 1)[0]}=`, colon) : -1;
  const job = display.slice(colon + 2, end < 0 ? undefined : end);

  const open = job.endsWith(")") ? job.search(/\(\w{1,64}=/) : -1;
  const id = open < 0 ? job : job.slice(0, open);
  const all = open < 0 ? [] : job.slice(open + 1, -1).split(", ");
  const settings = all.filter((setting) => !RUN_LENGTH_SETTING.test(setting)).join(", ");
  if (UNNAMED_JOB.test(id)) return settings;
  return settings ? `${id}(${settings})` : id;
}

function timeOf({ Statistics }: JsonObject): Figure {
  const { OriginalValues, Median, Mean } = asObject(Statistics);
  const samples = asNumbers(OriginalValues).filter(Number.isFinite);
  const value = asNumber(Median ?? Mean) ?? samples[0];
  if (value === undefined) return { unit: "ns", failure: "it has no statistics, so it did not build or it threw" };
  return { unit: "ns", value, samples, minChange: value < MIN_NANOSECONDS ? MIN_NANOSECONDS : undefined };
}

function read(document: unknown, results: Results): void {
  const { HostEnvironmentInfo, Benchmarks } = asObject(document);
  const host = asObject(HostEnvironmentInfo);
  results.describe({
    cpu: host.ProcessorName === "Unknown processor" ? undefined : host.ProcessorName,
    cpu_count: host.LogicalCoreCount,
    arch: host.Architecture,
    os: host.OsVersion,
    runtime: host.RuntimeVersion,
    build: host.Configuration,
  });
  const number = occurrences();

  for (const { name, entry } of namedEntries(Benchmarks, nameOf, results, "benchmark # has no FullName")) {
    const params = { job: jobOf(entry) };
    const origin = { occurrence: number(`${name} ${params.job}`) };
    const time = timeOf(entry);
    results.add({ name, params, origin, ...time });
    const { BytesAllocatedPerOperation, TotalOperations } = asObject(entry.Memory);
    const bytes = asNumber(BytesAllocatedPerOperation);
    if (bytes === null || TotalOperations === 0 || time.failure) continue;
    results.add({ name, params, origin, metric: "memory", unit: "B", value: bytes, minChange: MIN_BYTES });
  }
}

export const benchmarkDotNet: Format = {
  name: "benchmarkdotnet",
  aliases: ["dotnet"],
  title: "BenchmarkDotNet: `--exporters json`",
  gated: "time; with `[MemoryDiagnoser]`, bytes allocated",
  json: {
    recognises: (document) =>
      has(document, "Benchmarks") &&
      (has(document, "HostEnvironmentInfo") || has(asArray(document.Benchmarks)[0], "Statistics")),
    read,
  },
};
