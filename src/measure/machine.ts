// What this machine is, so that unlike runs are not compared as equals.

import { execFile } from "node:child_process";
import { arch, cpus, platform, totalmem } from "node:os";
import { TIMING_SWITCHES } from "../model/environment.js";
import type { Variables } from "../model/workspace.js";

type Facts = Record<string, string>;

interface Gpu {
  model: string;
  driver?: string;
  uuid?: string;
}

function ask(program: string, args: string[], env: Variables): Promise<string> {
  return new Promise((resolve) =>
    execFile(program, args, { env, timeout: 20_000 }, (error, stdout) => resolve(error ? "" : stdout)),
  );
}

async function nvidiaGpus(env: Variables): Promise<Gpu[]> {
  const table = await ask("nvidia-smi", ["--query-gpu=name,driver_version,uuid", "--format=csv,noheader"], env);
  return table.split("\n").flatMap((line) => {
    const [model, driver, uuid] = line.split(",").map((cell) => cell.trim());
    return model && driver ? { model, driver, uuid } : [];
  });
}

/** Newer versions wrap the list in `gpu_data`, and older ones call the version `driver_version`. */
async function amdGpus(env: Variables): Promise<Gpu[]> {
  type Entry = { asic?: { market_name?: string }; driver?: { version?: string; driver_version?: string } };
  const text = await ask("amd-smi", ["static", "--asic", "--driver", "--json"], env);
  try {
    const document: Entry[] | { gpu_data: Entry[] } = JSON.parse(text.slice(text.search(/^[[{]/m)));
    return (Array.isArray(document) ? document : document.gpu_data).flatMap(({ asic, driver }) =>
      asic?.market_name ? { model: asic.market_name, driver: driver?.version ?? driver?.driver_version } : [],
    );
  } catch {
    return [];
  }
}

export async function findGpus(env: Variables): Promise<Gpu[]> {
  return (await Promise.all([nvidiaGpus(env), amdGpus(env)])).flat();
}

function visible(gpus: Gpu[], variables: Variables): Gpu[] {
  const chosen = variables.HIP_VISIBLE_DEVICES ?? variables.ROCR_VISIBLE_DEVICES ?? variables.CUDA_VISIBLE_DEVICES;
  if (chosen === undefined) return gpus;
  const found = (name: string) =>
    /^-?\d+$/.test(name) ? gpus[Number(name)] : (gpus.find(({ uuid }) => uuid?.startsWith(name)) ?? gpus[0]);
  return chosen.split(",").flatMap((name) => (name.trim() && found(name.trim())) || []);
}

/** The machine as a command with these variables sees it. */
export function describeMachine(all: Gpu[], variables: Variables): Facts {
  const [gpus, cores] = [visible(all, variables), cpus()];
  const facts = {
    gpu: [...new Set(gpus.map(({ model }) => model))].sort().join(" + "),
    gpu_count: gpus.length,
    driver: gpus[0]?.driver,
    cpu: cores[0]?.model.trim().replace(/\s+/g, " "),
    cpu_count: cores.length,
    memory: `${Math.round(totalmem() / 2 ** 30)} GiB`,
    arch: arch(),
    os: platform(),
    ...Object.fromEntries(TIMING_SWITCHES.map((name) => [name, variables[name]])),
  };
  return Object.fromEntries(Object.entries(facts).flatMap(([key, fact]) => (fact ? [[key, String(fact)]] : [])));
}
