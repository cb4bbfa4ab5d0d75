// The one definition of pacegate.yml. A new key is a line in `judging`, `reading` or `definition`.

import * as z from "zod";
import { ENVIRONMENT_KEYS } from "../model/environment.js";
import { METHODS, type Rule, SENSITIVITIES } from "../model/policy.js";
import { parseAmount } from "../model/units.js";
import { formatWorse, quoted } from "../model/words.js";
import { either } from "./advice.js";
import { ciSchema, suitesSchema } from "./suites.js";
import { triageSchema } from "./triage.js";
import {
  amount,
  byColumn,
  count,
  DIRECTIONS,
  directionFlag,
  limit,
  list,
  regex,
  slo,
  text,
  texts,
  verdicts,
} from "./values.js";

/** Numbers and booleans under these keys are kept as written: `12.10` is not 12.1. */
export const TEXT_KEYS = [
  "command",
  "cwd",
  "filter",
  "golden",
  "matrix",
  "ready",
  "results",
  "setup",
  "tags",
  "teardown",
  "base",
  "store",
  "suite",
  "benchmark",
  "env",
  "key",
  "machine",
  "metric",
  "name",
  "note",
  "params",
  "rename",
  "labels",
  "assign",
  "cc",
];

const limits = {
  warn: limit.describe("A result that is worse by more than this is suspect: 10% or 1.10x."),
  fail: limit.describe("A result that is worse by more than this is regressed: 15% or 1.15x."),
};

const selectors = {
  suite: text.describe("A pattern for the suites that the rule applies to."),
  benchmark: text.describe("A pattern for the benchmark's whole name. * stands for any text."),
  metric: text.describe("A pattern for the metric's name."),
  params: z.record(z.string(), text).describe("A pattern for each of some parameters."),
};

const effects = {
  ...limits,
  minChange: amount.describe("A smaller absolute change does not count: 5 us."),
  floor: amount.describe("A value below this is regressed, whatever the baseline says."),
  ceiling: amount.describe("A value above this is regressed, whatever the baseline says."),
  better: z.enum(DIRECTIONS).describe("Which way is better."),
  gate: z.boolean().describe("True gates a side figure. False shows a figure without gating it."),
  ignore: z.boolean().describe("True leaves the measurement out altogether."),
  rename: text.describe("Today's name of what the baseline calls benchmark (else metric). Each * keeps its text."),
};

type Fault = [key: keyof Rule, message: string];

function limitFaults({ warn, fail }: Pick<Rule, "warn" | "fail">): Fault[] {
  if (typeof warn !== "number" || typeof fail !== "number" || warn <= fail) return [];
  return [["warn", `warn (${formatWorse(warn)}) is above fail (${formatWorse(fail)}). Lower warn or raise fail.`]];
}

function amountFaults(rule: Rule): Fault[] {
  const faults: Fault[] = [];
  const [minChange, floor, ceiling] = [rule.minChange, rule.floor, rule.ceiling].map((one) => parseAmount(one ?? ""));
  if (minChange && minChange.value < 0)
    faults.push(["minChange", "minChange is the size of a change. Drop the minus sign."]);
  // Amounts of two different units never apply to the same metric.
  const together = floor?.unit === undefined || ceiling?.unit === undefined || floor.unit === ceiling.unit;
  if (floor && ceiling && together && floor.value > ceiling.value) {
    faults.push(["floor", `floor (${rule.floor}) is above ceiling (${rule.ceiling}), so nothing can pass. Swap them.`]);
  }
  return faults;
}

function renameFaults({ benchmark, metric, rename }: Rule): Fault[] {
  if (rename === undefined) return [];
  const old = benchmark ?? metric;
  if (old === undefined) return [["rename", "rename needs the old name. Add benchmark or metric to the rule."]];
  if (rename.split("*").length <= old.split("*").length) return [];
  return [
    ["rename", `${quoted(rename)} has more * than ${quoted(old)}. Give each * one in the old name to stand for.`],
  ];
}

function report(faults: Fault[], context: z.RefinementCtx): void {
  for (const [key, message] of faults) context.addIssue({ code: "custom", path: [key], message });
}

const needsOneOf = (keys: string[]) => ({ anyOf: keys.map((key) => ({ required: [key] })) });

const rule = z
  .strictObject({ ...selectors, ...effects })
  .partial()
  .superRefine(
    (written, context) => {
      if (!Object.keys(effects).some((key) => key in written)) {
        context.addIssue(`this rule sets nothing. Add ${either(Object.keys(effects))}.`);
      }
      report([...limitFaults(written), ...amountFaults(written), ...renameFaults(written)], context);
    },
    // Skip these checks if the rule has other issues, so that a misspelt key is reported only once.
    { when: ({ issues }) => issues.length === 0 },
  )
  .meta({ ...needsOneOf(Object.keys(effects)), dependencies: { rename: needsOneOf(["benchmark", "metric"]) } });

