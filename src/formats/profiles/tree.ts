// Builds a call tree. A profile may come from a fork, so this is where its size is bounded.

import { PacegateError } from "../../model/error.js";
import type { CallNode, Frame } from "../../model/profile.js";
import { MAX_NAME_LENGTH } from "../../model/size-limits.js";
import { grouped } from "../../model/text/words.js";
import { damaged } from "./format.js";

/** Low enough that code may recurse over a tree. */
const MAX_DEPTH = 256;
export const MAX_NODES = 500_000;

interface Place {
  id: number;
  depth: number;
  parent?: CallNode;
}

const bounded = (text: string) => (text.length > MAX_NAME_LENGTH ? `${text.slice(0, MAX_NAME_LENGTH - 1)}…` : text);

/** Gives each distinct text a number. Keys made of numbers stay small where one long name is used many times. */
export function numbering(): (text: string | undefined) => number {
  const numbers = new Map<string | undefined, number>();
  return (text) => {
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text) ?? 0;
  };
}

export class CallTree {
  readonly roots: CallNode[] = [];
  private readonly places = new Map<CallNode, Place>();
  private readonly frames = new Map<string, { id: number; frame: Frame }>();
  /** Saves building a key for a frame that a reader passes many times. */
  private readonly known = new WeakMap<Frame, { id: number; frame: Frame }>();
  private readonly numberOf = numbering();
  private readonly nodes = new Map<number, CallNode>();

  /** `file` is the name to use in messages. */
  constructor(private readonly file: string) {}

  /**
   * Finds or adds the node of `frame` under `caller`, or among the roots. Frames below the deepest level
   * are put side by side on that level, so that each keeps its own cost.
   */
  child(caller: CallNode | undefined, frame: Frame): CallNode {
    const place = caller && this.places.get(caller);
    if (place?.depth === MAX_DEPTH) return this.child(place.parent, frame);
    const shared = this.intern(frame);
    const key = (place?.id ?? 0) * (MAX_NODES + 1) + shared.id;
    let node = this.nodes.get(key);
    if (node) return node;
    if (this.nodes.size === MAX_NODES) {
      const message = `the profile has more than ${grouped(MAX_NODES)} call paths, which is the limit.`;
      throw new PacegateError(`${message} Profile a shorter run, or fewer benchmarks.`, { file: this.file });
    }
    node = { frame: shared.frame, self: 0, children: [] };
    this.nodes.set(key, node);
    this.places.set(node, { id: this.nodes.size, depth: (place?.depth ?? 0) + 1, parent: caller });
    (caller?.children ?? this.roots).push(node);
    return node;
  }

  /** Adds a cost to the last frame of a stack that starts with the outermost. */
  add(stack: Frame[], cost: number): void {
    if (cost === 0) return;
    let node: CallNode | undefined;
    for (const frame of stack) node = this.child(node, frame);
    this.charge(node, cost);
  }

  /** Adds to a node's own cost. Without a node nothing was running, and the cost is left out. */
  charge(node: CallNode | undefined, cost: number): void {
    if (!(cost >= 0 && cost < 2 ** 64)) throw damaged(`a sample has a cost of ${cost}`, this.file);
    if (node) node.self += cost;
  }

  private intern(given: Frame) {
    let shared = this.known.get(given);
    if (shared) return shared;
    const frame: Frame = { name: bounded(given.name) };
    if (given.file) frame.file = bounded(given.file);
    if (given.line && given.line > 0) frame.line = given.line;
    if (given.kind) frame.kind = given.kind;
    const key = `${this.numberOf(frame.name)} ${this.numberOf(frame.file)} ${frame.line} ${frame.kind}`;
    shared = this.frames.get(key) ?? { id: this.frames.size, frame };
    this.frames.set(key, shared);
    this.known.set(given, shared);
    return shared;
  }
}
