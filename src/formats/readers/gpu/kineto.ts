import type { InputOptions } from "../../../model/reading.js";
import { mean, median } from "../../../stats/quantiles.js";
import type { Format } from "../../format.js";
import type { Results } from "../../results.js";
import { isTrace } from "../../trace/detect.js";
import type { TracedJob } from "../../trace/read.js";

/** A change in transfer time below this fraction of a step is treated as noise. */
const NEGLIGIBLE_TRANSFER = 0.01;

async function claim(paths: string[], input: InputOptions): Promise<string[]> {
  const traces: string[] = [];
  for (const path of paths) if (await isTrace(path, input)) traces.push(path);
  return traces;
}

async function addJob({ traces, gpu }: TracedJob, results: Results): Promise<void> {
  const { diagnoseRanks, NEGLIGIBLE_WAITING } = await import("../../../diagnose/ranks.js");
  const { ranks, steps, collectives, straggler, missing, warnings } = diagnoseRanks(traces);
  for (const warning of warnings) results.warn(warning);
  results.describe({ gpu });

  const name = results.options.name ?? "trace";
  // A trace that marks no steps counts as a single step.
  const times = steps.length > 0 ? steps.map(({ time }) => time) : [Math.max(...ranks.map(({ span }) => span))];
  const numbers = steps.length > 0 ? steps.map(({ step }) => step) : undefined;
  results.add({ name, metric: "step_time", unit: "s", samples: times, steps: numbers });
  if (collectives.length === 0) return;

  const add = (metric: "waiting" | "transfer" | "communication", share: number, notes = {}) => {
    const samples = steps.length > 0 ? steps.map((step) => step[metric]) : [mean(ranks.map((rank) => rank[metric]))];
    results.add({ name, metric, unit: "s", samples, steps: numbers, minChange: share * median(times), notes });
  };
  // Separating waiting from transfer needs the traces of all ranks, and collectives that they have in common.
  if (missing > 0 || ranks.every(({ transfer }) => transfer === 0)) return add("communication", NEGLIGIBLE_WAITING);
  add("waiting", NEGLIGIBLE_WAITING, { straggler: straggler === null ? "none" : `rank ${straggler}` });
  add("transfer", NEGLIGIBLE_TRANSFER);
}

export const kineto: Format = {
  name: "kineto",
  aliases: ["pytorch-trace"],
  title: "PyTorch profiler: the traces of a job's ranks",
  gated: "step time; waiting and transfer in a step",
  folder: {
    claim,
    async read(paths, { options }, _, repeat) {
      const { jobs, warnings } = await (await import("../../trace/read.js")).readTraces(paths, options);
      for (const job of jobs) {
        const results = repeat({ ...job.origin, traced: true });
        for (const warning of warnings) results.warn(warning);
        await addJob(job, results);
      }
    },
  },
};
