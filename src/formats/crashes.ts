// How a training job died, from what its log holds after the last step.

import { grouped, quoted } from "../model/words.js";

/** Every line that `watch` acts on holds one of these. */
export const CRASH_HINTS = ["emory", "Error", "error:", "Watchdog"];

const OUT_OF_MEMORY = /OutOfMemoryError|CUDA out of memory|HIP out of memory/;
const FATAL = /\b(?:CUDA|HIP) error: .*|Watchdog caught collective operation timeout|ChildFailedError/;
/** Python also prints exceptions that a job survives, and some on its way out. */
const EXCEPTION = /(?:^|[\s.])(\w{0,60}Error: \S.*)/;

export class Crashes {
  private memory?: string;
  private fatal?: string;
  private exception?: string;

  watch(text: string, line: number, ended: boolean): void {
    if (OUT_OF_MEMORY.test(text)) this.memory ??= `it ran out of memory (line ${grouped(line)})`;
    if (ended) return;
    const crashed = (said?: string) => said && `a rank crashed (line ${grouped(line)}: ${quoted(said.trim(), 120)})`;
    this.exception ??= crashed(EXCEPTION.exec(text)?.[1]);
    // The first exception is the cause, and torchrun's own comes after it.
    if (FATAL.test(text)) this.fatal ??= this.exception ?? crashed(FATAL.exec(text)?.[0]);
  }

  /** A job that goes on to another step has recovered. */
  recovered(): void {
    this.memory = undefined;
    this.fatal = undefined;
    this.exception = undefined;
  }

  failure(stoppedShort: boolean): string | undefined {
    return this.memory ?? this.fatal ?? (stoppedShort ? this.exception : undefined);
  }
}
