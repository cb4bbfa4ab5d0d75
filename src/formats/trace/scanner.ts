// A trace can be too long for one string, so its events are found by counting brackets and parsed in batches.

import { PacegateError } from "../../model/error.js";
import { MAX_JSON_DEPTH } from "../../model/size-limits.js";
import { asObject, asObjects, type JsonObject, tryParseJson } from "../input/json.js";
import type { Source } from "../input/source.js";

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d];
const MAX_HELD_BYTES = 64 * 2 ** 20;

export class TraceScanner {
  private depth = 0;
  private inString = false;
  private escaped = false;
  private inEvents = false;
  /** The text outside the list of events. */
  private header = "";
  private held: Buffer[] = [];
  private heldBytes = 0;

  constructor(
    private readonly file: string,
    private readonly take: (event: JsonObject) => void,
  ) {}

  push(chunk: Buffer): void {
    let { depth, inString } = this;
    let [from, eventEnd, at] = [0, 0, this.escaped ? 1 : 0];
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        if (++depth > MAX_JSON_DEPTH) throw this.error(`nested more than ${MAX_JSON_DEPTH} deep, the limit for JSON.`);
        if (depth !== 2 || byte !== OPEN_LIST) continue;
        this.hold(chunk.subarray(from, at + 1));
        from = at + 1;
        this.startList();
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (--depth === 2) eventEnd = at + 1;
        if (depth !== 1 || !this.inEvents) continue;
        this.emit(chunk.subarray(from, at));
        [from, this.inEvents] = [at, false];
      }
    }
    Object.assign(this, { depth, inString, escaped: at > chunk.length });
    if (this.inEvents && eventEnd > from) {
      this.emit(chunk.subarray(from, eventEnd));
      from = eventEnd;
    }
    this.hold(chunk.subarray(from));
  }

  /** The trace without its events. */
  end(): JsonObject {
    const text = (this.header + this.release()).trim();
    if (!text.startsWith("{")) throw this.notATrace();
    if (this.depth > 0)
      throw this.error("the trace is cut short. Let the profiler finish writing it, or copy it again.");
    const header = asObject(this.parse(text));
    if (!Array.isArray(header.traceEvents)) throw this.notATrace();
    return header;
  }

  private startList(): void {
    const text = this.release();
    this.header += text;
    this.inEvents = /"traceEvents"\s*:\s*\[$/.test(text.slice(-200));
  }

  private emit(last: Buffer): void {
    this.hold(last);
    for (const event of asObjects(this.parse(`[${this.release().replace(/^\s*,/, "")}]`))) this.take(event);
  }

  private hold(bytes: Buffer): void {
    this.held.push(bytes);
    this.heldBytes += bytes.length;
    if (this.heldBytes + this.header.length > MAX_HELD_BYTES) {
      throw this.error(
        "one event, or what lies outside the events, is over 64 MiB. Check that this is a profiler trace.",
      );
    }
  }

  private release(): string {
    const text = Buffer.concat(this.held).toString();
    [this.held, this.heldBytes] = [[], 0];
    return text;
  }

  private parse(text: string): unknown {
    const value = tryParseJson(text);
    // The parser's own message is not shown: it quotes the text, which may hold a user's or a host's name.
    if (value === undefined) throw this.error("the trace is not valid JSON. Export it again.");
    return value;
  }

  private notATrace(): PacegateError {
    return this.error("this is not a PyTorch profiler trace. Write one with export_chrome_trace.");
  }

  private error(message: string): PacegateError {
    return new PacegateError(message, { file: this.file });
  }
}

/** Passes each event of a trace to `take`, and returns the trace without its events. */
export async function scanTrace(source: Source, take: (event: JsonObject) => void): Promise<JsonObject> {
  const scanner = new TraceScanner(source.name, take);
  for await (const chunk of source.chunks()) scanner.push(chunk);
  return scanner.end();
}
