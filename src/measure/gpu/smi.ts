// Asks nvidia-smi and amd-smi about the GPUs. A program that is missing, fails or hangs gives no answer.

import { execFile } from "node:child_process";
import { asObject, asObjects, asText, isObject, type JsonObject } from "../../formats/input/json.js";
import type { Variables } from "../../model/workspace.js";

export interface Gpu {
  /** Its number, as the program lists it. */
  index: number;
  model: string;
  driver?: string;
  uuid?: string;
}

/** One GPU at one moment. Clocks are in MHz, and a figure that the GPU does not report is undefined. */
export interface Reading {
  index: number;
  /** In percent. */
  utilization?: number;
  clock?: number;
  maxClock?: number;
  memoryClock?: number;
  temperature?: number;
  /** What holds its clock down, other than idleness, a setting or the power cap. */
  throttles: string[];
  /** The power cap holds its clock down, or may do so. Any heavy kernel can cause that. */
  capped: boolean;
}

export interface GpuProcess {
  /** The index of the GPU that it runs on. */
  index: number;
  pid: number;
  name: string;
}

export interface Query {
  env: Variables;
  /** In seconds. */
  timeout: number;
  signal?: AbortSignal;
}

export interface Smi {
  program: string;
  list(query: Query): Promise<Gpu[]>;
  versions(query: Query): Promise<Record<string, string | undefined>>;
  readings(query: Query, gpus: Gpu[]): Promise<Reading[]>;
  processes(query: Query, gpus: Gpu[]): Promise<GpuProcess[]>;
}

/** What a program prints, or "". One that is stuck in a driver cannot be killed, so its end is not waited for. */
export function ask(program: string, args: string[], { env, timeout, signal }: Query): Promise<string> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve("");
    const end = (text: string) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abandon);
      resolve(text);
    };
    const child = execFile(program, args, { env, maxBuffer: 2 ** 25 }, (error, stdout) => end(error ? "" : stdout));
    const abandon = () => {
      child.kill("SIGKILL");
      for (const stream of child.stdio) stream?.destroy();
      child.unref();
      end("");
    };
    const timer = setTimeout(abandon, timeout * 1000);
    signal?.addEventListener("abort", abandon);
  });
}

/** A figure may be a number, text with a unit, `{ value, unit }`, or a word such as `[N/A]`. */
function figure(written: unknown): number | undefined {
  const number = Number.parseFloat(String(isObject(written) ? written.value : written));
  return Number.isFinite(number) ? number : undefined;
}

async function nvidiaTable(selection: string, query: Query): Promise<string[][]> {
  const text = await ask("nvidia-smi", [selection, "--format=csv,noheader,nounits"], query);
  return text.split("\n").map((line) => line.split(",").map((cell) => cell.trim()));
}

/** The bits of `clocks_throttle_reasons.active`, from nvml.h. The general 0x8 comes with either hardware cause. */
const NVIDIA_THROTTLES = { "thermal slowdown": 0x20 | 0x40, "power brake": 0x80, "hardware slowdown": 0x8 };
const NVIDIA_POWER_CAP = 0x4;

