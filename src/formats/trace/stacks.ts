// Nests a trace's events into a call tree. On a CPU, each moment is charged to the call that the host entered last.
// With a GPU, kernels are charged to the operator that launched them, and the host only for moments when the GPU idles.

import { Intervals } from "../../diagnose/trace.js";
import type { CallNode, Frame } from "../../model/profile.js";
import { firstWhere } from "../../stats/search.js";
import type { CallTree } from "../profiles/tree.js";
import type { Range } from "./events.js";
import { NONE, type Timeline } from "./timeline.js";

/** This many steps show how much a cost varies. */
const STEPS_KEPT = 16;
const MODULE = /^nn\.Module: (.*?)(_\d+)?$/;
const MODULE_PLUMBING = /^(_call_impl|_wrapped_call_impl|__getattr__|_get_tracing_state)$/;
const BACKWARD = "autograd::engine::evaluate_function";
const OUTSIDE: Frame = { name: "(between operators)" };
/** A launch is part of the operator that makes it, and its kernel is all that is shown of it. */
const isHidden = (role: string, { name, kind }: Frame) =>
  role === "runtime" ? !kind : role === "python" && (MODULE.test(name) || MODULE_PLUMBING.test(name));

interface OpenCall {
  start: number;
  end: number;
  node?: CallNode;
  /** The nearest Python function or annotation. */
  caller?: CallNode;
  /** The class of the module whose `forward` is called next. */
  module?: string;
}

