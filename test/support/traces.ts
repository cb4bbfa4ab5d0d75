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
