// The inputs of action.yml, as arguments of `pacegate ci`.

import { PacegateError } from "../model/error.js";
import { closest } from "../model/suggest.js";
import { listed, quoted } from "../model/words.js";

/** Only those that were given: an empty input is an absent one. */
export type Inputs = Partial<Record<string, string>>;

const STAGES = ["plan", "measure", "judge"] as const;
type Stage = (typeof STAGES)[number];

interface Input {
  stages: readonly Stage[];
  /** Without this, it is the flag of the same name. */
  toArguments?(value: string, name: string): string[];
}

export function choiceOf<T extends string>(value: string, name: string, choices: readonly T[]): T {
  const choice = choices.find((one) => one === value);
  if (choice !== undefined) return choice;
  throw new PacegateError(`the input ${name} is ${quoted(value)}. Write one of ${listed(choices, 20)}.`);
}

export function isTrue(value: string, name: string): boolean {
  return choiceOf(value, name, ["true", "false"]) === "true";
}

export function linesOf(value = ""): string[] {
  return value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

const judge: Input = { stages: ["judge"] };
const noFlag = () => [];
const switchOn: Input = { ...judge, toArguments: (value, name) => (isTrue(value, name) ? [`--${name}`] : []) };
const switchOff: Input = { ...judge, toArguments: (value, name) => (isTrue(value, name) ? [] : [`--no-${name}`]) };

export const INPUTS: Record<string, Input> = {
  stage: { stages: STAGES, toArguments: noFlag },
  config: { stages: STAGES },
  token: { stages: ["plan", "judge"], toArguments: noFlag },
  job: { stages: ["measure"] },
  reports: { stages: ["measure", "judge"], toArguments: noFlag },
  results: { ...judge, toArguments: noFlag },
  plan: judge,
  jobs: judge,
  "second-run": switchOn,
  skip: judge,
  comment: judge,
  cc: judge,
  expect: { stages: ["plan", "judge"] },
  golden: judge,
  store: judge,
  suite: judge,
  machine: judge,
  format: judge,
  better: judge,
  warn: judge,
  fail: judge,
  "fail-on": judge,
  sensitivity: judge,
  record: switchOff,
  check: switchOff,
  summary: switchOff,
};

function objectIn(json: string): object {
  try {
    const value: unknown = JSON.parse(json);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  } catch {
    // The parser's message would quote the text, which may hold a token.
  }
  throw new PacegateError("PACEGATE_INPUTS holds no JSON object. Only the action runs this command: use pacegate ci.");
}

/** Takes them out of the environment, which the benchmarks inherit. */
export function takeInputs(known: string[]): Inputs {
  const entries = Object.entries(objectIn(process.env.PACEGATE_INPUTS ?? ""));
  delete process.env.PACEGATE_INPUTS;
  const inputs = entries.map(([name, value]) => [name.toLowerCase(), String(value ?? "").trim()] as const);
  for (const [name] of inputs.filter(([name]) => !known.includes(name))) {
    const guess = closest(name, known);
    throw new PacegateError(`there is no input ${quoted(name)}. ${guess ? `Did you mean ${guess}?` : "Remove it."}`);
  }
  return Object.fromEntries(inputs.filter(([, value]) => value !== ""));
}

/** A value is joined to its flag, and files follow `--`, so that no input can pass for another flag. */
export function argumentsOf(inputs: Inputs, output: string): string[] {
  const stage = choiceOf(inputs.stage ?? "judge", "stage", STAGES);
  if (stage === "measure" && !inputs.job) {
    throw new PacegateError("the stage measure needs the input job. Pass it one entry of the plan's jobs, as JSON.");
  }
  const flags = Object.entries(INPUTS).flatMap(([name, { stages, toArguments }]) => {
    const value = inputs[name];
    if (value === undefined) return [];
    if (!stages.includes(stage)) {
      throw new PacegateError(
        `the input ${name} is for ${stages.join(" and ")}, and the stage is ${stage}. Remove it.`,
      );
    }
    return toArguments?.(value, name) ?? [`--${name}=${value}`];
  });
  const files = linesOf(inputs.results);
  return [stage, ...flags, `--output=${output}`, ...(files.length > 0 ? ["--", ...files] : [])];
}
