// Shared by the readers of training logs: each step is a sample, the first are warm-up, and a run may end early.

import { grouped, plural, quoted } from "../../../model/text/words.js";
import type { Results } from "../../results.js";
import { type StepFigure, StepSeries } from "./step-series.js";

/** Every line that `CrashDetector.watch` acts on holds one of these. */
export const CRASH_HINTS = ["emory", "Error", "error:", "Watchdog"];

const OUT_OF_MEMORY = /OutOfMemoryError|CUDA out of memory|HIP out of memory/;
const FATAL =
  /\b(?:CUDA|HIP) error: .*|Watchdog caught collective operation timeout|found NaN in local|ChildFailedError/;
/** An exception alone is not a crash: Python also prints those that a job survives, and some during shutdown. */
const EXCEPTION = /(?:^|[\s.])(\w{0,60}Error: \S.*)/;

/** Finds out how a training job died, from the lines that follow its last step. */
class CrashDetector {
  private memory?: string;
  private fatal?: string;
  private exception?: string;

  watch(text: string, line: number, ended: boolean): void {
    if (OUT_OF_MEMORY.test(text)) this.memory ??= `it ran out of memory (line ${grouped(line)})`;
    if (ended) return;
    const placed = (said?: string) => said && `line ${grouped(line)}: ${quoted(said.trim(), 120)}`;
    this.exception ??= placed(EXCEPTION.exec(text)?.[1]);
    // The first exception is the cause. torchrun's own error only follows from it.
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

  /** The likely cause, in brackets, to append to the message for a run that ended early. */
  get hint(): string {
    return this.exception ? ` (${this.exception})` : "";
  }
}

export const LOSS: StepFigure = { metric: "loss", unit: "", better: "lower", side: true, quality: "score" };

export function stopsAt(step: number, total: number): string {
  return `the log stops at step ${grouped(step)} of ${grouped(total)}`;
}

const BAD_STEP_WORDS = { skipped: "skipped", nan: "with a NaN or infinite loss" };

/** Counts the steps that went wrong, to warn once of each kind. */
export class BadSteps {
  private readonly found = new Map<keyof typeof BAD_STEP_WORDS, { count: number; step: number; line?: number }>();

  note(kind: keyof typeof BAD_STEP_WORDS, count: number, step: number, line?: number): void {
    if (!(count > 0)) return;
    const first = this.found.get(kind) ?? { count: 0, step, line };
    this.found.set(kind, { ...first, count: first.count + count });
  }

  /** A run that went back to a checkpoint has undone what went wrong after it. */
  restartAt(step: number): void {
    for (const [kind, first] of this.found) if (first.step >= step) this.found.delete(kind);
  }

  get failure(): string | undefined {
    const first = this.found.get("nan");
    return first && `its loss is NaN or infinite at step ${grouped(first.step)}`;
  }

  /** Returns why the figures are suspect if most steps were skipped, since the median is then that of such a step. */
  doubt(steps: number[]): string | undefined {
    const span = (steps.at(-1) ?? 0) - (steps[0] ?? 0) + ((steps.at(-1) ?? 0) - (steps.at(-2) ?? 0));
    return 2 * (this.found.get("skipped")?.count ?? 0) > span ? "most of its steps were skipped" : undefined;
  }

  warn(results: Results): void {
    for (const [kind, { count, step, line }] of this.found) {
      const what = `${plural(count, "step")} ${BAD_STEP_WORDS[kind]}, the first logged at step ${grouped(step)}`;
      results.warn(
        `${what}. Such steps may do less work, and so look fast. Check the run before you trust or accept its results.`,
        line,
      );
    }
  }
}

/** One training run, built up from its log. The first figure is the gated one. */
export class TrainingLog {
  readonly badSteps = new BadSteps();
  /** The log says that training began, and that it ended as planned. */
  begun = false;
  ended = false;
  /** The planned number of steps, and how many lie between two lines, where the log says. */
  total?: number;
  interval?: number;
  /** What changes the work in a step, such as the batch size. */
  readonly work: Record<string, number> = {};
  private readonly crashes = new CrashDetector();
  private readonly series: StepSeries;
  private restart?: { step: number; line: number };

  constructor(
    private readonly results: Results,
    private readonly figures: StepFigure[],
  ) {
    this.series = new StepSeries(figures);
  }

  get stepped(): boolean {
    return this.series.steps.length > 0;
  }

  /** Call this for every line that does not report a step. */
  watch(text: string, line: number): void {
    if (this.begun || this.stepped) this.crashes.watch(text, line, this.ended);
  }

  /** Records a step. Returns false if it was printed before. */
  step(step: number, values: number[], line: number): boolean {
    const kind = this.series.record(step, values);
    if (kind === "restart") {
      Object.assign(this, { restart: { step, line }, ended: false });
      this.badSteps.restartAt(step);
    }
    if (kind !== "repeat") this.crashes.recovered();
    return kind !== "repeat";
  }

  /** Why the run counts as unfinished, if it does. Steps after the last full logging interval get no line. */
  unfinished(): string | undefined {
    const [last, before] = [this.series.steps.at(-1), this.series.steps.at(-2)];
    if (this.ended || last === undefined) return undefined;
    if (!this.total) return `the log stops at step ${grouped(last)}, and does not say that training ended`;
    const gap = before === undefined ? 1 : last - before;
    // Step 1 is logged whatever the interval.
    const interval = this.interval ?? (before === 1 && gap > 1 ? last : gap);
    return last + interval <= this.total ? stopsAt(last, this.total) : undefined;
  }

  finish(): void {
    const { results, series, restart, crashes } = this;
    const [gated] = this.figures;
    const unfinished = this.unfinished()?.concat(crashes.hint);
    if (gated && this.begun && !this.ended && !this.stepped) {
      const failure = crashes.failure ?? `training began, and the log stops before its first step${crashes.hint}`;
      results.add({ ...gated, failure });
    }
    series.addTo(results, {
      unfinished,
      failure: crashes.failure ?? this.badSteps.failure,
      doubt: this.badSteps.doubt(series.steps),
      work: this.work,
      notes: { "global batch size": this.work["global batch size"] },
    });
    if (restart) {
      const message = `the steps start again at ${grouped(restart.step)}. From that step on, only the later lines count.`;
      results.warn(message, restart.line);
    }
    if (series.steps.length === 1 && results.options.warmup === undefined) {
      results.warn("only one step is logged, so the results include warm-up. Run or log more steps.");
    }
    this.badSteps.warn(results);
  }
}

/** The number in a pattern's first group, or NaN. */
export function numberIn(text: string, pattern: RegExp): number {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? Number.NaN : Number(digits) || Number(digits.replaceAll(",", ""));
}
