// Keeps only what the analysis needs of each trace event. Times are in microseconds, whatever `displayTimeUnit` says.

import { basename } from "node:path";
import { Intervals } from "../../diagnose/trace.js";
import { PacegateError } from "../../model/error.js";
import { asNumber, asObject, asObjects, asText, type JsonObject } from "../input/json.js";

export interface Range {
  name: string;
  start: number;
  duration: number;
  thread: number;
}

/** A collective as the trace has it: a kernel of NCCL or RCCL, or a range of gloo. */
export interface Communication extends Range {
  correlation?: number;
  kind?: string;
  groupName?: string;
  groupRanks?: string;
  sequence?: number;
  peer?: number;
}

const COLLECTIVE_KERNEL = /^(void )?(nccl|rccl|mscclKernel)/;
/** These issue a collective, or wait for one. */
const COLLECTIVE_OPERATOR = /^(_?c10d|record_param_comms)/;
/** Operators such as aten::mm. Autograd functions are left out: they wrap others, and may block in a collective. */
const LIBRARY_OPERATOR = /^(?!autograd::|torch::)\w+::/;
const LAUNCH_BLOCK = 3 * 4096;
/** The largest valid time. No profiler's clock counts further, and sums of larger times overflow. */
const LATEST = 2 ** 64;

export type Role = "device" | "runtime" | "operator" | "annotation" | "python" | "step";

/** PyTorch's categories of event, under their present and former names. */
const ROLES = new Map<string, Role>([
  ...["kernel", "memcpy", "memset", "gpu_memcpy", "gpu_memset"].map((name) => [name, "device"] as const),
  ...["cuda_runtime", "cuda_driver", "runtime"].map((name) => [name, "runtime"] as const),
  ["cpu_op", "operator"],
  ["operator", "operator"],
  ["user_annotation", "annotation"],
  ["python_function", "python"],
]);

/** Undefined for an event that has no valid duration, or is of no use. */
export function timedEvent({ ph, name, ts, dur, cat, tid }: JsonObject): { range: Range; role: Role } | undefined {
  if (ph !== "X" || typeof name !== "string" || typeof cat !== "string") return undefined;
  const [start, duration] = [asNumber(ts) ?? Number.NaN, asNumber(dur) ?? -1];
  const role = ROLES.get(cat.toLowerCase());
  if (!role || !(Math.abs(start) <= LATEST) || duration < 0 || duration > LATEST) return undefined;
  const isStep = (role === "annotation" || role === "operator") && /^ProfilerStep#\d+$/.test(name);
  return { range: { name, start, duration, thread: asNumber(tid) ?? 0 }, role: isStep ? "step" : role };
}

export const isCollective = (name: string, role: Role) =>
  role === "device" ? COLLECTIVE_KERNEL.test(name) : name.startsWith("gloo:");

/** A trace names its rank, unless an old PyTorch wrote it. The file's name then often does. */
export function rankOf(header: JsonObject, file: string): number | undefined {
  const named = /(?:^|[^a-z])rank[-_]?(\d+)/i.exec(basename(file))?.[1];
  return asNumber(asObject(header.distributedInfo).rank) ?? (named === undefined ? undefined : Number(named));
}

/** The GPU's name is the only metadata that is kept, since the rest may name a user or a host. */
export const gpuOf = (header: JsonObject) => asText(asObjects(header.deviceProperties)[0]?.name);

export const inOrder = <T extends Range>(ranges: T[]) => ranges.sort((a, b) => a.start - b.start);

/** The steps in order. Stopping the profiler leaves a stub of the step that would have come next, which is left out. */
export function wholeSteps(steps: Range[]): Range[] {
  const [before, last] = inOrder(steps).slice(-2);
  return before && last && last.duration < before.duration / 20 ? steps.slice(0, -1) : steps;
}

export const emptyTrace = (file: string) =>
  new PacegateError("the trace holds no kernels, operators or steps. Check the profiler's schedule.", { file });

