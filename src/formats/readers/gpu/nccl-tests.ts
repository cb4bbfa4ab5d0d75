import { quoted } from "../../../model/text/words.js";
import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { asNumber } from "../../input/json.js";
import type { Results } from "../../results.js";

/** Lines are cut to this length. A row is shorter, but NCCL's debug output may be appended to it. */
const ROW_LENGTH = 400;
const VALUE = /^(-?\d+(\.\d+)?(e[-+]\d+)?|N\/A|-?nan|-?inf)$/;
const TIME = /^(cpu)?time$/;
const COLLECTIVE =
  /\b(all_?(reduce|gather)|alltoallv?|broadcast|reduce(_scatter)?|gather|scatter|sendrecv|hypercube)_perf\b/;
const RANK = /# +Rank +\d+ .*? on +(\S+) device +\d+ \[[^\]]*\] (.+)/;
const CRASH = /Test (NCCL |CUDA |HIP )?(failure|timeout)\b/;
/** The metrics' suffixes for the two groups of columns: out of place, then in place. */
const PLACEMENTS = ["", ".in_place"];

type Identity = Pick<Figure, "name" | "params">;

/** A row is printed in three pieces, and with NCCL_DEBUG set other lines come between them. */
interface Row {
  params: Record<string, string | undefined>;
  values: string[];
}

/** One run of one collective, from its banner to its footer. */
class Sweep {
  ranks = 0;
  readonly hosts = new Set<string>();
  readonly gpus = new Set<string>();
  /** The column names, from the first `time` on. */
  private columns: string[] = [];
  private hasRoot = false;
  private row?: Row;
  private failed = false;
  private readonly measured = new Map<string, Identity>();

  constructor(
    readonly name: string | undefined,
    private readonly results: Results,
  ) {}

  get begun(): boolean {
    return this.columns.length > 0;
  }

  readHeader(words: string[]): void {
    this.columns = words.slice(words.findIndex((word) => TIME.test(word))).filter((word) => word !== "timestamp");
    this.hasRoot = words.includes("root");
    this.results.describe({ gpu: [...this.gpus].join(", "), gpu_count: this.ranks || undefined });
  }

  readLine(text: string, line: number): void {
    // Most lines of a debug log hold only NCCL's own output, which lacks the padding of a row.
    if (text.includes(" NCCL ") && !text.includes("  ")) return;
    const words = text.trim().split(/\s+/);
    // Drop the label that srun or pdsh adds.
    if (words[0]?.endsWith(":")) words.shift();
    const [size = "", count = "", type = "", ...rest] = words;
    if (/^\d+$/.test(size) && /^\d+$/.test(count) && /^[a-z]\w*$/.test(type)) {
      this.endRow();
      // Older versions leave the operation blank where there is none.
      const op = /^[a-z]/.test(rest[0] ?? "") ? this.unglued(rest.shift() ?? "", /^[a-z]+$/) : undefined;
      const values = this.valuesIn(rest);
      const root = this.hasRoot ? values.shift() : undefined;
      const params = { size, type, op: op === "none" ? undefined : op, root: root === "-1" ? undefined : root };
      this.row = { params, values };
    } else {
      const values = this.valuesIn(words);
      const numbers = text.includes(" NCCL ") ? values : words.filter((word) => VALUE.test(word));
      if (this.row && values.length >= 3) this.row.values.push(...values);
      else if (numbers.length >= 4) this.results.unreadable(text, line);
    }
    if (this.row && this.row.values.length >= this.columns.length) this.endRow();
  }

  /** Removes the `host:pid:tid` that NCCL's debug output appends to a word. A host's name may start with digits. */
  private unglued(word: string, shape: RegExp): string | undefined {
    if (shape.test(word)) return word;
    const [head = ""] = word.split(":");
    for (let at = 1; at < head.length; at++) {
      if (this.hosts.has(head.slice(at)) && shape.test(head.slice(0, at))) return head.slice(0, at);
    }
    return word.includes(":") ? /^(-1|\d+(?=[a-z])|N\/A)/i.exec(head)?.[0] : undefined;
  }

  private valuesIn(words: string[]): string[] {
    const end = words.findIndex((word) => !VALUE.test(word));
    const last = end < 0 ? undefined : this.unglued(words[end] ?? "", VALUE);
    return end < 0 ? words : [...words.slice(0, end), ...(last ? [last] : [])];
  }

  private identity(params: Row["params"] = {}): Identity {
    return { name: this.name, params: { ...params, ranks: this.ranks || undefined } };
  }

