import type { Format, LineReader } from "./format.js";
import { blocksOf, countLines, eachLine } from "./input/lines.js";
import { MarkerSearch } from "./input/markers.js";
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
  /** The markers and hints that it holds. */
  found: Set<string>;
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

/** The formats whose marker has not shown yet. */
class Waiting {
  private search?: MarkerSearch;

  private readonly hints: string[];

  constructor(private formats: Format[]) {
    this.hints = formats.flatMap(({ log }) => log?.hints ?? []);
  }

  /** Removes and returns the formats for which this holds. */
  take(holds: (format: Format) => unknown): Format[] {
    const taken = this.formats.filter(holds);
    if (taken.length === 0) return taken;
    this.formats = this.formats.filter((format) => !taken.includes(format));
    this.search = undefined;
    return taken;
  }

  foundIn(text: string): Set<string> {
    this.search ??= new MarkerSearch([...this.hints, ...this.formats.flatMap(({ log }) => log?.markers ?? [])]);
    return this.search.foundIn(text);
  }

  markedIn({ found }: Block): Format[] {
    return found.size === 0 ? [] : this.take(({ log }) => log?.markers.some((marker) => found.has(marker)));
  }
}

interface Started extends Reading {
  reader: LineReader;
}

const isLastResort = ({ log }: Format) => Boolean(log?.lastResort);

function hasResults({ format, reader, results }: Started): boolean {
  return !isLastResort(format) && (results.measurements.length > 0 || Boolean(reader.found?.()));
}

function feed({ text, firstLine, found }: Block, readers: LineReader[]): void {
  const ofEveryLine: LineReader[] = [];
  for (const reader of readers) {
    const only = reader.only?.((hints) => hints.some((hint) => found.has(hint)));
    if (only) eachLine(text, firstLine, (content, line) => reader.line(content, line), only);
    else ofEveryLine.push(reader);
  }
  if (ofEveryLine.length === 0) return;
  eachLine(text, firstLine, (content, line) => {
    for (const reader of ofEveryLine) reader.line(content, line);
  });
}

/** Streams a log once, past every format whose marker shows in it. */
export async function readLog(source: Source, formats: Format[], newResults: () => Results): Promise<Reading[]> {
  const waiting = new Waiting(formats.filter((format) => format.log));
  const backlog = new Backlog();
  let started: Started[] = [];
  let firstLine = 1;

  for await (const text of blocksOf(source)) {
    const block = { text, firstLine, found: waiting.foundIn(text) };
    for (const format of waiting.markedIn(block)) {
      const results = newResults();
      const reader = format.log?.start(results);
      if (!reader) continue;
      for (const earlier of backlog.blocks) feed(earlier, [reader]);
      started.push({ format, results, reader });
    }
    feed(
      block,
      started.map(({ reader }) => reader),
    );
    if (started.some(hasResults)) {
      waiting.take(isLastResort);
      started = started.filter(({ format }) => !isLastResort(format));
    }
    backlog.keep(block);
    firstLine += countLines(text);
  }

  const found = (lastResort: boolean) =>
    started.filter(({ format, reader, results }) => {
      if (isLastResort(format) !== lastResort) return false;
      reader.end?.();
      return results.measurements.length > 0;
    });
  const readings = found(false);
  return readings.length > 0 ? readings : found(true);
}
