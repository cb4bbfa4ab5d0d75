import { PacegateError } from "../model/error.js";
import type { CustomFormat, ReadOptions } from "../model/reading.js";
import { closest } from "../model/text/suggest.js";
import { quoted } from "../model/text/words.js";
import { adaptCustomFormat } from "./custom.js";
import type { Format } from "./format.js";
import { flagscaleGold } from "./golden/flagscale-gold.js";
import { megatronGolden } from "./golden/megatron-golden.js";
import { megatronPerf } from "./golden/megatron-perf.js";
import { pacegate } from "./golden/pacegate.js";
import { tensorrtLlm, tensorrtLlmResults } from "./golden/tensorrt-llm.js";
import { lmEval } from "./readers/accuracy/lm-eval.js";
import { bmf } from "./readers/generic/bmf.js";
import { customJson } from "./readers/generic/custom-json.js";
import { markdown } from "./readers/generic/markdown.js";
import { printed } from "./readers/generic/printed.js";
import { records } from "./readers/generic/records.js";
import { regex } from "./readers/generic/regex.js";
import { table } from "./readers/generic/table.js";
import { sglangExperts, trtllmExperts } from "./readers/gpu/experts.js";
import { kineto } from "./readers/gpu/kineto.js";
import { ncclTests } from "./readers/gpu/nccl-tests.js";
import { nvbench } from "./readers/gpu/nvbench.js";
import { triton } from "./readers/gpu/triton.js";
import { aiperf } from "./readers/inference/aiperf.js";
import { flagscaleInference } from "./readers/inference/flagscale-inference.js";
import { llamaBench } from "./readers/inference/llama-bench.js";
import { mlperfLoadgen } from "./readers/inference/mlperf-loadgen.js";
import { sglang } from "./readers/inference/sglang.js";
import { trtllmBench } from "./readers/inference/trtllm-bench.js";
import { vllmConsole } from "./readers/inference/vllm-console.js";
import { vllmLatency } from "./readers/inference/vllm-latency.js";
import { vllmServe } from "./readers/inference/vllm-serve.js";
import { vllmThroughput } from "./readers/inference/vllm-throughput.js";
import { fio } from "./readers/load/fio.js";
import { k6 } from "./readers/load/k6.js";
import { locust } from "./readers/load/locust.js";
import { wrk } from "./readers/load/wrk.js";
import { asv } from "./readers/microbenchmarks/asv.js";
import { benchmarkDotNet } from "./readers/microbenchmarks/benchmarkdotnet.js";
import { benchmarkjs } from "./readers/microbenchmarks/benchmarkjs.js";
import { catch2 } from "./readers/microbenchmarks/catch2.js";
import { criterionDir } from "./readers/microbenchmarks/criterion-dir.js";
import { criterionText } from "./readers/microbenchmarks/criterion-text.js";
import { divan } from "./readers/microbenchmarks/divan.js";
import { go } from "./readers/microbenchmarks/go.js";
import { googleBenchmark } from "./readers/microbenchmarks/google-benchmark.js";
import { hyperfine } from "./readers/microbenchmarks/hyperfine.js";
import { iaiCallgrind } from "./readers/microbenchmarks/iai-callgrind.js";
import { jmh } from "./readers/microbenchmarks/jmh.js";
import { julia } from "./readers/microbenchmarks/julia.js";
import { libtest } from "./readers/microbenchmarks/libtest.js";
import { luau } from "./readers/microbenchmarks/luau.js";
import { nanobench } from "./readers/microbenchmarks/nanobench.js";
import { pyperf } from "./readers/microbenchmarks/pyperf.js";
import { pytestBenchmark } from "./readers/microbenchmarks/pytest-benchmark.js";
import { torchBenchmark } from "./readers/microbenchmarks/torch-benchmark.js";
import { vitest } from "./readers/microbenchmarks/vitest.js";
import { hfTrainerState } from "./readers/training/hf-trainer-state.js";
import { megatron } from "./readers/training/megatron.js";
import { torchtitan } from "./readers/training/torchtitan.js";

/** The built-in formats, in the order in which they are tried: the least specific come last. */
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
  pyperf,
  asv,
  // General harnesses that print text.
  libtest,
  criterionText,
  criterionDir,
  iaiCallgrind,
  go,
  catch2,
  benchmarkjs,
  luau,
  nanobench,
  divan,
  torchBenchmark,
  // Load generators.
  k6,
  wrk,
  locust,
  fio,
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
  // Accuracy.
  lmEval,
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
  // Generic layouts, which no marker identifies.
  markdown,
  customJson,
  bmf,
  table,
  triton,
  records,
  printed,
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