/** The keys that make up a `Policy`. */
export const judging = {
  ...limits,
  failOn: verdicts.describe("The verdicts that fail the gate, or none. The default is regressed and failed."),
  method: z
    .enum(METHODS)
    .describe("How to judge. fixed always uses the warn and fail limits; paired takes the two sides' runs as pairs."),
  sensitivity: z.enum(SENSITIVITIES).describe("How readily learned noise raises an alarm."),
  slo,
  partial: z.boolean().describe("True if absent benchmarks were simply not run."),
  rules: z
    .union([z.array(rule), z.null().transform(() => [])], { error: 'a list, with "- " before each rule' })
    .describe("Settings for the measurements that match. Where several rules set the same thing, the last one wins."),
};

const environment = Object.fromEntries(
  ENVIRONMENT_KEYS.map((key) => [key, text.describe(`The machine's ${key}.`).exactOptional()]),
);

const extractRule = z.strictObject({
  regex: regex.describe(
    "Matched against each line. Its groups: value, name, metric, unit, step, failure, or a parameter.",
  ),
  name: text.describe("The benchmark's name, if the regex has no such group.").exactOptional(),
  metric: text.describe("The metric, if the regex has no such group.").exactOptional(),
  unit: z.string().describe("The unit, if the regex has no such group.").exactOptional(),
  better: z.enum(DIRECTIONS).describe("Which way is better, if the unit does not say.").exactOptional(),
});

/** The keys that make up the `ReadOptions`. */
export const reading = {
  format: z.string().describe("The format of the result files. By default it is detected from their content."),
  key: texts.describe("The columns that identify a row."),
  metric: texts.describe("The columns, or in other formats the metrics, to take as figures."),
  note: texts.describe("Columns that are shown when they change."),
  unit: byColumn(z.string(), z.string(), "a unit, or a map from column to unit").describe(
    "The unit of the figures, or a map from column to unit.",
  ),
  better: byColumn(directionFlag, z.enum(DIRECTIONS), "lower or higher, or a map from column to either").describe(
    "Which way is better: lower or higher, or a map from column to either.",
  ),
  decimal: z.enum(["point", "comma"]).describe("A table's decimal mark, for numbers such as 1,200."),
  warmup: count.describe("How many samples to pass over at the start. The default is up to 5 steps of a training log."),
  ranks: z
    .number()
    .meta({ minimum: 1, multipleOf: 1 })
    .refine(
      (ranks) => Number.isInteger(ranks) && ranks > 0,
      "this is no number of ranks. Write a whole number, 1 or more.",
    )
    .describe("How many ranks a model's experts are spread over."),
  name: text.describe("The name for results that have none of their own."),
  machine: text.describe("The machine's name: a platform in a golden file, and a line of history."),
  env: z
    .object(environment)
    .catchall(text)
    .describe("Facts about the machine that ran the benchmarks, under these keys or your own."),
  extract: z.array(extractRule).describe("Regular expressions that read figures from any log."),
};

const history = {
  store: text.describe(
    "Where runs are kept: a folder, git:BRANCH, artifacts:NAME, s3://…, hf://datasets/… or postgres://….",
  ),
  suite: text.describe("The suite of results that do not name one."),
  base: text.describe("The branch whose runs are the baseline. By default it is the default branch."),
  window: count
    .refine((runs) => runs > 0, "a window holds at least one run.")
    .describe("How many commits' runs to learn from. The default is 100."),
  requireBaseline: z.boolean().describe("True if having no baseline is an error."),
  trailers: z.boolean().describe("False if a Pacegate-Waive trailer in a commit's message may not waive a slowdown."),
};

const plugins = list.describe("Modules that add formats and stores: paths from the config, or packages.");

export const definition = z
  .strictObject({
    ...judging,
    ...reading,
    ...history,
    plugins,
    suites: suitesSchema(reading),
    ci: ciSchema,
    triage: triageSchema,
  })
  .partial()
  .superRefine((written, context) => report(limitFaults(written), context))
  .meta({ title: "pacegate.yml", description: "Settings for pacegate, the performance gate for CI." });

/** Draft 7, which editors know best. It describes the file as written, before limits become numbers. */
export function jsonSchema(): object {
  return z.toJSONSchema(definition, { io: "input", target: "draft-7" });
}
