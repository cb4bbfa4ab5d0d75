import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { withParams } from "../../identity.js";
import { asNumber, asObject, asObjects, has, isObject, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

/** The file has no units, so these are the units of Bencher's built-in measures, by slug. */
const MEASURES = new Map([
  ["latency", { metric: "time", unit: "ns" }],
  ["throughput", { metric: "throughput", unit: "ops/s" }],
  ["build-time", { metric: "build-time", unit: "s" }],
  ["file-size", { metric: "file-size", unit: "B" }],
  ["instructions", { metric: "instructions", unit: "instructions" }],
  ["estimated-cycles", { metric: "estimated-cycles", unit: "cycles" }],
]);
const BOUNDS = ["lower_value", "upper_value"];
/** Version 1 lets a measure name its statistics. The first of these that it has is gated. */
const HEADLINES = ["value", "median", "p50", "typical", "mean", "average"];
/** Statistics that have the unit of their measure. A count of samples, for one, does not. */
const LEVEL = /^(median|typical|mean|average|min|max|p[\d._]+)$/;
const IGNORED = /(?:-bencher-ignore|_bencher_ignore|BencherIgnore)$/;

/** Version 0 has one variant of each benchmark, without parameters. */
function variantsOf(benchmark: unknown): JsonObject[] {
  return Array.isArray(benchmark) ? asObjects(benchmark) : [{ measures: benchmark }];
}

function figuresOf(measure: string, statistics: JsonObject): Figure[] {
  const lowered = measure.toLowerCase();
  const { metric, unit } = MEASURES.get(lowered.replaceAll(" ", "-")) ?? {
    metric: lowered === "time" ? "measure.time" : lowered,
    unit: "",
  };
  const keys = Object.keys(statistics).filter((key) => !BOUNDS.includes(key));
  const headline = HEADLINES.find((key) => keys.includes(key));
  return keys.flatMap((key): Figure[] => {
    const value = asNumber(statistics[key]);
    if (key === headline) return [{ metric, unit, value, failure: value === null ? "it has no value" : undefined }];
    const side = headline !== undefined;
    if (side && value === null) return [];
    return [{ metric: `${metric}.${key}`, unit: LEVEL.test(key) ? unit : "", value, side }];
  });
}

function read(document: unknown, results: Results): void {
  for (const [written, benchmark] of Object.entries(asObject(document))) {
    const name = written.replace(IGNORED, "");
    for (const { parameters, measures } of variantsOf(benchmark)) {
      const params = withParams(parameters);
      const figures = Object.entries(asObject(measures)).flatMap(([key, value]) => figuresOf(key, asObject(value)));
      if (figures.length === 0) results.add({ name, params, unit: "ns", failure: "it has no measures" });
      for (const figure of figures) results.add({ ...figure, name, params, side: figure.side || name !== written });
    }
  }
}

function isStatistics(measure: unknown): measure is JsonObject {
  return isObject(measure) && Object.values(measure).every((value) => value === null || asNumber(value) !== null);
}

function isVersion0(benchmark: unknown): boolean {
  const isMeasure = (measure: unknown) =>
    isStatistics(measure) &&
    has(measure, "value") &&
    Object.keys(measure).every((key) => ["value", ...BOUNDS].includes(key));
  return isObject(benchmark) && Object.values(benchmark).every(isMeasure);
}

function isVersion1(benchmark: unknown): boolean {
  const isVariant = ({ measures }: JsonObject) => isObject(measures) && Object.values(measures).every(isStatistics);
  return Array.isArray(benchmark) && asObjects(benchmark).every(isVariant);
}

/** The format has no marker, so the whole document must fit it. */
function recognises(document: unknown): boolean {
  const benchmarks = Object.values(asObject(document));
  const hasMeasures = ({ measures }: JsonObject) => Object.keys(asObject(measures)).length > 0;
  return (
    (benchmarks.every(isVersion0) || benchmarks.every(isVersion1)) && benchmarks.flatMap(variantsOf).some(hasMeasures)
  );
}

export const bmf: Format = {
  name: "bmf",
  title: "Bencher Metric Format, versions 0 and 1",
  gated: "latency, throughput, build time, file size, instructions and cycles",
  json: { recognises, read },
};
