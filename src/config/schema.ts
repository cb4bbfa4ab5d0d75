// The one definition of pacegate.yml. A new key is a line in `judging`, `reading` or `definition`.

import * as z from "zod";
import { ENVIRONMENT_KEYS } from "../model/environment.js";
import { METHODS, type Rule, SENSITIVITIES } from "../model/policy.js";
import { formatWorse, quoted } from "../model/text/words.js";
import { parseAmount } from "../model/units.js";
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
  needsOneOf,
  positive,
  regex,
  slo,
  text,
  texts,
  verdicts,
} from "./values.js";
import type { Path } from "./yaml.js";

const limits = {
  warn: limit.describe("A row that is worse by more than this limit is `suspect`. The default is `10%`."),
  fail: limit.describe(
    "A row that is worse by more than this limit is `regressed`. With learned noise or in a race, the change must also exceed the noise. The default depends on the baseline.",
  ),
};

const selectors = {
  suite: text.describe(
    "A pattern for the suites that the rule applies to. In other suites, the rule does nothing and causes no warning.",
  ),
  benchmark: text.describe("A pattern for the benchmark's whole name. `*` matches any text."),
  metric: text.describe("A pattern for the metric's name."),
  params: z.record(z.string(), text).describe("A map from a parameter's name to a pattern for its value."),
};

const effects = {
  warn: limit.describe("The `warn` limit for the matching rows."),
  fail: limit.describe("The `fail` limit for the matching rows."),
  minChange: amount.describe("An amount, such as `5 us`. An absolute change that is smaller than this does not count."),
  floor: amount.describe("An amount. A value below it is `regressed`, whatever the baseline says."),
  ceiling: amount.describe("An amount. A value above it is `regressed`, whatever the baseline says."),
  better: z.enum(DIRECTIONS).describe("Which direction is better: `lower` or `higher`."),
  gate: z
    .boolean()
    .describe("If `true`, a side figure is gated. If `false`, the metric is shown but never fails the gate."),
  ignore: z.boolean().describe("If `true`, the matching rows are neither judged nor shown."),
  rename: text.describe(
    "The new name of the benchmark that `benchmark` matches in the baseline. In a rule without `benchmark`, it is the new name of the metric. Each `*` keeps the text that it matched.",
  ),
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
    ["rename", `${quoted(rename)} has more * than ${quoted(old)}. Each * in the new name needs one in the old name.`],
  ];
}

function report(faults: Fault[], context: z.RefinementCtx): void {
  for (const [key, message] of faults) context.addIssue({ code: "custom", path: [key], message });
}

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
  failOn: verdicts.describe(
    "The verdicts that fail the gate: a list, text such as `regressed,removed`, or `none`. The default is `[regressed, failed]`.",
  ),
  method: z
    .enum(METHODS)
    .describe(
      "How to judge. `auto`, the default, chooses from the data. `fixed` uses only the `warn` and `fail` limits. `paired` treats the two sides' runs as pairs.",
    ),
  sensitivity: z
    .enum(SENSITIVITIES)
    .describe("How readily a change counts as exceeding the learned noise: `low`, `normal` (the default) or `high`."),
  slo,
  partial: z
    .boolean()
    .describe("If `true`, benchmarks that are missing from the results count as not run, rather than removed."),
  rules: z
    .union([z.array(rule), z.null().transform(() => [])], { error: 'a list, with "- " before each rule' })
    .describe("A list of rules, each of which changes settings for the rows that it matches."),
};

const environment = Object.fromEntries(
  ENVIRONMENT_KEYS.map((key) => [
    key,
    text.describe(`The \`${key}\` of the machine that ran the benchmarks.`).exactOptional(),
  ]),
);

const extractRule = z.strictObject({
  regex: regex.describe(
    "A regular expression that is matched against each line. Its named groups capture the value and what it belongs to.",
  ),
  name: text.describe("The benchmark's name, if the regex has no `name` group.").exactOptional(),
  metric: text.describe("The metric's name, if the regex has no `metric` group.").exactOptional(),
  unit: z.string().describe("The unit, if the regex has no `unit` group.").exactOptional(),
  better: z
    .enum(DIRECTIONS)
    .describe("Which direction is better, if the unit does not imply it: `lower` or `higher`.")
    .exactOptional(),
});

