// Translates the inputs of action.yml into the options of a stage of `ci`.

import type { CiOptions } from "../ci/ci.js";
import { type Job, parseJob, parseNeeds, parsePlan, parseSuites } from "../ci/jobs.js";
import type { Settings } from "../gate/project.js";
import { messageOf, PacegateError } from "../model/error.js";
import { limitWarnings, parseLimit, parseVerdicts, SENSITIVITIES } from "../model/policy.js";
import { COMMENT_MODES } from "../model/suite.js";
import { parseDuration } from "../model/text/duration.js";
import { closest } from "../model/text/suggest.js";
import { listed, quoted } from "../model/text/words.js";
import type { Variables } from "../model/workspace.js";

/** The inputs that were given. An empty input counts as absent. */
export type Inputs = Partial<Record<string, string>>;

const STAGES = ["run", "plan", "measure", "judge", "close", "triage"] as const;

type Stage = (typeof STAGES)[number];

/** The arguments for one stage of `ci`. */
export interface StageCall {
  stage: Exclude<Stage, "triage">;
  config?: string;
  settings: Settings;
  options: Omit<CiOptions, "output"> & { job?: Job };
}

const takenBy = (names: string, ...stages: Stage[]) =>
  Object.fromEntries(names.split(" ").map((name) => [name, stages]));

/** The stages that take each input. */
export const INPUTS: Record<string, readonly Stage[]> = {
  ...takenBy("stage config token", ...STAGES),
  ...takenBy("expect", "run", "plan", "judge"),
  ...takenBy("check", "plan", "judge"),
  ...takenBy("job", "measure"),
  ...takenBy("reports", "run", "measure", "judge"),
  ...takenBy("plan", "judge", "close"),
  ...takenBy("results jobs second-run skip golden format better", "judge"),
  ...takenBy("suite", "judge", "triage"),
  ...takenBy("store machine", "run", "judge", "triage"),
  ...takenBy("budget", "triage"),
  ...takenBy("comment cc warn fail fail-on sensitivity record summary", "run", "judge"),
};

export function choiceOf<T extends string>(value: string, name: string, choices: readonly T[]): T {
  const choice = choices.find((one) => one === value);
  if (choice !== undefined) return choice;
  throw new PacegateError(`the input ${name} is ${quoted(value)}. Write one of ${listed(choices, 20)}.`);
}

export function isTrue(value: string, name: string): boolean {
  return choiceOf(value, name, ["true", "false"]) === "true";
}

/** In seconds. */
export function budgetOf({ budget }: Inputs): number | undefined {
  const seconds = budget === undefined ? undefined : parseDuration(budget);
  if (seconds || budget === undefined) return seconds;
  throw new PacegateError(`the input budget is ${quoted(budget)}. Write a time such as 90s, 30m or 2h.`);
}

export function linesOf(value = ""): string[] {
  return value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

function objectIn(json: string): object {
  try {
    const value: unknown = JSON.parse(json);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  } catch {
    // The parser's message would quote the text, which may hold a token.
  }
  throw new PacegateError("PACEGATE_INPUTS holds no JSON object. Only the action runs this command: use pacegate ci.");
}

/** Parses PACEGATE_INPUTS, and returns the environment without it, so that benchmarks do not inherit it. */
export function takeInputs(
  { PACEGATE_INPUTS = "", ...env }: Variables,
  known: string[],
): { inputs: Inputs; env: Variables } {
  const entries = Object.entries(objectIn(PACEGATE_INPUTS));
  const inputs = entries.map(([name, value]) => [name.toLowerCase(), String(value ?? "").trim()] as const);
  for (const [name] of inputs.filter(([name]) => !known.includes(name))) {
    const guess = closest(name, known);
    throw new PacegateError(`there is no input ${quoted(name)}. ${guess ? `Did you mean ${guess}?` : "Remove it."}`);
  }
  return { inputs: Object.fromEntries(inputs.filter(([, value]) => value !== "")), env };
}

export function stageCallOf(inputs: Inputs): Omit<StageCall, "stage"> & { stage: Stage; warnings: string[] } {
  const stage = choiceOf(inputs.stage ?? "judge", "stage", STAGES);
  if (stage === "measure" && !inputs.job) {
    throw new PacegateError("the stage measure needs the input job. Pass it one entry of the plan's jobs, as JSON.");
  }
  for (const [name, stages] of Object.entries(INPUTS)) {
    if (inputs[name] === undefined || stages.includes(stage)) continue;
    throw new PacegateError(`the input ${name} is for ${listed(stages, 5)}, and the stage is ${stage}. Remove it.`);
  }
  function parsed<T>(name: string, parse: (value: string) => T): T | undefined {
    const value = inputs[name];
    try {
      return value === undefined ? undefined : parse(value);
    } catch (error) {
      throw new PacegateError(`the input ${name} is not valid: ${messageOf(error)}`);
    }
  }
  const choice = <T extends string>(name: string, choices: readonly T[]) =>
    inputs[name] === undefined ? undefined : choiceOf(inputs[name], name, choices);
  const flag = (name: string, otherwise: boolean) => isTrue(inputs[name] ?? String(otherwise), name);
  const { config, store, suite, machine, format, better, skip, cc, golden } = inputs;
  const [warn, fail, failOn] = [
    parsed("warn", parseLimit),
    parsed("fail", parseLimit),
    parsed("fail-on", parseVerdicts),
  ];
  return {
    stage,
    config,
    settings: {
      store,
      suite,
      machine,
      format,
      better,
      warn,
      fail,
      failOn,
      sensitivity: choice("sensitivity", SENSITIVITIES),
    },
    options: {
      files: linesOf(inputs.results),
      job: parsed("job", parseJob),
      plan: parsed("plan", parsePlan),
      jobs: parsed("jobs", parseNeeds),
      expect: parsed("expect", parseSuites),
      comment: choice("comment", COMMENT_MODES),
      secondRun: flag("second-run", false),
      record: flag("record", true),
      check: flag("check", true),
      summary: flag("summary", true),
      skip,
      cc,
      golden,
    },
    warnings: ["warn", "fail"].flatMap((name) => parsed(name, limitWarnings) ?? []),
  };
}