const nvidia: Smi = {
  program: "nvidia-smi",
  async list(query) {
    const rows = await nvidiaTable("--query-gpu=name,driver_version,uuid", query);
    return rows
      .filter(([model, driver]) => model && driver)
      .map(([model = "", driver, uuid], index) => ({ index, model, driver, uuid }));
  },
  versions: async (query) => ({
    cuda: /CUDA (?:UMD )?Version *: *(\d[\d.]*)/.exec(await ask("nvidia-smi", [], query))?.[1],
  }),
  async readings(query, gpus) {
    const fields = "uuid,utilization.gpu,clocks.sm,clocks.max.sm,clocks.mem,temperature.gpu";
    // Driver 535 renamed the field, and still takes its old name.
    let rows = await nvidiaTable(`--query-gpu=${fields},clocks_throttle_reasons.active`, query);
    if (!rows[0]?.[1]) rows = await nvidiaTable(`--query-gpu=${fields},clocks_event_reasons.active`, query);
    return rows.flatMap(([uuid, ...cells]) => {
      const index = gpus.find((gpu) => gpu.uuid === uuid)?.index;
      if (index === undefined) return [];
      const [utilization, clock, maxClock, memoryClock, temperature] = cells.map(figure);
      const bits = Number(cells[5]);
      const throttles = Object.entries(NVIDIA_THROTTLES).flatMap(([name, mask]) => (bits & mask ? name : []));
      const capped = Number.isNaN(bits) || Boolean(bits & NVIDIA_POWER_CAP);
      return {
        index,
        utilization,
        clock,
        maxClock,
        memoryClock,
        temperature,
        throttles: throttles.slice(0, 1),
        capped,
      };
    });
  },
  async processes(query, gpus) {
    const rows = await nvidiaTable("--query-compute-apps=gpu_uuid,pid,process_name", query);
    return rows.flatMap(([uuid, written, ...name]) => {
      const [index, pid] = [gpus.find((gpu) => gpu.uuid === uuid)?.index, figure(written)];
      return index === undefined || pid === undefined ? [] : { index, pid, name: name.join(",") };
    });
  },
};

/** One entry for each GPU. Newer versions wrap the list in `gpu_data`, and a warning may come before it. */
async function amdEntries(args: string[], query: Query): Promise<(JsonObject & { index: number })[]> {
  const text = await ask("amd-smi", [...args, "--json"], query);
  try {
    const document: unknown = JSON.parse(text.slice(text.search(/^[[{]/m)));
    const entries = asObjects(Array.isArray(document) ? document : asObject(document).gpu_data);
    return entries.map((entry, at) => ({ ...entry, index: figure(entry.gpu) ?? at }));
  } catch {
    return [];
  }
}

/** `throttle_status` is not used: it covers the power cap too, and some cards report it even when idle. */
const AMD_THROTTLES = {
  prochot_violation_status: "processor hot",
  socket_thermal_violation_status: "thermal slowdown",
  vr_thermal_violation_status: "hot voltage regulator",
  hbm_thermal_violation_status: "hot memory",
};

const amd: Smi = {
  program: "amd-smi",
  list: async (query) =>
    (await amdEntries(["static", "--asic", "--driver"], query)).flatMap(({ index, asic, driver }) => {
      const [model, { version, driver_version }] = [asText(asObject(asic).market_name), asObject(driver)];
      return model ? { index, model, driver: asText(version ?? driver_version) } : [];
    }),
  versions: async (query) => ({
    rocm: /ROCm version: *(\d[\w.]*)/.exec(await ask("amd-smi", ["version"], query))?.[1],
  }),
  // The flag for the violations differs between versions, and with no flag every version prints all that it has.
  readings: async (query) =>
    (await amdEntries(["metric"], query)).map(({ index, usage, clock, temperature, throttle }) => {
      const [core, memory] = [asObject(asObject(clock).gfx_0), asObject(asObject(clock).mem_0)];
      const violations = asObject(throttle);
      return {
        index,
        utilization: figure(asObject(usage).gfx_activity),
        clock: figure(core.clk),
        maxClock: figure(core.max_clk),
        memoryClock: figure(memory.clk),
        temperature: figure(asObject(temperature).hotspot),
        throttles: Object.entries(AMD_THROTTLES).flatMap(([key, name]) => (violations[key] === "ACTIVE" ? name : [])),
        capped: violations.ppt_violation_status !== "NOT ACTIVE",
      };
    }),
  processes: async (query) =>
    (await amdEntries(["process"], query)).flatMap(({ index, process_list }) =>
      asObjects(process_list).flatMap(({ process_info }) => {
        const { pid, name, mem_usage } = asObject(process_info);
        const id = figure(pid);
        // A process that has only opened the driver is listed on every GPU, with no memory.
        return id === undefined || figure(mem_usage) === 0 ? [] : { index, pid: id, name: asText(name) ?? "" };
      }),
    ),
};

export const SMIS = [nvidia, amd];