/** The keys that make up the `ReadOptions`. */
export const reading = {
  format: z.string().describe("The format of the result files. By default it is detected from their content."),
  key: texts.describe("The columns of a table that identify a benchmark: a name or a list."),
  metric: texts.describe("The columns, or in other formats the metrics, to read and judge."),
  note: texts.describe("Columns that are not judged, but are shown when they change."),
  unit: byColumn(z.string(), z.string(), "a unit, or a map from column to unit").describe(
    "The unit of the values, or a map from column to unit.",
  ),
  better: byColumn(directionFlag, z.enum(DIRECTIONS), "lower or higher, or a map from column to either").describe(
    "Which direction is better: `lower` or `higher`, or a map from column to either.",
  ),
  decimal: z
    .enum(["point", "comma"])
    .describe("The decimal mark of a table, `point` or `comma`, for numbers such as `1,200`."),
  warmup: count.describe(
    "How many samples to skip at the start of each metric. The default is up to 5 steps of a training log.",
  ),
  ranks: positive.describe("How many ranks a model's experts are spread over."),
  name: text.describe("The benchmark's name, for results that do not give one."),
  machine: text.describe(
    "The machine's name in the history, and the platform to use in a golden file that holds several.",
  ),
  env: z
    .object(environment)
    .catchall(text)
    .describe(
      `Facts about the machine that ran the benchmarks. The keys are your own, or ${either(ENVIRONMENT_KEYS.map((key) => `\`${key}\``))}.`,
    ),
  extract: z.array(extractRule).describe("A list of regular expressions that read values from any log."),
};

/** The keys that say where the history is and how it is used. */
export const history = {
  store: text.describe(
    "Where the history is kept: a folder relative to the config, `git:BRANCH`, `artifacts:NAME`, `s3://…`, `hf://datasets/…` or `postgres://…`. The default is `.pacegate`.",
  ),
  suite: text.describe(
    "The suite for results that do not name one. The default is the only suite under `suites`, or else `default`.",
  ),
  base: text.describe("The branch whose runs are the baseline. By default it is the default branch."),
  window: positive.describe("How many recent commits to learn the noise from. The default is 100."),
  requireBaseline: z.boolean().describe("If `true`, a missing baseline is an error, with exit code 2."),
  trailers: z
    .boolean()
    .describe(
      "If `false`, a `Pacegate-Waive` trailer in a commit message does not waive a slowdown. The default is `true`.",
    ),
};

const plugins = list.describe(
  "Modules that add formats and stores. Each is a package's name, or a path relative to the config.",
);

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

interface Shape {
  type?: string | string[];
  properties?: Record<string, Shape>;
  additionalProperties?: Shape;
  items?: Shape;
  anyOf?: Shape[];
}

let root: Shape | undefined;

/** Every form that the value at a path may take. A list stands for its items too, so indexes are skipped. */
function shapesAt(path: Path): Shape[] {
  root ??= jsonSchema();
  const forms = (shape?: Shape): Shape[] =>
    shape ? [shape, ...[shape.items, ...(shape.anyOf ?? [])].flatMap(forms)] : [];
  let shapes = forms(root);
  for (const key of path.filter((step) => typeof step === "string"))
    shapes = shapes.flatMap((shape) => forms(shape.properties?.[key] ?? shape.additionalProperties));
  return shapes;
}

/** The keys that the map at a path may hold. */
export function keysAt(path: Path): string[] {
  return shapesAt(path).flatMap((shape) => Object.keys(shape.properties ?? {}));
}

/** Whether the value at a path is `text`, the one kind of value that takes both strings and booleans. */
export function isTextAt(path: Path): boolean {
  return shapesAt(path).some(({ type }) => type?.includes("string") && type.includes("boolean"));
}