class Stacks {
  private readonly open = new Map<number, OpenCall[]>();
  /** The function that ran each forward operator, by its sequence number, until the backward pass asks. */
  private readonly forwards = new Map<number, CallNode>();
  private readonly methods = new Map<string, Frame>();
  /** The GPU's events, in order of correlation id. */
  private readonly kernels: Uint32Array;
  private readonly launched: Uint8Array;
  private readonly idleBetween: (from: number, to: number) => number;
  private now: number;
  private step = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly tree: CallTree,
    private readonly steps: Range[],
    private readonly span: { from: number; to: number },
  ) {
    this.now = span.from;
    this.kernels = timeline.sorted(
      (event) => timeline.labelOf(event).role === "device",
      (a, b) => timeline.get(a, "link") - timeline.get(b, "link"),
    );
    this.launched = new Uint8Array(this.kernels.length);
    const busy = new Intervals();
    for (const event of this.kernels) busy.add(timeline.get(event, "start"), timeline.get(event, "end"));
    const busyUntil = busy.clock();
    this.idleBetween = (from, to) => Math.max(0, to - from - (busyUntil(to) - busyUntil(from)));
  }

  build(): void {
    const { timeline } = this;
    // An annotation starts inside one Python call and ends inside another, so it nests only where there are none.
    const skipped = timeline.roles.has("python") ? "annotation" : "device";
    const events = timeline.sorted(
      (event) => {
        const { role } = timeline.labelOf(event);
        const works = timeline.workers.size === 0 || timeline.workers.has(timeline.get(event, "thread"));
        return role !== "device" && role !== skipped && works;
      },
      (a, b) =>
        timeline.get(a, "start") - timeline.get(b, "start") || timeline.get(b, "end") - timeline.get(a, "end") || a - b,
    );
    for (const event of events) this.enter(event);
    this.advance(this.span.to);
    for (const [at, event] of this.kernels.entries())
      if (!this.launched[at] && this.covers(timeline.get(event, "start"))) this.addKernel(event, undefined);
  }

  private covers(time: number): boolean {
    return time >= this.span.from && time < this.span.to;
  }

  private enter(event: number): void {
    const { timeline } = this;
    const start = timeline.get(event, "start");
    const thread = timeline.get(event, "thread");
    const link = timeline.get(event, "link");
    this.advance(start);
    const stack = this.open.get(thread) ?? [];
    this.open.set(thread, stack);
    const outer = stack.at(-1);
    const { role, frame } = timeline.labelOf(event);
    const end = Math.min(timeline.get(event, "end"), outer?.end ?? Infinity);
    const call: OpenCall = { start, end, node: outer?.node, caller: outer?.caller };
    stack.push(call);
    if (isHidden(role, frame)) call.module = MODULE.exec(frame.name)?.[1] ?? outer?.module;
    else {
      // The backward pass of an operator is charged to the function that ran it forward.
      const forward = frame.name.startsWith(BACKWARD) ? this.forwards.get(link) : undefined;
      call.node = this.tree.child(forward ?? outer?.node, this.named(frame, outer?.module));
      if (!frame.kind) call.caller = call.node;
      if (this.covers(start)) this.count(call.node, timeline.signatures[timeline.get(event, "signature")]);
      if (role === "operator" && link !== NONE) this.remember(link, frame, call.caller);
    }
    if (role === "runtime" && link !== NONE) this.launch(link, call.node, this.covers(start));
  }

  /** Operators that record nothing for autograd share the number of the next that does, so the last one wins. */
  private remember(sequence: number, { name }: Frame, caller?: CallNode): void {
    if (name.startsWith(BACKWARD)) this.forwards.delete(sequence);
    else if (caller && !name.includes("Backward")) this.forwards.set(sequence, caller);
  }

  /** Names a `forward` after its class, since a file may have several and their lines move. Shortens autograd's prefix. */
  private named(frame: Frame, module?: string): Frame {
    const name = module && frame.name === "forward" ? `${module}.forward` : frame.name.replace(BACKWARD, "autograd");
    if (name === frame.name) return frame;
    const key = `${name} ${frame.file} ${frame.line}`;
    const method = this.methods.get(key) ?? { ...frame, name };
    this.methods.set(key, method);
    return method;
  }

  private count(node: CallNode, signature?: string): void {
    node.calls = (node.calls ?? 0) + 1;
    if (signature === undefined) return;
    node.signatures ??= new Map();
    node.signatures.set(signature, (node.signatures.get(signature) ?? 0) + 1);
  }

  /** One launch of a graph runs many kernels. */
  private launch(correlation: number, node: CallNode | undefined, counted: boolean): void {
    const { kernels, timeline } = this;
    const linkAt = (at: number) => timeline.get(kernels[at] as number, "link");
    let at = firstWhere(kernels.length, (index) => linkAt(index) >= correlation);
    for (; at < kernels.length && linkAt(at) === correlation && !this.launched[at]; at++) {
      this.launched[at] = 1;
      if (counted) this.addKernel(kernels[at] as number, node);
    }
  }

  private addKernel(event: number, launcher?: CallNode): void {
    const node = this.tree.child(launcher, this.timeline.labelOf(event).frame);
    this.count(node);
    this.charge(node, this.timeline.get(event, "end") - this.timeline.get(event, "start"));
  }

  /** Closes the calls that end by `time`, and charges the time until then. */
  private advance(time: number): void {
    for (;;) {
      let [latest, until]: [OpenCall | undefined, number] = [undefined, time];
      for (const [thread, stack] of this.open) {
        while ((stack.at(-1)?.end ?? Infinity) <= Math.min(this.now, time)) stack.pop();
        const call = stack.at(-1);
        if (!call) this.open.delete(thread);
        else [latest, until] = [latest && latest.start > call.start ? latest : call, Math.min(until, call.end)];
      }
      if (this.now >= time) return;
      while ((this.steps[this.step + 1]?.start ?? Infinity) <= this.now) this.step++;
      until = Math.min(until, this.steps[this.step + 1]?.start ?? Infinity);
      const idle = this.idleBetween(this.now, Math.min(until, this.span.to));
      if (idle > 0) this.charge(latest?.node ?? this.tree.child(undefined, OUTSIDE), idle);
      this.now = until;
    }
  }

  private charge(node: CallNode, microseconds: number): void {
    node.self += microseconds / 1e6;
    if (this.steps.length < 2 || this.step >= STEPS_KEPT) return;
    node.stepCosts ??= Array<number>(Math.min(this.steps.length, STEPS_KEPT)).fill(0);
    node.stepCosts[this.step] = (node.stepCosts[this.step] ?? 0) + microseconds / 1e6;
  }
}

/** `steps` are sorted, and only what lies within them counts. With none, the whole trace does. Returns the time covered. */
export function nestEvents(timeline: Timeline, steps: Range[], tree: CallTree): number {
  const span = { from: Infinity, to: -Infinity };
  const widen = (from: number, to: number) => {
    [span.from, span.to] = [Math.min(span.from, from), Math.max(span.to, to)];
  };
  for (const { start, duration } of steps) widen(start, start + duration);
  for (let event = 0; steps.length === 0 && event < timeline.count; event++)
    widen(timeline.get(event, "start"), timeline.get(event, "end"));
  new Stacks(timeline, tree, steps, span).build();
  return span.to - span.from;
}
