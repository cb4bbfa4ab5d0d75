// One command of a case, with its output in the case's log.

import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, openSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import stripAnsi from "strip-ansi";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/text/secrets.js";
import type { Variables } from "../model/workspace.js";
import { readFrom } from "./files.js";
import { endTree, MARK, newMark } from "./process-tree.js";
import type { Invocation } from "./template.js";

const TAIL_BYTES = 4096;
const TAIL = { lines: 8, length: 600 };

export interface ProcessOptions {
  cwd: string;
  env: Variables;
  log: string;
  /** A file that gets standard output too. */
  capture?: string;
  /** In seconds. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface Exit {
  seconds: number;
  /** "exited with 3", "timed out after 60 s". Absent if it went well. */
  fault?: string;
  timedOut: boolean;
}

export interface Subprocess {
  /** Settles when the command itself ends. What it left running goes on until `stop`. */
  ended: Promise<Exit>;
  stop(): Promise<void>;
}

/** Some arguments are refused at once, such as a line break for a batch file on Windows. */
function spawnOrExplain(file: string, args: string[], options: SpawnOptions): ChildProcess {
  try {
    return spawn(file, args, options);
  } catch (error) {
    throw new PacegateError(`could not start ${file} (${messageOf(error)}). Change its arguments.`);
  }
}

export function startProcess(
  { file, args, verbatim }: Invocation,
  { cwd, env, log, capture, timeout, signal }: ProcessOptions,
): Subprocess {
  const mark = newMark();
  const [logged, captured] = [openSync(log, "a"), capture === undefined ? undefined : openSync(capture, "w")];
  const start = performance.now();
  const child = spawnOrExplain(file, args, {
    cwd,
    env: { ...env, PWD: cwd, [MARK]: `${env[MARK] ?? ""} ${mark}`.trim() },
    stdio: ["ignore", captured === undefined ? logged : "pipe", logged],
    // A group of its own, so that all of it can be ended.
    detached: process.platform !== "win32",
    windowsVerbatimArguments: verbatim,
  });
  let cause: string | undefined;
  child.stdout?.on("data", (chunk: Buffer) => {
    try {
      for (const descriptor of [logged, captured ?? logged]) writeSync(descriptor, chunk);
    } catch (error) {
      cause ??= `printed more than could be kept (${codeOf(error)})`;
    }
  });
  const drained = child.stdout ? once(child.stdout, "close").catch(() => {}) : undefined;

  let stopping: Promise<void> | undefined;
  const finish = async () => {
    if (child.pid !== undefined) await endTree(child.pid, mark);
    await Promise.race([drained, sleep(2000, undefined, { ref: false })]);
    child.stdout?.destroy();
    for (const descriptor of [logged, captured]) if (descriptor !== undefined) closeSync(descriptor);
  };
  const stop = (why?: string) => {
    cause ??= why;
    stopping ??= finish();
    return stopping;
  };
  const interrupt = () => void stop("was interrupted");
  let timedOut = false;
  const late = () => {
    timedOut = true;
    void stop(`timed out after ${timeout} s`);
  };
  const timer = timeout === undefined ? undefined : setTimeout(late, Math.min(timeout * 1000, 2 ** 31 - 1));
  signal?.addEventListener("abort", interrupt);
  if (signal?.aborted) interrupt();

  const ended = new Promise<Exit>((resolve) => {
    const end = (fault?: string) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      resolve({ seconds: (performance.now() - start) / 1000, fault: cause ?? fault, timedOut });
    };
    child.on("error", (error) =>
      end(`could not start ${file} (${codeOf(error) === "ENOENT" ? "not found" : error.message})`),
    );
    child.on("exit", (status, name) =>
      end(name ? `was killed by ${name}` : status ? `exited with ${status}` : undefined),
    );
  });
  return { ended, stop: () => stop() };
}

export async function runProcess(invocation: Invocation, options: ProcessOptions): Promise<Exit> {
  const child = startProcess(invocation, options);
  const ending = await child.ended;
  await child.stop();
  return ending;
}

/** A heading in the log. */
export function logHeading(log: string, text: string): void {
  appendFileSync(log, `--- pacegate: ${text}\n`);
}

/** The last lines since the newest heading. */
export function tailOf(log: string, most = TAIL): string {
  const text =
    readFrom(log, -TAIL_BYTES)
      .toString()
      .split(/^--- pacegate: .*\n/m)
      .at(-1) ?? "";
  const lines = stripAnsi(text)
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  const tail = withoutSecrets(lines.slice(-most.lines).join("\n"));
  return tail.length > most.length ? `…${tail.slice(1 - most.length)}` : tail;
}

/** What went wrong, followed by the end of the log. */
export function withTail(what: string, log: string, most = TAIL): string {
  return [what, tailOf(log, most)].filter(Boolean).join(": ");
}
