// The text of Linux's `perf script`: a line for each sample, then its stack with the innermost frame first.

import { posix } from "node:path";
import type { Frame } from "../../model/profile.js";
import { damaged, forEachLine, type ProfileFormat } from "./format.js";
import { CallTree } from "./tree.js";

/** `command pid/tid [cpu] time: period event:`, and without call graphs the one frame after that. */
const SAMPLE = /^ {0,16}\S.{0,63}? {1,16}(-?\d+)(?:\/-?\d+)? +(?:\[\d+\] +)?\d+\.\d+: +(?:(\d+) +)?(\S+):(?: |$)/;
const ADDRESS = /^\s+[0-9a-f]{1,16} /;
/** What `-F +srcline` puts under a frame. */
const SOURCE_LINE = /^ {2}(?! )(.*?)(?::(\d+|\?)|\[[0-9a-f]+\])(?: \(inlined\))?$/;
const CLOCKS = ["cpu-clock", "task-clock"];

interface Sample {
  event: string;
  /** Absent where perf was not asked to print it. */
  period?: number;
  idle: boolean;
  /** The frame on the sample's own line. */
  inline?: Frame;
  stack: Frame[];
}

/** Reads `address symbol+offset (object)`. */
function frameOf(text: string): Frame | undefined {
  const address = ADDRESS.exec(text);
  if (!address) return undefined;
  const rest = text.slice(address[0].length).replace(/ \(deleted\)\)$/, ")");
  const at = rest.lastIndexOf(" (");
  if (at < 0 || !rest.endsWith(")")) return undefined;
  const name = rest.slice(0, at).replace(/\+0x[0-9a-f]+$/, "");
  const object = posix.basename(rest.slice(at + 2, -1));
  return { name: name === "[unknown]" && !object.startsWith("[") ? `[${object}]` : name };
}

function sampleOf(text: string): Sample | undefined {
  const found = SAMPLE.exec(text);
  if (!found) return undefined;
  const [whole, pid, period, event = ""] = found;
  return {
    // A hybrid processor has `cpu_core/cycles/` and `cpu_atom/cycles/`, and `:ppp` only sets the precision.
    event: event.replace(/^cpu\w*\/([^/,]+).*|:[ukhpPGHIS]+$/, "$1").slice(0, 40),
    period: period === undefined ? undefined : Number(period),
    idle: pid === "0",
    inline: frameOf(` ${text.slice(whole.length)}`),
    stack: [],
  };
}

/** Adds up the samples of one event, since different events have no common unit. */
class Totals {
  tree: CallTree;
  unit = "samples";
  private event?: string;
  private cost = 0;
  private count = 0;

  constructor(private readonly file: string) {
    this.tree = new CallTree(file);
  }

  get period(): number {
    return this.count > 0 ? this.cost / this.count : 1;
  }

  add({ event, period, idle, inline, stack }: Sample): void {
    if (idle) return;
    // The choice must not depend on which event happened to fire first, or two runs would differ in unit.
    const rank = (name: string) => `${CLOCKS.includes(name) ? 0 : name === "cycles" ? 1 : 2}${name}`;
    if (this.event === undefined || rank(event) < rank(this.event)) {
      [this.event, this.tree, this.cost, this.count] = [event, new CallTree(this.file), 0, 0];
      this.unit = period === undefined ? "samples" : CLOCKS.includes(event) ? "s" : event;
    }
    if (event !== this.event) return;
    const cost = (period ?? 1) / (this.unit === "s" ? 1e9 : 1);
    this.tree.add(stack.length > 0 ? stack.reverse() : [inline ?? { name: "[unknown]" }], cost);
    this.cost += cost;
    this.count++;
  }
}

export const perf: ProfileFormat = {
  name: "perf",
  detect({ text }) {
    const lines = text.split("\n").filter((line) => line.trim() !== "" && !line.startsWith("#"));
    // The header of a large machine can fill the whole head.
    return lines.length > 0 ? lines.slice(0, 5).some((line) => SAMPLE.test(line)) : /^# captured on/m.test(text);
  },
  async read(source) {
    const totals = new Totals(source.name);
    let sample: Sample | undefined;
    await forEachLine(source, (text, line) => {
      if (text === "" || text.startsWith("#")) return;
      const next = sampleOf(text);
      if (next) {
        if (sample) totals.add(sample);
        sample = next;
        return;
      }
      // perf's warnings come before the first sample when both of its streams are saved.
      if (!sample) return;
      const frame = frameOf(text);
      const [place, above] = [SOURCE_LINE.exec(text), sample.stack.at(-1) ?? sample.inline];
      if (frame) sample.stack.push(frame);
      else if (!place || !above) throw damaged("this line is neither a sample nor a frame", source.name, line);
      else if (Number(place[2]) > 0) Object.assign(above, { file: place[1], line: Number(place[2]) });
    });
    if (sample) totals.add(sample);
    return { unit: totals.unit, period: totals.period, roots: totals.tree.roots };
  },
};