  endRow(unfinished = "its row stops short"): void {
    if (!this.row) return;
    const { params, values } = this.row;
    const identity = this.identity(params);
    const starts = this.columns.flatMap((column, at) => (TIME.test(column) ? at : []));
    for (const [index, placement] of PLACEMENTS.slice(0, starts.length).entries()) {
      const [from, to = this.columns.length] = starts.slice(index);
      const time = { ...identity, metric: `time${placement}`, unit: "us" };
      if (values.length < to) {
        this.addFailure({ ...time, failure: unfinished });
        continue;
      }
      const cell = (column: string) => asNumber(values[this.columns.slice(0, to).indexOf(column, from)]);
      // The `error` column of older versions is a rounding error, and the footer says if it is too large.
      const wrong = cell("#wrong");
      if (wrong) this.addFailure({ ...time, failure: `${wrong} of its values were wrong` });
      // With nothing to send, a call takes about a microsecond.
      const minChange = params.size === "0" ? 1 : undefined;
      this.results.add({ ...time, value: asNumber(values[from ?? 0]), minChange });
      this.results.add({ ...identity, metric: `busbw${placement}`, unit: "GB/s", value: cell("busbw"), side: true });
    }
    this.measured.set(JSON.stringify(params), identity);
    this.row = undefined;
  }

  private addFailure(figure: Figure): void {
    this.failed = true;
    this.results.add(figure);
  }

  /** Fails every row if the footer reports wrong values and no row does, as in older versions. */
  reject(failure: string): void {
    this.endRow();
    if (this.failed) return;
    for (const identity of this.measured.values()) this.addFailure({ ...identity, unit: "us", failure });
  }

  crash(failure: string): void {
    if (this.row) this.endRow(failure);
    else this.addFailure({ ...this.identity(), unit: "us", failure });
  }
}

function start(results: Results): LineReader {
  let collective: string | undefined;
  let sweep: Sweep | undefined;
  let nameless = 0;
  let announced = false;
  /** How many measurements came before this sweep's. */
  let earlier = 0;

  function begin(line: number): Sweep {
    abandon(line);
    if (collective === undefined && ++nameless === 2) {
      const advice = "They count as repeats; if they are different collectives, give each its own file.";
      results.warn(`a second run starts here, and neither names its collective. ${advice}`, line);
    }
    earlier = results.measurements.length;
    sweep = new Sweep(collective, results);
    [collective, announced] = [undefined, false];
    return sweep;
  }

  function finish(): void {
    sweep?.endRow();
    sweep = undefined;
  }

  function abandon(line?: number): void {
    if (!sweep) return;
    results.warn(`${sweep.name ?? "a run"} stops before its footer, so sizes may be missing.`, line);
    results.sign = "stops before its footer";
    finish();
    const own = results.measurements.slice(earlier);
    if (own.some(({ failure }) => failure)) return;
    for (const measurement of own) measurement.unfinished = "the log stops before its footer";
  }

  function readComment(text: string, line: number): void {
    const [, host, gpu] = (text.includes("Rank") && RANK.exec(text)) || [];
    if (text.includes("# Collective test starting")) announced = true;
    else if (text.includes("# nThread ")) begin(line);
    else if (host && gpu && sweep) {
      sweep.ranks++;
      sweep.hosts.add(host);
      sweep.gpus.add(gpu.trim());
    } else if (/ size +count +type .*time +algbw +busbw/.test(text)) {
      (sweep && !sweep.begun ? sweep : begin(line)).readHeader(text.trim().split(/\s+/));
    } else if (/# (Out of bounds|Avg bus)/.test(text)) {
      if (text.includes("FAILED")) sweep?.reject(`the run ended with ${quoted(text.slice(text.indexOf("#") + 2))}`);
      if (text.includes("Avg bus")) finish();
    }
  }

  return {
    line(whole, line) {
      const text = whole.slice(0, ROW_LENGTH);
      // Older versions do not name their collective, but a script may have echoed the command.
      if (text.includes("_perf") && !text.includes("concluded")) collective = COLLECTIVE.exec(text)?.[0] ?? collective;
      if (text.includes("# ")) readComment(text, line);
      else if (sweep?.begun) sweep.readLine(text, line);
      const crashAt = sweep && text.includes("Test ") ? text.search(CRASH) : -1;
      if (crashAt < 0) return;
      sweep?.crash(`it stopped with ${quoted(text.slice(crashAt))}`);
      finish();
    },
    end() {
      abandon();
      if (announced) results.sign = "stops as a collective starts";
    },
  };
}

export const ncclTests: Format = {
  name: "nccl-tests",
  aliases: ["nccl", "rccl-tests"],
  title: "nccl-tests and rccl-tests: the console output",
  gated: "time at each size, out of place and in place",
  log: { markers: ["# nThread ", " algbw "], start },
};
