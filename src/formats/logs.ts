import type { Format, LineReader, Reading } from "./format.js";
import { blocksOf, countLines, eachLine } from "./input/lines.js";
import { MarkerSearch } from "./input/markers.js";
import type { Source } from "./input/source.js";
import type { Results } from "./results.js";

// A block is about 64 KiB.
const TOP_BLOCKS = 32;
const LATEST_BLOCKS = 2;

interface Block {
  text: string;
  firstLine: number;
  /** The markers and hints that it holds. */
  found: Set<string>;
}

/** The formats whose marker has not been seen yet. */
class PendingFormats {
  private search?: MarkerSearch;
  private readonly hints: string[];

  constructor(private formats: Format[]) {
    this.hints = formats.flatMap(({ log }) => log?.hints ?? []);
  }

  /** Removes and returns the formats that satisfy the predicate. */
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

interface ActiveReader extends Reading {
  reader: LineReader;
}

const isFallback = ({ log }: Format) => Boolean(log?.fallback);

function hasResults({ format, reader, results }: ActiveReader): boolean {
  return !isFallback(format) && (!results.isEmpty || Boolean(reader.found?.()));
}

function feed({ text, firstLine, found }: Block, readers: ActiveReader[]): void {
  const ofEveryLine: LineReader[] = [];
  for (const { reader } of readers) {
    const only = reader.only?.((hints) => hints.some((hint) => found.has(hint)));
    if (only) eachLine(text, firstLine, (content, line) => reader.line(content, line), only);
    else ofEveryLine.push(reader);
  }
  if (ofEveryLine.length === 0) return;
  eachLine(text, firstLine, (content, line) => {
    for (const reader of ofEveryLine) reader.line(content, line);
  });
}

/** Streams a log once, and feeds it to the reader of every format whose marker appears in it. */
export async function readLog(source: Source, formats: Format[], newResults: () => Results): Promise<Reading[]> {
  const pending = new PendingFormats(formats.filter((format) => format.log));
  // A reader that starts late is given these first: the settings at the top of the log, and its latest lines.
  const backlog: Block[] = [];
  let active: ActiveReader[] = [];
  let firstLine = 1;
  let endsWhole = true;

  for await (const text of blocksOf(source)) {
    const block = { text, firstLine, found: pending.foundIn(text) };
    for (const format of pending.markedIn(block)) {
      const results = newResults();
      const reader = format.log?.start(results);
      if (!reader) continue;
      const added = { format, results, reader };
      for (const earlier of backlog) feed(earlier, [added]);
      active.push(added);
    }
    feed(block, active);
    if (active.some(hasResults)) {
      pending.take(isFallback);
      active = active.filter(({ format }) => !isFallback(format));
    }
    if (backlog.push(block) > TOP_BLOCKS + LATEST_BLOCKS) backlog.splice(TOP_BLOCKS, 1);
    firstLine += countLines(text);
    endsWhole = text.slice(text.lastIndexOf("\n") + 1).trim() === "";
  }

  const found = (fallback: boolean) =>
    active.filter(({ format, reader, results }) => {
      if (isFallback(format) !== fallback) return false;
      reader.end?.();
      results.closed = endsWhole && results.closed !== false;
      return !results.isEmpty;
    });
  const readings = found(false);
  return readings.length > 0 ? readings : found(true);
}
