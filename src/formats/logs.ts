import type { Format, LineReader } from "./format.js";
import { blocksOf, countLines, eachLine } from "./input/lines.js";
import type { Source } from "./input/source.js";
import type { Results } from "./results.js";

// A block is about 64 KiB.
const TOP_BLOCKS = 32;
const LATEST_BLOCKS = 2;

export interface Reading {
  format: Format;
  results: Results;
}

interface Block {
  text: string;
  firstLine: number;
}

/** The settings at the top of a log and its latest lines, for a reader that starts late. */
class Backlog {
  private readonly top: Block[] = [];
  private readonly latest: Block[] = [];

  keep(block: Block): void {
    if (this.top.length < TOP_BLOCKS) this.top.push(block);
    else if (this.latest.push(block) > LATEST_BLOCKS) this.latest.shift();
  }

  get blocks(): Block[] {
    return [...this.top, ...this.latest];
  }
}

/** Streams a log once, past every format whose marker shows in it. */
export async function readLog(source: Source, formats: Format[], newResults: () => Results): Promise<Reading[]> {
  const waiting = new Set(formats.filter((format) => format.log));
  const started: (Reading & { reader: LineReader })[] = [];
  const backlog = new Backlog();
  let firstLine = 1;

  for await (const text of blocksOf(source)) {
    for (const format of waiting) {
      if (!format.log?.markers.some((marker) => text.includes(marker))) continue;
      const results = newResults();
      const reader = format.log.start(results);
      for (const block of backlog.blocks) eachLine(block.text, block.firstLine, (...line) => reader.line(...line));
      started.push({ format, results, reader });
      waiting.delete(format);
    }
    if (started.length > 0) {
      eachLine(text, firstLine, (content, line) => {
        for (const { reader } of started) reader.line(content, line);
      });
    }
    backlog.keep({ text, firstLine });
    firstLine += countLines(text);
  }

  const found = (lastResort: boolean) =>
    started.filter(({ format, reader, results }) => {
      if (Boolean(format.log?.lastResort) !== lastResort) return false;
      reader.end?.();
      return results.measurements.length > 0;
    });
  const readings = found(false);
  return readings.length > 0 ? readings : found(true);
}
