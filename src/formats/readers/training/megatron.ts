import type { Format, LineReader } from "../../format.js";
import type { Results } from "../../results.js";
import { type StepFigure, StepSeries } from "./step-series.js";
import { CRASH_HINTS, LOSS, numberIn, TrainingLog } from "./training-log.js";

const ELAPSED = "elapsed time per iteration (";
const BEGUN = "[before the start of training step]";
// "exiting program after receiving SIGTERM" must not match, since that end was not planned.
const ENDED = /\[(?:after training is done|exiting program (?:at iteration \d{1,12}|after [\d.]{1,24} minutes))\]/;

/**
 * Matches a field's first number. Primus adds a running average, as in `528.8/552.9` or `496.3 (avg 496.1)`.
 * A whole number at the very end of a line may be truncated, and does not match.
 */
function field(label: string): RegExp {
  return new RegExp(String.raw`${label}: {0,16}(\d{1,15}(?:\.\d{1,20}|(?=.)))(?= {0,4}(?:[|/(]|$))`);
}

/** Text that most blocks of a log lack. In those blocks, the patterns that need it are skipped. */
const HINTS = {
  event: ["emory", "done]", "[exit", ...CRASH_HINTS],
  samples: ["es per second"],
  tokens: ["ns/s/GPU", "(tgs)"],
  curves: ["mtp_1 loss", "num zeros"],
  nan: ["nan", "inf", "NAN", "INF"].flatMap((word) => [`s: ${word}`, `: -${word}`]),
};
/** The lines that matter once the steps have begun. Few and short words keep the search fast. */
const RELEVANT_LINE = new RegExp(String.raw`iteration \(|emory|done\]|\[exit|${CRASH_HINTS.join("|")}`, "g");
const STEP = /time per iteration \(/g;
const HAS_TIME = /elapsed time per iteration \(/;

const ITERATION = /iteration {1,12}(\d{1,12}) ?\/ {0,12}(\d{1,12})?/;
const MILLISECONDS = field(String.raw`time per iteration \(ms\)`);
const SECONDS = field(String.raw`time per iteration \(s\)`);
const BATCH = field("global batch size");
const FLOPS = field(String.raw`TFLOP(?:/s/GPU\)|s)`);
const SAMPLES = field("samples per second");
const TOKENS = field(String.raw`(?:tokens/s/GPU(?:\)| inst/harmonic mean)|second \(tgs\))`);
const lossField = (name: string) =>
  new RegExp(String.raw`${name} loss: {0,16}(\d{1,9}\.\d{1,20}(?:[Ee][-+]\d{1,3})?) {0,4}[|/(]`);
const [LM_LOSS, MTP_LOSS] = [lossField("lm"), lossField("mtp_1")];
const ZEROS = field("num zeros");
const SKIPPED = /number of skipped iterations: {1,8}([1-9]\d{0,11})/;
const NAN = /number of nan iterations: {1,8}([1-9]\d{0,11})/;
const NAN_LOSS = /loss: -?(?:nan|inf|NAN|INF)/;
// Ranks print at the same moment, so one line may hold several reports.
const MEMORY =
  /\(after (\d{1,12}) iterations\) memory \(MB\) \| allocated: ([\d.]{1,32}) \| max allocated: ([\d.]{1,32}) \|/g;

// The rates are side figures: they follow from the step time, and are coarser. A small model does 0.1 TFLOP/s.
const FIGURES: StepFigure[] = [
  { metric: "time", unit: "ms" },
  { metric: "flops", unit: "TFLOP/s/GPU", side: true },
  { metric: "samples/s", unit: "samples/s", side: true },
  { metric: "tokens/s", unit: "tokens/s/GPU", side: true },
  LOSS,
  { ...LOSS, metric: "loss.mtp_1" },
  { ...LOSS, metric: "num-zeros" },
];
// Megatron's MB is 2^20 bytes.
const MEMORY_FIGURES: StepFigure[] = [
  { metric: "memory", unit: "MiB", side: true, peak: true },
  { metric: "memory.max", unit: "MiB", side: true, peak: true },
];

function start(results: Results): LineReader {
  const log = new TrainingLog(results, FIGURES);
  const memory = new StepSeries(MEMORY_FIGURES);
  const block = { event: true, samples: true, tokens: true, curves: true, nan: true };

  function readIteration(text: string, line: number): void {
    const counts = ITERATION.exec(text);
    const given = numberIn(text, MILLISECONDS);
    const ms = Number.isNaN(given) ? 1000 * numberIn(text, SECONDS) : given;
    if (!counts || Number.isNaN(ms)) {
      results.unreadable(text, line);
      return;
    }
    const step = Number(counts[1]);
    if (counts[2]) log.total = Number(counts[2]);
    const batch = numberIn(text, BATCH);
    if (batch) log.work["global batch size"] = batch;
    const samples = (block.samples && numberIn(text, SAMPLES)) || batch / (ms / 1000);
    const tokens = block.tokens ? numberIn(text, TOKENS) : Number.NaN;
    const values = [ms, numberIn(text, FLOPS), samples, tokens, numberIn(text, LM_LOSS)];
    if (block.curves) values.push(numberIn(text, MTP_LOSS), numberIn(text, ZEROS));
    if (!log.step(step, values, line)) return;
    log.badSteps.note("skipped", numberIn(text, SKIPPED), step, line);
    const nanLoss = block.nan && NAN_LOSS.test(text);
    log.badSteps.note("nan", numberIn(text, NAN) || Number(nanLoss), step, line);
  }

  function readSetup(text: string): void {
    log.begun ||= text.includes(BEGUN);
    if (text.includes("log_interval .")) {
      log.interval = numberIn(text, /\blog_interval \.{1,80} (\d{1,12})/) || log.interval;
    } else if (text.includes(" seq_length .")) {
      log.work["sequence length"] = numberIn(text, / seq_length \.{1,80} (\d{1,12})/);
    } else if (text.includes("using world size: ")) {
      results.describe({ gpu_count: /using world size: (\d{1,9})/.exec(text)?.[1] });
    } else if (text.includes("NVIDIA-SMI ")) {
      results.describe({ driver: /Driver Version: ([\d.]{1,20})/.exec(text)?.[1] });
    }
  }

  function readEvent(text: string): void {
    if (text.includes("(MB)")) {
      for (const [, step, ...sizes] of text.matchAll(MEMORY)) memory.record(Number(step), sizes.map(Number));
    }
    log.ended ||= ENDED.test(text);
  }

  return {
    line(text, line) {
      if (HAS_TIME.test(text)) readIteration(text, line);
      else {
        if (!log.stepped) readSetup(text);
        log.watch(text, line);
      }
      if (block.event) readEvent(text);
    },
    only(holds) {
      for (const kind of Object.keys(HINTS) as (keyof typeof HINTS)[]) block[kind] = holds(HINTS[kind]);
      return log.stepped ? (block.event ? RELEVANT_LINE : STEP) : undefined;
    },
    found: () => log.stepped,
    end() {
      log.finish();
      if (log.stepped) memory.addTo(results, { unfinished: log.unfinished() });
    },
  };
}

export const megatron: Format = {
  name: "megatron",
  aliases: ["megatron-lm", "megatron-deepspeed", "deepspeed"],
  title: "Megatron-LM's training log, also from FlagScale, Megatron-DeepSpeed and Primus",
  gated: "time per step",
  log: { markers: [ELAPSED, BEGUN], hints: Object.values(HINTS).flat(), start },
};
