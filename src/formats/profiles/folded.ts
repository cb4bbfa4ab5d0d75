// Folded stacks: `main;parse;scan 12` on each line, as FlameGraph's scripts, py-spy and async-profiler write them.

import type { Frame } from "../../model/profile.js";
import { damaged, forEachLine, type ProfileFormat } from "./format.js";
import { CallTree } from "./tree.js";

const COUNT = /(?:^|[ \t])(\d+(?:\.\d+)?)$/;
/** py-spy's `serve (batch.py:16)`, which is `serve (batch.py)` with --nolineno. */
const PLACE = / \(([^()]+?)(?::(\d+)|(?<=\.\w{1,4}))\)$/;

/** What py-spy puts above a stack with --threads or --subprocesses. Its number differs in each run. */
const THREAD = /^(?:thread \((?:0x)?[\dA-F]+\)|process \d+:)/i;

const isBlank = (line: string) => line === "" || line.startsWith("#");

function frameOf(text: string): Frame {
  const place = PLACE.exec(text);
  if (!place) return { name: text };
  return { name: text.slice(0, place.index), file: place[1], line: Number(place[2] ?? 0) };
}

export const folded: ProfileFormat = {
  name: "folded",
  detect({ text }) {
    const all = text.split(/[\r\n]/).map((line) => line.trimEnd());
    const lines = all.filter((line) => !isBlank(line));
    const counted = lines.filter((line) => COUNT.test(line));
    // The last line may be cut. A log's semicolon has a space after it.
    return counted.length >= 0.8 * (lines.length - 1) && counted.some((line) => /\S;\S|\.py:\d+\) \d+$/.test(line));
  },
  async read(source) {
    const tree = new CallTree(source.name);
    await forEachLine(source, (text, line) => {
      if (isBlank(text)) return;
      const count = COUNT.exec(text);
      if (!count) throw damaged("this stack has no count after it", source.name, line);
      const names = text.slice(0, count.index).trim().split(";");
      tree.add(names.filter((name) => name !== "" && !THREAD.test(name)).map(frameOf), Number(count[1]));
    });
    return { unit: "samples", period: 1, roots: tree.roots };
  },
};
