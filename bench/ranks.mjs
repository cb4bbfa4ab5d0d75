// ranks.mjs [MEGABYTES]: `ranks` and `explain` on a GPU's trace of 1 GB, which is written to the temporary folder and removed.

import { appendFileSync, rmSync, statSync } from "node:fs";
import { CLI, report, save, timeNode, times } from "./measure.mjs";

const KERNELS_A_STEP = 2000;
const GROUP = { "Collective name": "allreduce", "Process Group Name": "0", "Process Group Ranks": "[0, 1]" };

const event = (cat, name, tid, ts, dur, args) => JSON.stringify({ ph: "X", cat, name, pid: 4037, tid, ts, dur, args });

/** An operator, its launch and its kernel. No two kernels touch, so none of their intervals merge. */
function operation(correlation) {
  const ts = 4458676524595.135 + correlation * 50;
  const collective = correlation % 50 === 0;
  const name = collective
    ? "ncclDevKernel_AllReduce_Sum_bf16_RING_LL"
    : `sm90_xmma_gemm_bf16_tile_${correlation % 301}`;
  const shapes = {
    "External id": correlation,
    "Input Dims": [
      [4096, 7168],
      [7168, 2048],
    ],
    "Input type": ["BFloat16", "BFloat16"],
  };
  const args = { device: 0, stream: 7, correlation, grid: [132, 1, 1], block: [384, 1, 1], ...(collective && GROUP) };
  return [
    event("cpu_op", "aten::mm", 4037, ts, 21.37, shapes),
    event("cuda_runtime", "cudaLaunchKernel", 4037, ts + 5, 8.2, { cbid: 211, correlation }),
    event("kernel", name, 7, ts + 900, 41.5, args),
  ];
}

function step(number) {
  const first = number * KERNELS_A_STEP;
  const range = event(
    "user_annotation",
    `ProfilerStep#${number}`,
    4037,
    4458676524595 + first * 50,
    KERNELS_A_STEP * 50,
  );
  return [range, ...times(KERNELS_A_STEP, (at) => operation(first + at)).flat()].join(",\n");
}

const megabytes = Number(process.argv[2] ?? 1000);
const head =
  '{"schemaVersion": 1, "distributedInfo": {"backend": "nccl", "rank": 0, "world_size": 2}, "traceEvents": [\n';
const path = save("rank0.json", head + step(0));
for (let number = 1; statSync(path).size < megabytes * 1e6; number++) appendFileSync(path, `,\n${step(number)}`);
appendFileSync(path, "\n]}\n");
const { size } = statSync(path);
// `explain` reads the large trace once, against a single step.
const small = save("step.json", `${head}${step(0)}]}`);
const measured = [
  ["ranks", path],
  ["explain", small, path],
].map((args) => [args[0], times(3, () => timeNode([CLI, ...args]))]);
rmSync(path);

report(
  measured.flatMap(([command, runs]) => {
    const benchmark = `${command} ${megabytes} MB trace`;
    return [
      { benchmark, metric: "speed", unit: "B/s", samples: runs.map(({ seconds }) => size / seconds) },
      // Steadier on a busy machine.
      { benchmark, metric: "speed.cpu", unit: "B/s", samples: runs.map(({ cpu }) => size / cpu), side: true },
      { benchmark, metric: "memory", unit: "B", samples: runs.map(({ bytes }) => bytes) },
    ];
  }),
);
