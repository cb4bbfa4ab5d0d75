// Keeps what a call tree needs of each trace event, as six numbers. Times are in microseconds.
// PyTorch writes the Python stacks after all operators, so no event can be placed before the last has been read.

import { Intervals } from "../../diagnose/trace.js";
import { PacegateError } from "../../model/error.js";
import type { Frame } from "../../model/profile.js";
import { grouped } from "../../model/text/words.js";
import { asNumber, asObject, type JsonObject } from "../input/json.js";
import { isCollective, type Range, type Role, timedEvent } from "./events.js";

const MAX_EVENTS = 16_000_000;
const MAX_NAMES = 200_000;
const MAX_SIGNATURE_TENSORS = 4;
const BLOCK = 8192;
/** `link` ties events together: a kernel to its launch, and a backward operator to its forward one. */
const FIELDS = { start: 0, end: 1, thread: 2, label: 3, signature: 4, link: 5 };
const WIDTH = 6;
export const NONE = -1;

const SYNCHRONISATION = /^(cuda|cu|hip)(Device|Stream|Event|Ctx)Synchronize|^(cuda|hip)Memcpy(WithStream)?$/;
const LAUNCH = /Launch|Memcpy|Memset/;

/** What many events have in common. */
interface Label {
  role: Role;
  frame: Frame;
}

function pythonFrame(written: string): Frame {
  const [, file, line, name] = /^(.*?)\((\d+)\): (.+)$/.exec(written) ?? [];
  if (name) return { name, file, line: Number(line) };
  const [, builtIn, owner = ""] = /^<built-in \w+ (\w+)(?: of (\w+) object)?/.exec(written) ?? [];
  if (!builtIn) return { name: written };
  return { name: /^(|type|pybind11\w*|PyCapsule)$/.test(owner) ? builtIn : `${owner}.${builtIn}` };
}

function frameOf(name: string, role: Role): Frame {
  if (role === "python") return pythonFrame(name);
  if (role === "operator") return { name, kind: "operator" };
  if (role === "runtime") return SYNCHRONISATION.test(name) ? { name, kind: "synchronisation" } : { name };
  if (role === "device") return { name, kind: /^(Memcpy|Copy(Host|Device)To)/.test(name) ? "copy" : "kernel" };
  return { name };
}

/** The types and shapes of an operator's first tensors: "float[2, 384], long int[2]". */
function signatureOf(args: JsonObject): string {
  const [shapes, types] = [args["Input Dims"], args["Input type"]];
  if (!Array.isArray(shapes) || !Array.isArray(types)) return "";
  const tensors: string[] = [];
  for (let at = 0; at < shapes.length && tensors.length < MAX_SIGNATURE_TENSORS; at++) {
    // A list of tensors is known by its first.
    const shape: unknown = Array.isArray(shapes[at]?.[0]) ? shapes[at][0] : shapes[at];
    if (Array.isArray(shape) && shape.length > 0 && typeof types[at] === "string" && shape.every(Number.isFinite))
      tensors.push(`${types[at].replace("c10::", "").slice(0, 40)}[${shape.slice(0, 16).join(", ")}]`);
  }
  return tensors.join(", ");
}

export class Timeline {
  count = 0;
  readonly steps: Range[] = [];
  readonly collectives = new Intervals();
  readonly signatures: string[] = [];
  /** The threads that run operators. The others only wait, as a data loader's and a logger's do. */
  readonly workers = new Set<number>();
  readonly roles = new Set<Role>();
  private readonly labels: Label[] = [];
  private readonly labelIds = new Map<string, number>();
  private readonly signatureIds = new Map<string, number>();
  private readonly blocks: Float64Array[] = [];

  constructor(private readonly file: string) {}

  take(event: JsonObject): void {
    const timed = timedEvent(event);
    if (!timed) return;
    const { range, role } = timed;
    const { name, start, duration, thread } = range;
    if (role === "step") {
      this.steps.push(range);
      return;
    }
    if (isCollective(name, role)) this.collectives.add(start, start + duration);
    if (role === "runtime" && !LAUNCH.test(name) && !SYNCHRONISATION.test(name)) return;
    const args = asObject(event.args);
    if (role === "operator") this.workers.add(thread);
    this.roles.add(role);
    if (this.count === MAX_EVENTS) throw this.tooLarge(`${grouped(MAX_EVENTS)} events`);
    if (this.count % BLOCK === 0) this.blocks.push(new Float64Array(BLOCK * WIDTH));
    const link = asNumber(role === "operator" ? args["Sequence number"] : args.correlation) ?? NONE;
    const signature = role === "operator" ? this.signatureId(signatureOf(args)) : NONE;
    const fields = [start, start + duration, thread, this.labelId(name, role), signature, link];
    this.blocks.at(-1)?.set(fields, (this.count++ % BLOCK) * WIDTH);
  }

  get(event: number, field: keyof typeof FIELDS): number {
    return this.blocks[Math.floor(event / BLOCK)]?.[(event % BLOCK) * WIDTH + FIELDS[field]] as number;
  }

  labelOf(event: number): Label {
    return this.labels[this.get(event, "label")] as Label;
  }

  /** The events that pass a test, sorted by `compare`. */
  sorted(test: (event: number) => boolean, compare: (a: number, b: number) => number): Uint32Array {
    const events = new Uint32Array(this.count);
    let count = 0;
    for (let event = 0; event < this.count; event++) if (test(event)) events[count++] = event;
    return events.subarray(0, count).sort(compare);
  }

  private labelId(name: string, role: Role): number {
    // A built-in method's name holds the address of its object.
    const key = `${role} ${role === "python" ? name.replace(/ at 0x\w+>$/, "") : name.slice(0, 4096)}`;
    let id = this.labelIds.get(key);
    if (id === undefined) {
      if (this.labels.length === MAX_NAMES) throw this.tooLarge(`${grouped(MAX_NAMES)} different names`);
      id = this.labels.push({ role, frame: frameOf(name.slice(0, 4096), role) }) - 1;
      this.labelIds.set(key, id);
    }
    return id;
  }

  private signatureId(signature: string): number {
    const known = this.signatureIds.get(signature);
    // Shapes that hardly ever repeat could not be compared anyway.
    if (known !== undefined || !signature || this.signatures.length === MAX_NAMES) return known ?? NONE;
    this.signatureIds.set(signature, this.signatures.length);
    return this.signatures.push(signature) - 1;
  }

  private tooLarge(limit: string): PacegateError {
    return new PacegateError(`the trace has more than ${limit}, which is the limit. Profile fewer steps.`, {
      file: this.file,
    });
  }
}
