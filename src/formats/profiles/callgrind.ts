// Valgrind's callgrind format, which Cachegrind, Xdebug and others write too. Only the first event is read.

import { PacegateError } from "../../model/error.js";
import { MAX_NAME_LENGTH } from "../../model/size-limits.js";
import { damaged, forEachLine, type ProfileFormat } from "./format.js";
import { type GraphNode, treeOf } from "./graph.js";
import { MAX_NODES, numbering } from "./tree.js";

/** Compressed names are numbered separately for objects, files and functions. */
const NAME_KINDS = new Map([
  ...["ob", "cob"].map((key) => [key, "object"] as const),
  ...["fl", "fi", "fe", "cfi", "cfl", "jfi"].map((key) => [key, "file"] as const),
  ...["fn", "cfn", "jfn"].map((key) => [key, "function"] as const),
]);

class Parser {
  readonly functions = new Map<string, GraphNode>();
  event = "";
  private readonly names = new Map<string, string>();
  private readonly numberOf = numbering();
  private line = 0;
  private entries = 0;
  private positions = ["line"];
  private sourceLine = 0;
  private object = "";
  private functionFile = "";
  /** It differs from the function's file within inlined code. */
  private currentFile = "";
  private current?: GraphNode;
  private target: { object?: string; file?: string } = {};
  private callee?: GraphNode;
  /** Set between `calls=` and the line with their cost. */
  private calls?: number;
  private awaitsTotals = false;
  private cost = 0;
  private totals = 0;

  constructor(private readonly file: string) {}

  take(text: string, line: number): void {
    this.line = line;
    if (text === "" || text.startsWith("#")) return;
    if (/^[\d+*-]/.test(text)) this.takeCost(text.split(/\s+/));
    else this.takeKeyed(text);
  }

  private takeKeyed(text: string): void {
    const [whole, key = "", sign] = /^(\w+)([=:])\s*/.exec(text) ?? [];
    if (!whole) throw this.damaged("this line is neither a cost, a name nor a header");
    const value = text.slice(whole.length, whole.length + 2 * MAX_NAME_LENGTH);
    if (sign === ":") this.takeHeader(key, value);
    else if (key === "calls") this.calls = this.count(value.split(/\s/, 1)[0]);
    else if (NAME_KINDS.has(key)) this.takeName(key, this.expand(key, value));
  }

  end(): void {
    if (this.calls !== undefined) throw this.damaged("the last call has no cost");
    if (this.awaitsTotals) throw this.damaged("it ends before its totals");
    if (this.cost < 0.99 * this.totals) throw this.damaged("its costs add up to less than its totals");
  }

  private takeHeader(key: string, value: string): void {
    if (key === "events") this.event = value.split(/\s/, 1)[0] ?? "";
    else if (key === "positions") this.positions = value.split(/\s+/);
    // Other writers may leave the totals out.
    else if (key === "creator") this.awaitsTotals = value.startsWith("callgrind-");
    else if (key === "totals") {
      this.totals += this.count(value.split(/\s/, 1)[0]);
      this.awaitsTotals = false;
    }
  }

  /** `(7) name` defines a number, and `(7)` uses it. */
  private expand(key: string, value: string): string {
    const [whole, number] = /^\((\d+)\)\s*/.exec(value) ?? [];
    if (!whole) return value;
    const id = `${NAME_KINDS.get(key)} ${number}`;
    if (value.length > whole.length) {
      this.countEntry();
      this.names.set(id, value.slice(whole.length));
    }
    const name = this.names.get(id);
    if (name === undefined) throw this.damaged(`${id} was never named`);
    return name;
  }

  private takeName(key: string, name: string): void {
    if (key === "ob") this.object = name;
    else if (key === "fl") this.functionFile = this.currentFile = name;
    else if (key === "fi" || key === "fe") this.currentFile = name;
    else if (key === "cob") this.target.object = name;
    else if (key === "cfi" || key === "cfl") this.target.file = name;
    else if (key === "fn") {
      this.currentFile = this.functionFile;
      this.current = this.functionOf(this.object, this.functionFile, name);
    } else if (key === "cfn") {
      this.callee = this.functionOf(this.target.object ?? this.object, this.target.file ?? this.currentFile, name);
      this.target = {};
    }
  }

  private functionOf(object: string, file: string, written: string): GraphNode {
    // `sort'2` is `sort` at a deeper level of recursion.
    const name = written.replace(/'\d+$/, "");
    const key = [object, file, name].map(this.numberOf).join();
    let found = this.functions.get(key);
    if (!found) {
      this.countEntry();
      const frame = { name, file: file === "???" ? undefined : file.replace(/^(\.\/)+/, "") };
      found = { frame, self: 0, callees: new Map() };
      this.functions.set(key, found);
    }
    return found;
  }

  private takeCost(fields: string[]): void {
    if (!this.current) throw this.damaged("this cost belongs to no function");
    const position = fields[this.positions.indexOf("line")] ?? "*";
    if (position !== "*") this.sourceLine = Number(position) + (/^[+-]/.test(position) ? this.sourceLine : 0);
    if (this.currentFile === this.functionFile) this.current.frame.line ||= this.sourceLine;
    const cost = this.count(fields[this.positions.length] ?? "0");
    if (this.calls === undefined) {
      this.current.self += cost;
      this.cost += cost;
      return;
    }
    if (!this.callee) throw this.damaged("this call names no function");
    const known = this.current.callees.get(this.callee);
    if (!known) this.countEntry();
    this.current.callees.set(this.callee, { calls: (known?.calls ?? 0) + this.calls, cost: (known?.cost ?? 0) + cost });
    this.calls = undefined;
  }

  private count(text: string | undefined): number {
    const count = Number(text);
    if (!(count >= 0 && count < 2 ** 64)) throw this.damaged("a count is not a number");
    return count;
  }

  private countEntry(): void {
    if (++this.entries <= 2 * MAX_NODES) return;
    const message = "the profile has more than a million names and calls, which is the limit. Profile less code.";
    throw new PacegateError(message, { file: this.file });
  }

  private damaged(cause: string): PacegateError {
    return damaged(cause, this.file, this.line);
  }
}

export const callgrind: ProfileFormat = {
  name: "callgrind",
  detect: ({ text }) => text.startsWith("# callgrind format") || (/^events: *\S/m.test(text) && /^fn=/m.test(text)),
  async read(source) {
    const parser = new Parser(source.name);
    await forEachLine(source, (text, line) => parser.take(text, line));
    parser.end();
    if (parser.event === "") throw damaged("it names no events", source.name);
    const unit = /^(Ir|Instructions)$/.test(parser.event) ? "instructions" : parser.event.slice(0, 40);
    return { unit, roots: treeOf([...parser.functions.values()], source.name) };
  },
};
