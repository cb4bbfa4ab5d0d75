// logs.mjs [MEGABYTES]: `read` on training logs of 1 GB, which are written to the temporary folder one at a time.

import { appendFileSync, rmSync, statSync } from "node:fs";
import { CLI, report, save, timeNode, times } from "./measure.mjs";

const TOTAL = 9_000_000;
const DATE = "2026-02-03 09:14:07";

function iteration(step) {
  const ms = 1900 + ((step * 37) % 1009) / 10;
  const fields = [
    ` [${DATE}.512345] iteration ${String(step).padStart(8)}/${String(TOTAL).padStart(8)}`,
    `consumed samples: ${String(256 * step).padStart(12)}`,
    `elapsed time per iteration (ms): ${ms.toFixed(1)}`,
    `throughput per GPU (TFLOP/s/GPU): ${(840_000 / ms).toFixed(1)}`,
    "learning rate: 1.000000E-05 | global batch size:   256 | lm loss: 1.050466E+01 | loss scale: 1.0 | grad norm: 0.731",
    "number of skipped iterations:   0 | number of nan iterations:   0 |\n",
  ];
  return fields.join(" | ");
}

/** What ranks print between two steps: NCCL's debugging, warnings in colour, and a progress bar. */
function chatter(step) {
  const ofRank = (rank) => [
    `[rank${rank}]:node-02:4804${rank}:5120${rank} [${rank}] NCCL INFO AllReduce: opCount ${step.toString(16)} sendbuff 0x7f3a5c000000 count 1048576 datatype 9 op 0 root 0 comm 0x55d1c8 [nranks=8]\n`,
    `[rank${rank}]:[\x1b[32m${DATE}\x1b[0m][\x1b[1mWARNING\x1b[0m] utils.py:425: UserWarning: the sample at index ${step * 8 + rank} was truncated to 4096 tokens\n`,
    `[rank${rank}]:  loading shard ${step % 512} of the data set ... done (0.0${rank} s)\n`,
  ];
  return `${times(8, ofRank).flat().join("")}prefetch:  50%|█████     | 1/2\rprefetch: 100%|██████████| 2/2\n`;
}

const LOGS = {
  "noisy log": (step) => chatter(step) + iteration(step),
  "log of steps only": iteration,
};

function write(textOf, bytes) {
  const path = save("stdout.log", "using world size: 8, data-parallel size: 8\n  log_interval ............ 1\n");
  for (let step = 1; statSync(path).size < bytes; step += 1000) {
    appendFileSync(path, times(1000, (offset) => textOf(step + offset)).join(""));
  }
  return path;
}

function measure([name, textOf], megabytes) {
  const path = write(textOf, megabytes * 1e6);
  const { size } = statSync(path);
  const runs = times(3, () => timeNode([CLI, "read", path]));
  rmSync(path);
  const benchmark = `read ${megabytes} MB ${name}`;
  return [
    { benchmark, metric: "speed", unit: "B/s", samples: runs.map(({ seconds }) => size / seconds) },
    // Steadier on a busy machine.
    { benchmark, metric: "speed.cpu", unit: "B/s", samples: runs.map(({ cpu }) => size / cpu), side: true },
    { benchmark, metric: "memory", unit: "B", samples: runs.map(({ bytes }) => bytes) },
  ];
}

report(Object.entries(LOGS).flatMap((log) => measure(log, Number(process.argv[2] ?? 1000))));
