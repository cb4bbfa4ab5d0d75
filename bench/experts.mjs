// experts.mjs [RANKS]: `experts` on 64 ranks by 58 layers by 100 iterations by 256 experts, which is 790 MB.

import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const RANKS = Number(process.argv[2] ?? 64);
const [LAYERS, ITERATIONS, EXPERTS] = [58, 100, 256];
const TENSORS = LAYERS * ITERATIONS;

const data = Buffer.alloc(TENSORS * EXPERTS * 8);
for (let at = 0; at < TENSORS * EXPERTS; at++) data.writeUInt32LE((at * at) % 61, at * 8);

/** Each rank's header differs, so that none is spared its parsing. */
function rankFile(rank) {
  const entries = times(TENSORS, (at) => [
    `${100 + Math.floor(at / LAYERS)}_${3 + (at % LAYERS)}`,
    { dtype: "I64", shape: [EXPERTS], data_offsets: [at * EXPERTS * 8, (at + 1) * EXPERTS * 8] },
  ]);
  const header = Buffer.from(JSON.stringify({ __metadata__: { rank: String(rank) }, ...Object.fromEntries(entries) }));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, data]);
}

save("meta_info.json", JSON.stringify({ num_experts: EXPERTS, num_experts_per_token: 8 }));
for (let rank = 0; rank < RANKS; rank++) save(`rank${rank}.safetensors`, rankFile(rank));

const runs = times(3, () => timeNode([CLI, "experts", scratch]));
const benchmark = `experts ${RANKS} ranks`;
report([
  { benchmark, metric: "time", unit: "s", samples: runs.map(({ seconds }) => seconds) },
  // Steadier on a busy machine.
  { benchmark, metric: "time.cpu", unit: "s", samples: runs.map(({ cpu }) => cpu), side: true },
  { benchmark, metric: "memory", unit: "B", samples: runs.map(({ bytes }) => bytes) },
]);
