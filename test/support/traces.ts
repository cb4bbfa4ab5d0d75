// Small PyTorch profiler traces. Times are in microseconds.

export type TraceEvent = { ts: number } & Record<string, unknown>;

export function event(cat: string, name: string, ts: number, dur: number, args = {}, tid = 1): TraceEvent {
  return { ph: "X", cat, name, pid: 1, tid, ts, dur, args };
}

export const range = (name: string, ts: number, dur: number, tid = 1) =>
  event("user_annotation", name, ts, dur, {}, tid);
export const step = (number: number, ts: number, dur: number) => range(`ProfilerStep#${number}`, ts, dur);
export const gloo = (kind: string, ts: number, dur: number) => range(`gloo:${kind}`, ts, dur, 2);
export const kernel = (name: string, ts: number, dur: number, args = {}) => event("kernel", name, ts, dur, args, 7);
export const launch = (ts: number, correlation: number) =>
  event("cuda_runtime", "cudaLaunchKernel", ts, 1, { correlation });

/** A call in a trace. Its own `us` come first, then its calls. `gpu` is a kernel or copy that it launches. */
export interface Call {
  name: string;
  us?: number;
  inputs?: [string, number[]];
  gpu?: [string, number];
  calls?: Call[];
}

export const python = (name: string, ...calls: Call[]): Call => ({ name, calls });

/** The trace of a model whose every step is these calls. Names are written as PyTorch does: "model.py(12): forward". */
export function modelTrace(calls: Call[], { steps = 4, pace = 1, gpu = "NVIDIA H100", runtime = "cuda" } = {}): string {
  const traceEvents: TraceEvent[] = [];
  let [now, correlation] = [0, 0];
  const run = ({ name, us = 1, inputs, gpu: work, calls: inner = [] }: Call) => {
    const start = now;
    now += us * pace;
    if (work) {
      const args = { correlation: ++correlation };
      traceEvents.push(event("cuda_runtime", `${runtime}LaunchKernel`, start, 0.5, args));
      traceEvents.push(event(/^Memcpy/.test(work[0]) ? "gpu_memcpy" : "kernel", work[0], now, work[1] * pace, args, 7));
      now += work[1] * pace;
    }
    inner.forEach(run);
    const category = name.includes("::") ? "cpu_op" : name.startsWith(runtime) ? "cuda_runtime" : "python_function";
    const args = inputs ? { "Input type": [inputs[0]], "Input Dims": [inputs[1]] } : {};
    traceEvents.push(event(category, name, start, now - start, args));
  };
  for (let at = 0; at < steps; at++) {
    const start = now;
    calls.forEach(run);
    traceEvents.push(step(at, start, now - start));
  }
  return JSON.stringify({ schemaVersion: 1, deviceProperties: [{ name: gpu }], traceEvents });
}

/** A file for each rank. Each has a clock of its own, and its events are out of order. */
export function job(ranks: TraceEvent[][], { folder = "job", info = {} } = {}): Record<string, string> {
  const files = ranks.map((events, rank) => {
    const traceEvents = events.map((one) => ({ ...one, ts: one.ts + rank * 1e9 })).reverse();
    const distributedInfo = { rank, world_size: ranks.length, ...info };
    const trace = { schemaVersion: 1, distributedInfo, user: "ada", traceEvents, traceName: "/home/ada/node-7.json" };
    return [`${folder}/rank${rank}.json`, JSON.stringify(trace)];
  });
  return Object.fromEntries(files);
}

/** Steps in which each rank computes for so long, and then all meet in an all-reduce that takes 100 µs. */
export function lockstep(computes: number[], steps = 3): TraceEvent[][] {
  const length = Math.max(...computes) + 100;
  return computes.map((compute) =>
    Array.from({ length: steps }, (_, at) => [
      step(at + 1, at * length, length),
      event("cpu_op", "aten::mm", at * length, compute),
      gloo("all_reduce", at * length + compute, length - compute),
    ]).flat(),
  );
}