function detailsOf(args: JsonObject): Partial<Communication> {
  const whole = (value: unknown) => ((asNumber(value) ?? -1) >= 0 ? Number(value) : undefined);
  return {
    correlation: whole(args.correlation),
    kind: asText(args["Collective name"]),
    groupName: asText(args["Process Group Name"]),
    groupRanks: asText(args["Process Group Ranks"]),
    sequence: whole(args.Seq),
    peer: whole(args["Dst Rank"]) ?? whole(args["Src Rank"]),
  };
}

export class Events {
  /** Becomes "gpu" at the first kernel. CPU operators then only launch the work, and do not count as work. */
  device: "gpu" | "cpu" = "cpu";
  work = new Intervals();
  readonly kernels = new Map<string, number>();
  readonly communications: Communication[] = [];
  readonly steps: Range[] = [];
  readonly barriers: Range[] = [];
  /** Ranges such as "nccl:all_to_all", which name the kernels launched inside them. */
  readonly calls: Range[] = [];
  /** Each launch as three numbers: correlation id, time and thread. Which are collectives is known only at the end. */
  private readonly launches: number[][] = [];

  /** Operators that count as work only if no collective starts inside them. */
  private readonly wrappers: Range[] = [];

  take(event: JsonObject): void {
    const timed = timedEvent(event);
    if (!timed || timed.role === "python") return;
    const { range, role } = timed;
    if (role === "device") this.onDevice(range, event);
    else if (role === "runtime") this.launch(range, event);
    else if (role === "step") this.steps.push(range);
    else this.onHost(range, event, role === "operator");
  }

  /** Call this after the last event. */
  finish(): void {
    const starts = this.communications.map(({ start }) => start).sort((a, b) => a - b);
    let next = 0;
    for (const range of inOrder(this.wrappers.splice(0))) {
      while ((starts[next] ?? Number.POSITIVE_INFINITY) < range.start) next++;
      if ((starts[next] ?? Number.POSITIVE_INFINITY) >= range.start + range.duration) this.addWork(range);
    }
  }

  /** When, and on which thread, each collective's kernel was launched, by correlation. */
  collectiveLaunches(): Map<number | undefined, Pick<Range, "start" | "thread">> {
    const wanted = new Set(this.communications.map(({ correlation }) => correlation));
    const found: ReturnType<Events["collectiveLaunches"]> = new Map();
    for (const block of this.launches) {
      for (let at = 0; at < block.length; at += 3) {
        if (wanted.has(block[at]))
          found.set(block[at], { start: block[at + 1] as number, thread: block[at + 2] as number });
      }
    }
    return found;
  }

  private onDevice(range: Range, event: JsonObject): void {
    if (this.device === "cpu") {
      [this.device, this.work] = ["gpu", new Intervals()];
      this.kernels.clear();
      this.wrappers.length = 0;
    }
    if (isCollective(range.name, "device")) this.communications.push({ ...range, ...detailsOf(asObject(event.args)) });
    else this.addWork(range);
  }

  private onHost(range: Range, event: JsonObject, operator: boolean): void {
    const { name } = range;
    if (name === "pacegate barrier") this.barriers.push(range);
    else if (/^[nr]ccl:/.test(name)) this.calls.push(range);
    else if (isCollective(name, "annotation"))
      this.communications.push({ ...range, ...detailsOf(asObject(event.args)), kind: name });
    else if (operator && this.device === "cpu" && !COLLECTIVE_OPERATOR.test(name)) {
      if (LIBRARY_OPERATOR.test(name)) this.addWork(range);
      else this.wrappers.push(range);
    }
  }

  private launch({ name, start, thread }: Range, { args }: JsonObject): void {
    const correlation = asNumber(asObject(args).correlation);
    if (correlation === null || !name.includes("Launch")) return;
    if ((this.launches.at(-1)?.length ?? LAUNCH_BLOCK) >= LAUNCH_BLOCK) this.launches.push([]);
    this.launches.at(-1)?.push(correlation, start, thread);
  }

  private addWork({ name, start, duration }: Range): void {
    this.work.add(start, start + duration);
    this.kernels.set(name, (this.kernels.get(name) ?? 0) + duration);
  }
}
