// What this machine is, so that unlike runs are not compared as equals.

import { arch, cpus, platform, totalmem } from "node:os";
import { TIMING_SWITCHES } from "../model/environment.js";
import type { Variables } from "../model/workspace.js";
import type { Gpus } from "./gpu/gpus.js";
import { ask } from "./gpu/smi.js";

type Facts = Record<string, string>;

const known = (facts: Record<string, string | number | undefined>): Facts =>
  Object.fromEntries(Object.entries(facts).flatMap(([key, fact]) => (fact ? [[key, String(fact)]] : [])));

/** The machine as a command with these variables sees it. */
export function describeMachine(all: Gpus, variables: Variables): Facts {
  const [gpus, cores] = [all.visibleTo(variables), cpus()];
  return known({
    gpu: [...new Set(gpus.map(({ model }) => model))].sort().join(" + "),
    gpu_count: gpus.length,
    driver: gpus[0]?.driver,
    cpu: cores[0]?.model.trim().replace(/\s+/g, " "),
    cpu_count: cores.length,
    memory: `${Math.round(totalmem() / 2 ** 30)} GiB`,
    arch: arch(),
    os: platform(),
    ...Object.fromEntries(TIMING_SWITCHES.map((name) => [name, variables[name]])),
  });
}

/** This script reads the package's metadata, since importing PyTorch takes seconds. */
const TORCH_VERSION = "import importlib.metadata as m; print(m.version('torch'))";

/** The versions of CUDA or ROCm and of PyTorch, for a command that can see a GPU. */
export async function describeSoftware(gpus: Gpus, env: Variables): Promise<Facts> {
  if (gpus.visibleTo(env).length === 0) return {};
  const askPython = (python: string) => ask(python, ["-c", TORCH_VERSION], { env, timeout: 10 });
  const printed = (await askPython("python")) || (await askPython("python3"));
  return known({ ...gpus.versions, pytorch: /^\d\S*/m.exec(printed)?.[0] });
}
