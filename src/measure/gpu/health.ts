// What the samples of one command say of its GPUs: whether they were throttled or shared, and at what clock they ran.

import { basename } from "node:path";
import { groupBy } from "../../model/group.js";
import type { GpuState } from "../../model/run.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import { listed, plural, quoted } from "../../model/text/words.js";
import { mean } from "../../stats/quantiles.js";
import type { GpuProcess, Reading } from "./smi.js";

export interface Sample extends Reading {
  /** `own` descends from pacegate. `earlier` was there before anything was started. `unknown` is neither. */
  processes: (GpuProcess & { owner: "own" | "earlier" | "unknown" })[];
}

/** Utilization in percent. Below `busy` a low clock is only idleness, and below `loaded` it may be. */
const UTILIZATION = { busy: 10, loaded: 50 };
/** A fault that can explain less than this is not reported. */
const LEAST_SLOWDOWN = 0.02;

type Fault = Required<Pick<GpuState, "fault" | "slowdown">>;

function throttling(samples: Sample[]): Fault | undefined {
  const busy = samples.filter(({ utilization = 100, clock }) => clock && utilization >= UTILIZATION.busy);
  const [slow, free] = [busy.filter((one) => one.throttles[0]), busy.filter((one) => !one.throttles[0])];
  const clockOf = (some: Sample[]) => mean(some.map(({ clock = 0 }) => clock));
  const usual = free.length > 0 ? clockOf(free) : slow[0]?.maxClock;
  if (!slow[0] || !usual) return undefined;
  const reasons = [...new Set(slow.flatMap(({ throttles }) => throttles))];
  const hottest = Math.max(...slow.map(({ temperature = 0 }) => temperature));
  const why = [...reasons, ...(hottest > 0 ? [`${hottest} °C`] : [])].join(", ");
  const part = free.length > 0 ? ` in ${slow.length} of ${busy.length} samples` : "";
  return {
    fault: `throttled from ${Math.round(usual)} to ${Math.round(clockOf(slow))} MHz${part} (${why})`,
    slowdown: usual / clockOf(busy) - 1,
  };
}

/** Processes take turns on a GPU, so each other one can add the benchmark's own time again. */
function sharing(samples: Sample[], isOther: (process: Sample["processes"][number]) => boolean): Fault | undefined {
  // A GPU that is split by MIG reports no utilization, and its instances do not take turns.
  const active = samples.filter((one) => one.utilization !== undefined && !one.processes.every(isOther));
  const others = active.map(({ processes }) => processes.filter(isOther));
  const byId = new Map(others.flat().map(({ pid, name }) => [pid, name]));
  if (byId.size === 0) return undefined;
  // In a container the name is a word such as [Not Found].
  const names = [...new Set(byId.values())].filter((name) => !/^(\[.*|N\/A|)$/.test(name));
  const shown = names.map((name) => quoted(withoutSecrets(basename(name.split(" ")[0] ?? "")), 40));
  return {
    fault: `shared with ${plural(byId.size, "other process", "other processes")}${shown[0] ? ` (${listed(shown, 3)})` : ""}`,
    slowdown: mean(others.map(({ length }) => length)),
  };
}

/** The highest clock under load that nothing held down. It shows a clock that has been set lower. */
function freeClock(samples: Sample[], key: "clock" | "memoryClock"): number | undefined {
  const free = samples.filter(
    (one) => (one.utilization ?? 0) >= UTILIZATION.loaded && !one.capped && !one.throttles[0],
  );
  return free.reduce((most, one) => Math.max(most, one[key] ?? 0), 0) || undefined;
}

/** Returns undefined if the command was not seen to use a GPU, so that a sick one cannot excuse work on the CPU. */
export function gpuStateOf(samples: Sample[]): GpuState | undefined {
  // A container sees the host's process ids, and what `docker run` starts does not descend from pacegate. So an unknown
  // process counts as the benchmark's, unless the benchmark's own have been recognised.
  const recognised = samples.some(({ processes }) => processes.some(({ owner }) => owner === "own"));
  const isOther = ({ owner }: Sample["processes"][number]) =>
    owner === "earlier" || (recognised && owner === "unknown");
  // Some containers list no process at all, and there any GPU may be the benchmark's.
  const blind = samples.every(({ processes }) => processes.length === 0);
  const used = [...groupBy(samples, ({ index }) => index)].filter(
    ([, own]) => blind || own.some(({ processes }) => !processes.every(isOther)),
  );
  const faults = used.flatMap(([index, own]) => {
    const found = [throttling(own), sharing(own, isOther)].flatMap((one) =>
      one && one.slowdown >= LEAST_SLOWDOWN ? one : [],
    );
    const slowdown = found.reduce((product, one) => product * (1 + one.slowdown), 1) - 1;
    return found[0] ? { fault: `GPU ${index} was ${found.map(({ fault }) => fault).join(" and ")}`, slowdown } : [];
  });
  // Ranks wait for each other, so the slowest GPU sets the pace.
  const [worst] = faults.sort((a, b) => b.slowdown - a.slowdown);
  if (worst) return { fault: worst.fault, slowdown: Number(worst.slowdown.toFixed(3)) };
  const lowest = (key: "clock" | "memoryClock") =>
    used.flatMap(([, own]) => freeClock(own, key) ?? []).sort((a, b) => a - b)[0];
  const clock = lowest("clock");
  return clock ? { clock, memoryClock: lowest("memoryClock") } : undefined;
}
