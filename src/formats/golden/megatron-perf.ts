import type { Format } from "../format.js";
import { asNumber, asObject, has } from "../input/json.js";
import { choosePlatform, type Entry, type GoldenDocument, goldenReader } from "./document.js";

const LATENCY = { unit: "ms", limit: { worse: 0.1 } };
const FIGURES = {
  // Throughput that improves by more than 20% fails too, since it calls for a new baseline.
  throughput_tok_per_sec: { metric: "throughput", unit: "tokens/s", limit: { worse: 0.1, better: 0.2 } },
  avg_latency_ms: { metric: "latency", ...LATENCY },
  p50_latency_ms: { metric: "latency.p50", ...LATENCY },
  p99_latency_ms: { metric: "latency.p99", ...LATENCY },
  tpot_ms_per_tok: { metric: "tpot", ...LATENCY },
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
    const entries: Entry[] = [];
    for (const [name, batch] of batchesIn(machine === undefined ? document : asObject(document)[machine])) {
      for (const [key, figure] of Object.entries(FIGURES)) {
        if (!has(batch, key)) continue;
        entries.push({ figure: { ...figure, name, value: asNumber(batch[key]) }, path: [...platform, name, key] });
      }
    }
    return { entries, machine };
  },
};

export const megatronPerf: Format = {
  name: "megatron-perf",
  title: "Megatron-LM: baseline_values.json, and a performance test's results",
  gated: "throughput and latencies, by [its own limits](golden.md)",
  json: goldenReader(megatronPerfDocument),
};
