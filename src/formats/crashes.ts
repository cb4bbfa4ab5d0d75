// How a training job died, from what its log holds after the last step.

import { grouped, quoted } from "../model/words.js";

/** Every line that `watch` acts on holds one of these. */
export const CRASH_HINTS = ["emory", "Error", "error:", "Watchdog"];

const OUT_OF_MEMORY = /OutOfMemoryError|CUDA out of memory|HIP out of memory/;
const FATAL =
  /\b(?:CUDA|HIP) error: .*|Watchdog caught collective operation timeout|found NaN in local|ChildFailedError/;
/** No crash in itself: Python also prints exceptions that a job survives, and some when it is told to stop. */
const EXCEPTION = /(?:^|[\s.])(\w{0,60}Error: \S.*)/;

export class Crashes {
  private memory?: string;
  private fatal?: string;
  private exception?: string;

  watch(text: string, line: number, ended: boolean): void {
    if (OUT_OF_MEMORY.test(text)) this.memory ??= `it ran out of memory (line ${grouped(line)})`;
    if (ended) return;
    const placed = (said?: string) => said && `line ${grouped(line)}: ${quoted(said.trim(), 120)}`;
    this.exception ??= placed(EXCEPTION.exec(text)?.[1]);
    // The first exception is the cause, and torchrun's own comes after it.
    if (FATAL.test(text)) this.fatal ??= `a rank crashed (${this.exception ?? placed(FATAL.exec(text)?.[0])})`;
  }

  /** A job that goes on to another step has recovered. */
  recovered(): void {
    this.memory = undefined;
    this.fatal = undefined;
    this.exception = undefined;
  }

  get failure(): string | undefined {
    return this.memory ?? this.fatal;
  }

  /** For a run that stops short: the likely cause, in brackets. */
  get hint(): string {
    return this.exception ? ` (${this.exception})` : "";
  }
}
