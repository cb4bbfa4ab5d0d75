import type { CustomFormat } from "../model/custom-format.js";
import { PacegateError } from "../model/error.js";
import type { ReadOptions } from "../model/options.js";
import { closest } from "../model/suggest.js";
import { quoted } from "../model/words.js";
import { adaptCustomFormat } from "./custom.js";
import type { Format } from "./format.js";
import { aiperf } from "./readers/aiperf.js";
import { benchmarkDotNet } from "./readers/benchmarkdotnet.js";
import { benchmarkjs } from "./readers/benchmarkjs.js";
import { bmf } from "./readers/bmf.js";
import { catch2 } from "./readers/catch2.js";
import { criterionDir } from "./readers/criterion-dir.js";
import { criterionText } from "./readers/criterion-text.js";
import { customJson } from "./readers/custom-json.js";
import { sglangExperts, trtllmExperts } from "./readers/experts.js";
import { flagscaleGold } from "./readers/flagscale-gold.js";
import { flagscaleInference } from "./readers/flagscale-inference.js";
import { go } from "./readers/go.js";
import { googleBenchmark } from "./readers/google-benchmark.js";
import { hfTrainerState } from "./readers/hf-trainer-state.js";
import { hyperfine } from "./readers/hyperfine.js";
import { iaiCallgrind } from "./readers/iai-callgrind.js";
import { jmh } from "./readers/jmh.js";
import { julia } from "./readers/julia.js";
import { kineto } from "./readers/kineto.js";
import { libtest } from "./readers/libtest.js";
import { llamaBench } from "./readers/llama-bench.js";
import { luau } from "./readers/luau.js";
import { markdown } from "./readers/markdown.js";
import { megatron } from "./readers/megatron.js";
import { megatronGolden } from "./readers/megatron-golden.js";
import { megatronPerf } from "./readers/megatron-perf.js";
import { mlperfLoadgen } from "./readers/mlperf-loadgen.js";
import { ncclTests } from "./readers/nccl-tests.js";
import { nvbench } from "./readers/nvbench.js";
import { pacegate } from "./readers/pacegate.js";
import { pytestBenchmark } from "./readers/pytest-benchmark.js";
import { regex } from "./readers/regex.js";
import { sglang } from "./readers/sglang.js";
import { table } from "./readers/table.js";
import { tensorrtLlm, tensorrtLlmResults } from "./readers/tensorrt-llm.js";
import { torchtitan } from "./readers/torchtitan.js";
import { triton } from "./readers/triton.js";
import { trtllmBench } from "./readers/trtllm-bench.js";
import { vitest } from "./readers/vitest.js";
import { vllmConsole } from "./readers/vllm-console.js";
import { vllmLatency } from "./readers/vllm-latency.js";
import { vllmServe } from "./readers/vllm-serve.js";
import { vllmThroughput } from "./readers/vllm-throughput.js";

/** Every format, in the order in which they are tried: those with the loosest shape come last. */
export const FORMATS: Format[] = [
  pacegate,
  regex,
  // General harnesses that write JSON.
  pytestBenchmark,
  googleBenchmark,
  hyperfine,
  jmh,
  benchmarkDotNet,
  vitest,
  julia,
  // General harnesses that print text.
  libtest,
  criterionText,
  criterionDir,
  iaiCallgrind,
  go,
  catch2,
  benchmarkjs,
  luau,
  // Inference.
  vllmServe,
  vllmLatency,
  vllmThroughput,
  vllmConsole,
  sglang,
  trtllmBench,
  aiperf,
  mlperfLoadgen,
  flagscaleInference,
  llamaBench,
  // Expert load.
  trtllmExperts,
  sglangExperts,
  // Training.
  megatron,
  torchtitan,
  hfTrainerState,
  kineto,
  // Kernels and links.
  nvbench,
  ncclTests,
  // Golden files.
  tensorrtLlmResults,
  tensorrtLlm,
  flagscaleGold,
  megatronGolden,
  megatronPerf,
  // Shapes without a marker of their own.
  markdown,
  customJson,
  bmf,
  table,
  triton,
];

const namesOf = ({ name, aliases = [] }: Format) => [name.toLowerCase(), ...aliases];

/** The user's own formats, and then the built-in ones. */
function withCustom(custom: CustomFormat[]): Format[] {
  const formats = custom.map(adaptCustomFormat);
  const taken = new Set(["auto", ...FORMATS.flatMap(namesOf)]);
  for (const { name } of formats) {
    if (taken.has(name.toLowerCase())) {
      throw new PacegateError(`there is already a format called ${quoted(name)}. Give yours another name.`);
    }
    taken.add(name.toLowerCase());
  }
  return [...formats, ...FORMATS];
}

/** The formats to try: the one that `--format` names, or all. */
export function formatsFor({ format: name, extract, formats = [] }: ReadOptions): Format[] {
  const all = withCustom(formats);
  if (name === undefined || name === "auto") return all.filter((format) => format !== regex || extract?.length);
  const named = all.filter((format) => namesOf(format).includes(name.toLowerCase()));
  if (named.length > 0) return named;
  const names = all.map((format) => format.name);
  const guess = closest(name, names);
  const advice = guess ? `Did you mean ${guess}?` : `The formats are ${names.join(", ")}.`;
  throw new PacegateError(`there is no format ${quoted(name)}. ${advice}`);
}
