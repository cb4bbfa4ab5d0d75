// accept.mjs [ROWS]: the peak memory and CPU time of `accept`, beside those of `compare` on the same files.

import { join } from "node:path";
import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const ROWS = Number(process.argv[2] ?? 1_000_000);

/** One row in a hundred is slower by this factor. Few columns keep the golden file within the limit on its size. */
function table(slowdown) {
  const lines = times(ROWS, (row) => {
    const us = (40 + (row % 911)) * (row % 100 === 7 ? slowdown : 1 + ((row * slowdown) % 5) / 250);
    return `bf16,${Math.floor(row / 20)},${128 * (1 + (row % 20))},${us.toFixed(3)}\n`;
  });
  return save(`${slowdown}.csv`, `dtype,token,inter_dim,us\n${lines.join("")}`);
}

const [before, after, golden] = [table(1), table(2), join(scratch, "golden.json")];
const CASES = [
  ["compare two tables", ["compare", before, after], 1],
  ["accept into a new golden file", ["accept", golden, before], 0],
  ["compare with the golden file", ["compare", golden, after], 1],
  ["accept into the golden file", ["accept", golden, after], 0],
];

report(
  CASES.flatMap(([name, args, status]) => {
    const { cpu, bytes } = timeNode([CLI, ...args], { status });
    const benchmark = `${name}, ${ROWS} rows`;
    return [
      { benchmark, metric: "time.cpu", unit: "s", value: cpu },
      { benchmark, metric: "memory", unit: "B", value: bytes },
    ];
  }),
);
