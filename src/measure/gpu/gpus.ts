// This machine's GPUs: which of them a command can see, and sampling them while it runs.

import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { GpuState } from "../../model/run.js";
import type { Variables } from "../../model/workspace.js";
import { isOwnProcess } from "../process-tree.js";
import { gpuStateOf, type Sample } from "./health.js";
import { type Gpu, type Query, SMIS, type Smi } from "./smi.js";

/** In seconds. Without persistence mode, the first query has to wait for the driver to load. */
const TIMEOUT = { first: 20, later: 10 };
/** In milliseconds. After a sample the pause is at least `share` times as long, so that a slow program costs little. */
const PAUSE = { first: 250, later: 1000, share: 9 };
/** Sampling ends once this many samples in a row have failed. */
const MAX_FAILURES = 3;
/** NVIDIA's MPS server runs the work of other processes, so it does not count as sharing the GPU. */
const MPS_SERVER = /nvidia-cuda-mps/;

export class Gpus {
  readonly warnings = new Set<string>();
  private failures = 0;

  private constructor(
    private readonly env: Variables,
    private readonly smi?: Smi,
    private readonly all: Gpu[] = [],
    /** The version of CUDA or ROCm. */
    readonly versions: Record<string, string | undefined> = {},
    /** The processes that were on them before pacegate had started anything. */
    private readonly earlier = new Set<number>(),
  ) {}

  static async find(env: Variables): Promise<Gpus> {
    const lists = await Promise.all(SMIS.map((smi) => smi.list({ env, timeout: TIMEOUT.first })));
    const at = lists.findIndex((list) => list.length > 0);
    const [smi, all, query] = [SMIS[at], lists[at], { env, timeout: TIMEOUT.later }];
    if (!smi || !all) return new Gpus(env);
    const [versions, processes] = await Promise.all([smi.versions(query), smi.processes(query, all)]);
    return new Gpus(env, smi, all, versions, new Set(processes.map(({ pid }) => pid)));
  }

  /** The GPUs that a command with these variables can use. */
  visibleTo(variables: Variables): Gpu[] {
    const { HIP_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, CUDA_VISIBLE_DEVICES } = variables;
    // HIP numbers the devices that ROCr has left it.
    const filters =
      this.smi?.program === "amd-smi"
        ? [ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES ?? CUDA_VISIBLE_DEVICES]
        : [CUDA_VISIBLE_DEVICES];
    return filters.reduce((gpus, chosen) => {
      const found = (name: string) =>
        /^-?\d+$/.test(name) ? gpus[Number(name)] : (gpus.find(({ uuid }) => uuid?.startsWith(name)) ?? gpus[0]);
      return chosen?.split(",").flatMap((name) => (name.trim() && found(name.trim())) || []) ?? gpus;
    }, this.all);
  }

  private async sample(smi: Smi, query: Query): Promise<Sample[]> {
    const [readings, listed] = await Promise.all([smi.readings(query, this.all), smi.processes(query, this.all)]);
    const processes = listed
      .filter(({ name }) => !MPS_SERVER.test(name))
      .map((one): Sample["processes"][number] => ({
        ...one,
        owner: this.earlier.has(one.pid) ? "earlier" : isOwnProcess(one.pid) ? "own" : "unknown",
      }));
    return readings.map((reading) => ({
      ...reading,
      processes: processes.filter(({ index }) => index === reading.index),
    }));
  }

  private async sampleUntil(signal: AbortSignal, smi: Smi, visible: Gpu[], log: string): Promise<Sample[]> {
    const samples: Sample[] = [];
    for (let pause = PAUSE.first; this.failures < MAX_FAILURES; ) {
      await sleep(pause, undefined, { signal }).catch(() => {});
      const start = performance.now();
      const all = await this.sample(smi, { env: this.env, timeout: TIMEOUT.later, signal });
      if (signal.aborted) return samples;
      pause = Math.max(PAUSE.later, PAUSE.share * (performance.now() - start));
      this.failures = all.length > 0 ? 0 : this.failures + 1;
      const own = all.filter(({ index }) => visible.some((gpu) => gpu.index === index));
      samples.push(...own);
      appendFileSync(log, own.map(describeSample).join(""));
    }
    this.warnings.add(`${smi.program} keeps failing or hanging, so a throttled or shared GPU would go unnoticed.`);
    return samples;
  }

  /** Samples the GPUs that these variables show for as long as the work takes, and writes each sample to the log. */
  async watch<T>(variables: Variables, log: string, work: () => Promise<T>): Promise<[T, GpuState | undefined]> {
    const visible = this.visibleTo(variables);
    if (!this.smi || visible.length === 0) return [await work(), undefined];
    const done = new AbortController();
    const samples = this.sampleUntil(done.signal, this.smi, visible, log).catch(() => []);
    const result = await work().finally(() => done.abort());
    return [result, gpuStateOf(await samples)];
  }
}

function describeSample({ index, utilization, clock, memoryClock, temperature, throttles, processes }: Sample): string {
  const figures = `${utilization ?? "?"}% busy, ${clock ?? "?"} MHz, memory ${memoryClock ?? "?"} MHz, ${temperature ?? "?"} °C`;
  const rest = [...throttles, ...processes.map(({ pid, owner }) => `process ${pid} (${owner})`)];
  return `${new Date().toISOString()} GPU ${index}: ${[figures, ...rest].join(", ")}\n`;
}
