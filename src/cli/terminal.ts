// Results go to standard output; progress, warnings and errors go to standard error.

import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { Progress } from "../gate/progress.js";
import { Project, type ProjectOptions, type Settings } from "../gate/project.js";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { describeSuite, shortCommit } from "../model/history.js";
import { type Content, piecesOf } from "../model/text/output.js";
import { withoutDatabasePasswords } from "../model/text/secrets.js";
import { formatChange, plural } from "../model/text/words.js";
import type { Variables, Workspace } from "../model/workspace.js";
import { logLine, visible } from "../reports/escape.js";

/** All that a command needs of the process that it runs in. */
export interface Host extends Workspace {
  /** The default is the process's own. */
  stdin?: AsyncIterable<Uint8Array>;
  write(bytes: Uint8Array): Promise<void>;
  writeError(text: string): void;
  /** Whether standard output is a terminal. */
  isTerminal?(): boolean;
  /** The width of standard error, if it is a terminal. */
  errorColumns?(): number | undefined;
  /** From now on, Ctrl-C calls this instead of ending the process. */
  onInterrupt?(handler: () => void): void;
}

const PAIR_LOG_MS = 10_000;

function formatDuration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export class Terminal {
  exitCode = 0;
  /** The host's, until an action takes its inputs out. */
  env: Variables;
  /** Each case's log is printed when it ends. */
  verbose = false;
  private statusShown = false;
  private pairLoggedAt = 0;

  constructor(
    readonly host: Host,
    /** The whole command line. */
    readonly args: string[],
  ) {
    this.env = host.env;
  }

  get colour(): boolean {
    return Boolean(this.host.isTerminal?.()) && !this.env.NO_COLOR && this.env.TERM !== "dumb";
  }

  /** Opens the project with a command's flags as its settings. */
  project<T>(
    flags: Settings & { config?: string },
    work: (project: Project) => Promise<T>,
    options?: Partial<ProjectOptions>,
  ): Promise<T> {
    const [{ cwd, stdin }, { env }] = [this.host, this];
    const onProgress = (event: Progress) => this.show(event);
    return Project.use({ cwd, env, stdin, config: flags.config, settings: flags, onProgress, ...options }, work);
  }

  async print(content: Content): Promise<void> {
    this.status();
    try {
      for (const piece of piecesOf(content))
        await this.host.write(typeof piece === "string" ? Buffer.from(piece) : piece);
    } catch (error) {
      // A reader that has seen enough, such as `head`, is no error, and leaves the exit code as it is.
      if (codeOf(error) === "EPIPE") return;
      if (!codeOf(error)) throw error;
      throw new PacegateError(`standard output cannot be written (${messageOf(error)}). Check where it is sent.`);
    }
  }

  /** Prints lines that may hold the user's text. */
  say(...lines: string[]): Promise<void> {
    return this.print(lines.map((line) => `${logLine(line)}\n`).join(""));
  }

  async save(path: string, content: Content): Promise<void> {
    (await import("../disk/whole-file.js")).replaceFile(path, content, this.host.cwd);
  }

  /** A line on standard error. An error may quote a store's address that was given in the wrong place. */
  tell(message: string): void {
    this.status();
    this.host.writeError(`${logLine(withoutDatabasePasswords(message))}\n`);
  }

  warn(warnings: string[]): void {
    for (const warning of warnings) this.tell(`warning: ${warning}`);
  }

  complain(message: string): void {
    for (const line of `error: ${message}`.split("\n")) this.tell(line);
  }

  /** One line that the next one overwrites, shown only on a terminal. With no text, it is cleared. */
  private status(text = ""): void {
    const columns = text || this.statusShown ? this.host.errorColumns?.() : undefined;
    if (columns) this.host.writeError(`\r${visible(text).slice(0, columns - 1)}\x1b[K`);
    this.statusShown = Boolean(columns && text);
  }

  /** A log cannot overwrite a line, so it gets one every so often. */
  private showPair({ name, pairs, open, left }: Extract<Progress, { type: "pair" }>): void {
    const time = left > 0 ? `${formatDuration(left)} of the budget left` : "in overtime";
    const text = `${name}: ${plural(pairs, "pair")} done, ${plural(open, "row")} undecided${open > 0 ? `, ${time}` : ""}`;
    if (this.host.errorColumns?.()) this.status(text);
    else if (Date.now() - this.pairLoggedAt > PAIR_LOG_MS) {
      this.pairLoggedAt = Date.now();
      this.tell(`  ${text}`);
    }
  }

  /** Cases get whole lines, since these are mostly read in a CI log. */
  show(event: Progress): void {
    if (event.type === "warning") this.warn([event.message]);
    else if (event.type === "recorded") this.tell(event.summary);
    else if (event.type === "transfer")
      this.status(event.done < event.total ? `${event.done} of ${event.total} runs` : "");
    else if (event.type === "replay")
      this.status(`Replaying ${describeSuite(event)}: commit ${event.done + 1} of ${event.total}`);
    else if (event.type === "repeat") this.tell(`Running ${plural(event.cases, "suspect case")} again.`);
    else if (event.type === "pairing") this.tell(`Racing ${event.current} against ${event.baseline}.`);
    else if (event.type === "profiling") this.tell(`Profiling ${event.benchmark} on both sides.`);
    else if (event.type === "pair") this.showPair(event);
    else if (event.type === "case-start") {
      this.tell(
        `[${event.index + 1}/${event.total}] ${event.name}${event.left ? ` (about ${formatDuration(event.left)} left)` : ""}`,
      );
    } else if (event.type === "case-end") {
      const { seconds, log, failure } = event;
      const logged = this.verbose ? readFileSync(log, { encoding: "utf8", flag: "a+" }).split(/\r?\n/) : [];
      const ending = failure
        ? [...`failed: ${failure}`.split("\n"), `its log is ${relative(this.host.cwd, log)}`]
        : [event.resumed ? "done in an earlier run" : `done in ${formatDuration(seconds)}`];
      for (const line of [...logged, ...ending]) this.tell(`  ${line}`);
    } else {
      const { commit, state, change, pairs = 0, failure } = event.probe;
      const found = failure?.split("\n")[0] ?? `${formatChange(change ?? 0)} in ${plural(pairs, "pair")}`;
      this.tell(`${shortCommit(commit)} is ${state} (${found}); ${plural(event.left, "commit")} left`);
    }
  }

  /**
   * Project options for a command that runs benchmarks. Once the first has started, Ctrl-C lets the work tidy up.
   * Benchmarks run in process groups of their own, so a second Ctrl-C must not cut that short.
   */
  interruptible(): Pick<ProjectOptions, "signal" | "onProgress" | "runsCode"> {
    const controller = new AbortController();
    let listening = false;
    const onProgress = (event: Progress) => {
      if (!listening && (event.type === "case-start" || event.type === "pairing")) {
        listening = true;
        this.host.onInterrupt?.(() => {
          this.tell(controller.signal.aborted ? "Still stopping." : "Stopping.");
          controller.abort();
        });
      }
      this.show(event);
    };
    return { signal: controller.signal, onProgress, runsCode: true };
  }
}
