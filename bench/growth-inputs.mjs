// The made-up inputs of growth.mjs. Each function gives the content of one file.

import { times } from "./measure.mjs";

let seed = 1;
/** Between 1 and 1.04. */
function jitter() {
  seed = (seed * 48271) % 2147483647;
  return 1 + seed / 2147483647 / 25;
}

const figure = (at, slowdown = 1) => Number(((40 + (at % 911)) * slowdown * jitter()).toFixed(3));
const nameAt = (at) => `moe_gemm/bf16/token=${at >> 4}/dim=${128 * (1 + (at % 16))}`;
const json = (document) => JSON.stringify(document, null, 2);
const keyed = (count, entry) => Object.fromEntries(times(count, entry));

/** A kernel table. `extra` adds a column to each row's identity, and so renames it. */
export function table(rows, { slowdown, first = 0, extra = false } = {}) {
  const line = (at) => `${extra ? "Silu," : ""}bf16,${at >> 4},${128 * (1 + (at % 16))},${figure(at, slowdown)}\n`;
  return `${extra ? "act_type," : ""}dtype,token,inter_dim,us\n${times(rows, (at) => line(first + at)).join("")}`;
}

/** A table with one parameter, of which each row has another value. */
export const sweep = (rows, slowdown) => `token,us\n${times(rows, (at) => `${at},${figure(at, slowdown)}\n`).join("")}`;

/** pacegate's own JSON. */
export function results(rows, { slowdown, samples, golden, metrics = false } = {}) {
  const measurements = times(rows, (at) => ({
    benchmark: metrics ? "suite" : nameAt(at),
    metric: metrics ? `time.${at}` : "time",
    unit: "us",
    ...(samples ? { samples: times(samples, () => figure(at, slowdown)) } : { value: figure(at, slowdown) }),
  }));
  return json({ version: 1, golden, measurements });
}

export const benches = (rows, slowdown) =>
  times(rows, (at) => ({ name: nameAt(at), value: figure(at, slowdown), unit: "us" }));

export function googleBenchmark(rows, slowdown) {
  const benchmarks = times(rows, (at) => {
    const [name, time] = [nameAt(at >> 2), figure(at >> 2, slowdown)];
    const repetition = { run_type: "iteration", repetitions: 4, repetition_index: at % 4, iterations: 100 };
    return { name, run_name: name, ...repetition, real_time: time, cpu_time: time, time_unit: "us" };
  });
  return json({ context: { num_cpus: 8 }, benchmarks });
}

export function pytestBenchmark(rows, slowdown) {
  const benchmarks = times(rows, (at) => {
    const [name, median] = [`test_gemm[${at}]`, figure(at, slowdown)];
    return { name, fullname: `test_moe.py::${name}`, params: { token: at }, stats: { median, mean: median } };
  });
  return json({ machine_info: {}, benchmarks });
}

export const goOutput = (rows, slowdown) =>
  times(rows, (at) => `BenchmarkGemm/token=${at}-8 \t 100 \t ${figure(at, slowdown)} ns/op\n`).join("");

export function megatronLog(steps, slowdown) {
  const line = (at) =>
    ` iteration ${at + 1}/ ${steps} | consumed samples: ${256 * (at + 1)} | elapsed time per iteration (ms): ${figure(900, slowdown)} | lm loss: 1.05E+01 |\n`;
  return times(steps, line).join("");
}

export function tensorrtLlm(rows, slowdown) {
  const line = (at) => `llama-${at},INFERENCE_TIME,${figure(at, slowdown)},0.1,0\n`;
  return `perf_case_name,metric_type,perf_metric,threshold,absolute_threshold\n${times(rows, line).join("")}`;
}

export function flagscale(metrics, slowdown) {
  const gold = (at) => [`phase ${at}:`, { values: times(10, () => figure(at, slowdown)) }];
  return json({ cuda: { a100: keyed(metrics, gold) } });
}

export function megatronSteps(steps, slowdown) {
  const values = keyed(steps, (at) => [at + 1, figure(0, slowdown)]);
  const gold = { start_step: 1, end_step: steps, step_interval: 1, values };
  return json({ "iteration-time": gold, "mem-allocated-bytes": gold });
}

export const megatronRequests = (requests, slowdown) =>
  json(keyed(requests, (at) => [at, { input_prompt: "", generated_tokens: [1], latency: figure(at, slowdown) }]));

export const megatronBatches = (batches, slowdown) =>
  json({ h100: keyed(batches, (at) => [`batch_${at}`, { avg_latency_ms: figure(at, slowdown) }]) });

/** github-action-benchmark's history. Every third series has a step. */
export function dataJs(series, commits) {
  const entries = commits.map((id, run) => ({
    commit: { id },
    date: 1.7e12 + run * 36e5,
    tool: "customSmallerIsBetter",
    benches: benches(series).map((bench, at) =>
      at % 3 === 0 && run > (at * 7) % commits.length ? { ...bench, value: bench.value * 1.3 } : bench,
    ),
  }));
  return `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Benchmark: entries } })}`;
}

/** One rank's expert statistics. */
export function safetensors(rank, { layers, iterations, experts }) {
  const bytes = experts * 8;
  const tensors = keyed(layers * iterations, (at) => [
    `${Math.floor(at / layers)}_${at % layers}`,
    { dtype: "I64", shape: [experts], data_offsets: [at * bytes, (at + 1) * bytes] },
  ]);
  const header = Buffer.from(JSON.stringify(tensors));
  const [length, data] = [Buffer.alloc(8), Buffer.alloc(layers * iterations * bytes)];
  length.writeUInt32LE(header.length);
  for (let at = 0; at < data.length; at += 8) data.writeUInt32LE((at * at + rank) % 61, at);
  return Buffer.concat([length, header, data]);
}

/** One rank's trace, in which every fifth kernel is a collective of all the ranks. */
export function trace(rank, { ranks, kernels, names = 300, steps = 10 }) {
  const group = { "Collective name": "allreduce", "Process Group Name": "0" };
  const event = (cat, name, ts, dur, args) => ({ ph: "X", cat, name, pid: 1, tid: 7, ts, dur, args });
  const length = (50 * kernels) / steps;
  const traceEvents = [
    ...times(steps, (at) => event("user_annotation", `ProfilerStep#${at}`, at * length, length)),
    ...times(kernels, (at) =>
      at % 5
        ? event("kernel", `gemm_tile_${at % names}`, at * 50, 30 * jitter(), { device: 0, stream: 7 })
        : event("kernel", "ncclDevKernel_AllReduce_Sum", at * 50, 40 * jitter(), { device: 0, stream: 7, ...group }),
    ),
  ];
  const distributedInfo = { backend: "nccl", rank, world_size: ranks };
  return JSON.stringify({ schemaVersion: 1, distributedInfo, traceEvents });
}
