import type { Format, LineReader } from "../../format.js";
import type { Results } from "../../results.js";
import type { StepFigure } from "./step-series.js";
import { CRASH_HINTS, LOSS, numberIn, TrainingLog } from "./training-log.js";

const BEGUN = "Training starts at step ";
// Validation prints the same fields, and must not match.
const STEP = /(?<!validate |\w)step: {1,12}(\d{1,12}) {1,8}loss: /;
// Early versions say wps. A space must follow the number, which may otherwise be truncated.
const TOKENS = / [tw]ps: {1,8}(\d[\d,]{0,19}(?:\.\d{1,9})?)\s/;
const FLOPS = / tflops: {1,8}(\d[\d,]{0,19}\.\d\d+)/;
const MFU = / mfu: {1,8}(\d{1,9}(?:\.\d{1,9})?)%/;
const MEMORY = / memory: {1,8}(\d{1,9}(?:\.\d{1,9})?)GiB/;
const STEP_LOSS = / loss: {1,12}(\d{1,12}(?:\.\d{1,12})?)\s/;
const NAN_LOSS = / loss: {1,12}-?(?:nan|inf)/;
/** The lines that matter once the steps have begun. */
const RELEVANT_LINE = new RegExp(`loss: |warmup|Training |Ran out|${CRASH_HINTS.join("|")}`, "g");

// Only tps is gated, since tflops and mfu are tps times a constant.
const FIGURES: StepFigure[] = [
  { metric: "tokens/s", unit: "tokens/s/GPU" },
  { metric: "flops", unit: "TFLOP/s/GPU", side: true },
  { metric: "mfu", unit: "%", better: "higher", side: true },
  { metric: "memory", unit: "GiB", side: true, peak: true },
  LOSS,
];

/** The size of the mesh: `['dp_shard', 'tp'], [4, 2]`, or `dp_shard=4, tp=2, ep=2` where experts reuse the devices. */
function devicesIn(mesh: string): number | undefined {
  const named = mesh.match(/(?<=\b(?:pp|dp_replicate|dp_shard|cp|tp)=)\d+/g);
  const sizes = named ?? /\], \[([\d, ]+)\]/.exec(mesh)?.[1]?.split(",");
  return sizes?.reduce((product, size) => product * Number(size), 1) || undefined;
}

function start(results: Results): LineReader {
  const log = new TrainingLog(results, FIGURES);
  let outOfData = false;

  function readStep(step: number, text: string, line: number): void {
    const values = [TOKENS, FLOPS, MFU, MEMORY, STEP_LOSS].map((pattern) => numberIn(text, pattern));
    if (Number.isNaN(values[0])) results.unreadable(text, line);
    else if (log.step(step, values, line)) log.badSteps.note("nan", Number(NAN_LOSS.test(text)), step, line);
  }

  function readSetup(text: string): void {
    if (text.includes(" capacity: ")) {
      results.describe({ gpu: / capacity: (.{1,80}?) with [\d.]{1,12}GiB memory/.exec(text)?.[1] });
    } else if (text.includes(", sequence length ")) {
      log.work["global batch size"] = numberIn(text, /global batch size (\d{1,12})/);
      log.work["sequence length"] = numberIn(text, /sequence length (\d{1,12})/);
    } else if (text.includes("device mesh with ") && !results.environment.gpu_count) {
      results.describe({ gpu_count: devicesIn(text.slice(-300)) });
    }
  }

  return {
    line(text, line) {
      const step = numberIn(text, STEP);
      if (!Number.isNaN(step)) return readStep(step, text, line);
      if (!log.stepped) readSetup(text);
      log.watch(text, line);
      log.total = numberIn(text, /total steps (\d{1,12}) \(warmup/) || log.total;
      // Other trainers print the same words, so torchtitan's line with the total must have been seen too.
      if (text.includes(BEGUN)) Object.assign(log, { begun: log.total !== undefined, ended: false });
      // torchtitan prints "Training completed" even after it has run out of data.
      outOfData ||= text.includes("Ran out of data");
      log.ended ||= !outOfData && text.includes("Training completed");
    },
    only: () => (log.stepped ? RELEVANT_LINE : undefined),
    found: () => log.stepped,
    end: () => log.finish(),
  };
}

export const torchtitan: Format = {
  name: "torchtitan",
  title: "torchtitan's training log",
  gated: "tokens/s per GPU",
  log: { markers: [" tps: ", " wps: ", BEGUN], start },
};
