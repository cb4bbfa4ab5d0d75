// compare.mjs [ROWS...]: `compare` on kernel tables, timed in turn with Node's start or with a bare join.

import { CLI, report, save, timeNode, times } from "./measure.mjs";

/** One shape in a hundred is slower by this factor. */
function table(rows, slowdown) {
  const lines = times(rows, (row) => {
    const us = (40 + (row % 911)) * (row % 100 === 7 ? slowdown : 1 + ((row * slowdown) % 5) / 250);
    const shape = `torch.bfloat16,${Math.floor(row / 20)},7168,${128 * (1 + (row % 20))},256,8,ActivationType.Silu`;
    return `${shape},${us.toFixed(3)},moe_gemm_${row % 32}x128\n`;
  });
  return save(
    `${slowdown}.csv`,
    `dtype,token,model_dim,inter_dim,expert,topk,act_type,us,kernelName1\n${lines.join("")}`,
  );
}

// The least that a comparison must do, with no quoting, checks or report.
const BARE_JOIN = `
  const load = (file) => new Map(require("fs").readFileSync(file, "utf8").split("\\n").map((line) => {
    const cells = line.split(",");
    return [cells.slice(0, 7).join(), Number(cells[7])];
  }));
  const before = load(process.argv[1]);
  let slower = 0;
  for (const [shape, us] of load(process.argv[2])) if (us > 1.15 * before.get(shape)) slower++;
  console.log(slower);`;

function measure(rows) {
  const files = [table(rows, 1), table(rows, 2)];
  const [floor, metric] =
    rows < 10_000 ? [["-e", "0"], "over Node's start"] : [["-e", BARE_JOIN, ...files], "over a bare join"];
  const pairs = times(rows < 10_000 ? 21 : rows < 500_000 ? 5 : 3, () => [
    timeNode([CLI, "compare", ...files], { status: 1 }),
    timeNode(floor),
  ]);
  const benchmark = `compare ${rows} rows`;
  return [
    { benchmark, metric: "time", unit: "s", samples: pairs.map(([ours]) => ours.seconds) },
    { benchmark, metric: "memory", unit: "B", samples: pairs.map(([ours]) => ours.bytes) },
    {
      benchmark,
      metric,
      unit: "x",
      better: "lower",
      samples: pairs.map(([ours, bare]) => ours.seconds / bare.seconds),
    },
  ];
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 100_000, 1_000_000];
report(sizes.flatMap(measure));
