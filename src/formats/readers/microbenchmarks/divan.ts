import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { CargoBinary } from "./cargo.js";

const MAX_COLUMNS = 1000;
const HEADER = /^(\S+) +fastest +│ slowest +│ median /;
/** Each level of the tree is three columns wide. The last child of a node has the round corner. */
const NODE = /^([│ ]*)([├╰])─ (.*)$/;
const TIME = /^([\d.]+) ([pnµμum]?s|m|h)$/;
const FASTEST = /(?<! ) +[\d.]+ \S{1,2}$/;
const RATE = /^([\d.]+) ([KMGT]?)(i?B\/s|item\/s|char\/s|Hz)$/;

interface Node {
  name: string;
  isLast: boolean;
}

/** The cells after the fastest time. A row is whole if the bar after the median is there. */
function medianIn(text: string): string {
  const cells = text.split("│");
  return cells.length >= 6 ? (cells.at(-4)?.trim() ?? "") : "";
}

function rateOf([, digits = "", prefix = "", unit = ""]: RegExpExecArray): Figure {
  const value = Number(digits);
  if (unit.endsWith("B/s")) return { value, unit: prefix + unit };
  return { value: value * 1000 ** " KMGT".indexOf(prefix || " "), unit, metric: unit };
}

function start(results: Results): LineReader {
  const binary = new CargoBinary();
  /** The binary's own name, and the nodes down to the latest. */
  let path: Node[] = [];
  let number = occurrences();
  /** The latest node has no figure yet. It is a group, or a benchmark that is running. */
  let pending = false;
  let latest: Pick<Figure, "name" | "origin"> = {};
  let counter = "";

  function add(figure: Figure): void {
    const name = path.map((node) => node.name).join("::");
    latest = { name, origin: { ...binary.origin, occurrence: number(name) } };
    results.add({ ...latest, ...figure });
    [pending, counter] = [false, ""];
  }

  function abandon(): void {
    if (pending) add({ unit: "ns", failure: "it started, and printed no result" });
  }

  function closeTree(): void {
    if (pending || path.length === 1 || path.some(({ isLast }) => !isLast))
      results.sign = "stops before the end of divan's tree";
    abandon();
    path = [];
  }

  function readNode([, indent = "", corner, rest = ""]: RegExpExecArray): void {
    // A rank's prefix may have taken the first space.
    const depth = Math.ceil(indent.length / 3) + 1;
    if (depth < path.length) abandon();
    const label = rest.split(/│|thread '/, 1)[0]?.trim() ?? "";
    const name = label.replace(TIME.test(medianIn(rest)) ? FASTEST : / {2}.*/, "");
    path = [...path.slice(0, depth), { name, isLast: corner === "╰" }];
    pending = !label.endsWith("(ignored)");
    readFigures(rest);
  }

  /** Throughput and the counts of `AllocProfiler` follow a benchmark's time, on rows of their own. */
  function readFigures(text: string): void {
    const median = medianIn(text);
    const [time, rate] = [TIME.exec(median), RATE.exec(median)];
    counter = /([a-z][a-z ]{0,12}): +│/.exec(text)?.[1] ?? counter;
    if (pending && time) add({ value: Number(time[1]), unit: time[2] === "m" ? "min" : (time[2] ?? "") });
    if (pending || time || median === "") return;
    if (rate) results.add({ ...latest, ...rateOf(rate), side: true, tellsWork: true });
    else if (counter === "alloc") {
      const [digits = "", unit] = median.split(" ");
      const kind = unit ? { metric: "memory", unit } : { metric: "allocs", unit: "allocs" };
      results.add({ ...latest, ...kind, value: parseNumber(digits), side: true });
    }
  }

  return {
    line(raw) {
      const text = raw.slice(0, MAX_COLUMNS);
      const root = text.includes("│ slowest") ? HEADER.exec(text.trim())?.[1] : undefined;
      const node = path.length > 0 ? NODE.exec(text) : null;
      if (root) {
        closeTree();
        [path, number] = [[{ name: root, isLast: true }], occurrences()];
      } else if (node) readNode(node);
      // What a benchmark prints comes between its name and its figures.
      else if (path.length > 0 && text.includes("│")) readFigures(text);
      else binary.line(text);
    },
    end: closeTree,
  };
}

export const divan: Format = {
  name: "divan",
  aliases: ["cargo"],
  title: "Rust: divan's console output",
  gated: "time",
  log: { markers: ["│ slowest"], start },
};
