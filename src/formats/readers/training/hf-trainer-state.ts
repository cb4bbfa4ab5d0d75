import type { Format } from "../../format.js";
import { asNumber, asObject, asObjects, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { type StepFigure, StepSeries } from "./step-series.js";
import { BadSteps, LOSS, stopsAt } from "./training-log.js";

const RUNTIME = "_runtime";
/** An evaluation is a whole pass over its data, so only the first one is warm-up. */
const WARMUP_PASSES = 1;

// Only the time is gated: the rates have three decimals, which is too few for 0.065 steps/s.
const FIGURES: (StepFigure & { suffix: string })[] = [
  { suffix: RUNTIME, metric: "time", unit: "s" },
  { suffix: "_samples_per_second", metric: "samples/s", unit: "samples/s", side: true },
  { suffix: "_steps_per_second", metric: "steps/s", unit: "steps/s", side: true },
  { suffix: "_tokens_per_second", metric: "tokens/s", unit: "tokens/s", side: true },
];

/** "train", "eval", or "eval_NAME" for each of several sets. */
function phasesOf(entry: JsonObject): string[] {
  return Object.keys(entry).flatMap((key) => (key.endsWith(RUNTIME) ? [key.slice(0, -RUNTIME.length)] : []));
}

function badStepsIn(history: JsonObject[]): BadSteps {
  const badSteps = new BadSteps();
  // Some back ends never report a norm. Elsewhere a NaN norm is an overflow, after which the update is skipped.
  const hasNorms = history.some((entry) => asNumber(entry.grad_norm) !== null);
  for (const entry of history) {
    const lacks = (key: string) => has(entry, key) && asNumber(entry[key]) === null;
    const step = asNumber(entry.step) ?? 0;
    if (lacks("loss") || lacks("eval_loss")) badSteps.note("nan", 1, step);
    else if (hasNorms && lacks("grad_norm")) badSteps.note("skipped", 1, step);
  }
  return badSteps;
}

function read(document: unknown, results: Results): void {
  const state = asObject(document);
  const history = asObjects(state.log_history);
  const [reached, total] = [asNumber(state.global_step) ?? 0, asNumber(state.max_steps) ?? 0];
  const unfinished = reached < total ? stopsAt(reached, total) : undefined;

  const badSteps = badStepsIn(history);
  const { failure } = badSteps;

  const evaluations = new Map<string, StepSeries>();
  for (const [index, entry] of history.entries()) {
    for (const phase of phasesOf(entry).filter((name) => name !== "train")) {
      const values = FIGURES.map(({ suffix }) => asNumber(entry[phase + suffix]) ?? Number.NaN);
      if (Number.isNaN(values[0]))
        results.warn(`entry ${index + 1} of log_history has a runtime that is not a number.`);
      const series = evaluations.get(phase) ?? new StepSeries(FIGURES);
      evaluations.set(phase, series);
      series.record(asNumber(entry.step) ?? index, values);
    }
  }

  // Newer versions also log the time so far at each step.
  const summary: JsonObject = history.findLast((entry) => has(entry, "train_runtime")) ?? {};
  const work = { steps: reached, "batch size": asNumber(state.train_batch_size) };
  for (const { suffix, ...figure } of FIGURES.filter(({ suffix }) => has(summary, `train${suffix}`))) {
    const value = asNumber(summary[`train${suffix}`]);
    results.add({ ...figure, params: { phase: "train" }, notes: { steps: reached }, work, value, unfinished, failure });
  }
  for (const [phase, series] of evaluations)
    series.addTo(results, { params: { phase }, unfinished, failure }, WARMUP_PASSES);
  const losses = new StepSeries([LOSS]);
  for (const [index, entry] of history.entries())
    if (has(entry, "loss")) losses.record(asNumber(entry.step) ?? index, [asNumber(entry.loss) ?? Number.NaN]);
  // A checkpoint that holds only losses has measured no speed.
  if (!results.isEmpty) losses.addTo(results, { params: { phase: "train" }, unfinished, failure });
  badSteps.warn(results);
}

export const hfTrainerState: Format = {
  name: "hf-trainer-state",
  aliases: ["hf-trainer", "transformers"],
  title: "Hugging Face Trainer: `trainer_state.json`",
  gated: "time of training, and of each evaluation",
  json: { recognises: (document) => has(document, "log_history", "global_step"), read },
};
