import type { Format } from "../format.js";
import { choosePlatform, type Entry, type GoldenDocument, goldenReader } from "../gold/document.js";
import { asNumber, asObject, has } from "../input/json.js";

const WORSE = 0.1;
/** Throughput that is better than this asks for a new baseline. */
const BETTER_THROUGHPUT = 0.2;

const FIGURES = {
  throughput_tok_per_sec: {
    metric: "throughput",
    unit: "tokens/s",
    limit: { worse: WORSE, better: BETTER_THROUGHPUT },
  },
  avg_latency_ms: { metric: "latency", unit: "ms", limit: { worse: WORSE } },
  p50_latency_ms: { metric: "latency.p50", unit: "ms", limit: { worse: WORSE } },
  p99_latency_ms: { metric: "latency.p99", unit: "ms", limit: { worse: WORSE } },
  tpot_ms_per_tok: { metric: "tpot", unit: "ms", limit: { worse: WORSE } },
};

function batchesIn(node: unknown): [string, unknown][] {
  const hasFigure = (batch: unknown) => Object.keys(FIGURES).some((key) => has(batch, key));
  return Object.entries(asObject(node)).filter(([name, batch]) => name.startsWith("batch_") && hasFigure(batch));
}

/** The baseline has a level for the platform, which one run's results lack. */
function platformsIn(document: unknown): string[][] {
  if (batchesIn(document).length > 0) return [[]];
  return Object.entries(asObject(document)).flatMap(([name, node]) => (batchesIn(node).length > 0 ? [[name]] : []));
}

export const megatronPerfDocument: GoldenDocument = {
  golden: { failOn: ["regressed", "improved", "failed", "removed"], lists: "some" },
  recognises: (document) => platformsIn(document).length > 0,
  entries(document, context) {
    const platform = choosePlatform(platformsIn(document), context);
    const [machine] = platform;
    const entries = batchesIn(machine === undefined ? document : asObject(document)[machine]).flatMap(([name, batch]) =>
      Object.entries(FIGURES)
        .filter(([key]) => has(batch, key))
        .map(
          ([key, figure]): Entry => ({
            figure: { ...figure, name, value: asNumber(asObject(batch)[key]) },
            path: [...platform, name, key],
          }),
        ),
    );
    return { entries, machine };
  },
};

export const megatronPerf: Format = {
  name: "megatron-perf",
  title: "Megatron-LM: baseline_values.json, and a performance test's results",
  gated: "throughput and latencies, by [its own limits](golden.md)",
  json: goldenReader(megatronPerfDocument),
};
