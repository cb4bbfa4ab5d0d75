// The flags that several commands share, and how they combine with pacegate.yml. Flags win.

import { type Command, InvalidArgumentError, Option } from "commander";
import { type Config, loadConfig } from "../config/load.js";
import { VERDICTS, type Verdict } from "../model/comparison.js";
import { messageOf } from "../model/error.js";
import type { ReadOptions } from "../model/options.js";
import { METHODS, type Policy, parseLimit, SENSITIVITIES } from "../model/policy.js";
import { closest } from "../model/suggest.js";
import { capitalised, formatWorse } from "../model/words.js";
import { warn as tellWarnings } from "./output.js";

export interface ReadFlags extends ReadOptions {
  config?: string;
}

export interface JudgeFlags extends Omit<Policy, "rules"> {
  failOnRegress?: boolean;
  rerun?: string[];
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A parser whose refusal names the flag. */
export function argument<T>(parse: (written: string) => T): (written: string) => T {
  return (written) => {
    try {
      return parse(written);
    } catch (error) {
      throw new InvalidArgumentError(capitalised(messageOf(error)));
    }
  };
}

const limit = argument((written) => {
  const worse = parseLimit(written);
  // github-action-benchmark writes 115% for 15% worse.
  if (written.trim().endsWith("%") && worse > 1 && worse < 2)
    tellWarnings([
      `${written} worse is ${formatWorse(worse)} the time. For ${written} of the baseline, write ${worse}x.`,
    ]);
  return worse;
});

export function verdictList(value: string, earlier: Verdict[] = []): Verdict[] {
  if (value.trim() === "none") return [];
  const verdicts = value.split(",").map((word) => {
    const verdict = VERDICTS.find((name) => name === word.trim().toLowerCase());
    if (verdict) return verdict;
    const guess = closest(word, VERDICTS);
    throw new InvalidArgumentError(guess ? `Did you mean ${guess}?` : `Write none, or some of ${VERDICTS.join(",")}.`);
  });
  return [...earlier, ...verdicts];
}

export function whole(least: number): (written: string) => number {
  return (written) => {
    if (/^\d{1,15}$/.test(written.trim()) && Number(written) >= least) return Number(written);
    throw new InvalidArgumentError(`Write a whole number, ${least} or more.`);
  };
}

function keyValue(entry: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = entry.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write KEY=VALUE, such as gpu=H100.");
  return { ...earlier, [entry.slice(0, at)]: entry.slice(at + 1) };
}

export function addReadFlags(command: Command): void {
  command
    .optionsGroup("Reading, where detection needs help:")
    .option("--format <name>", "the format of the files")
    .option("--key <columns>", "the columns that identify a row", collect)
    .option("--metric <columns>", "the columns or metrics to take as figures", collect)
    .option("--note <columns>", "columns to show when they change", collect)
    .option("--unit <unit>", "the figures' unit: ms, or COLUMN=ms", collect)
    .option("--better <direction>", "higher or lower, or METRIC=higher", collect)
    .addOption(new Option("--decimal <mark>", "a table's decimal mark").choices(["point", "comma"]))
    .option("--warmup <n>", "samples to pass over at the start (default: up to 5 steps of a training log)", whole(0))
    .option("--ranks <n>", "how many ranks a model's experts are spread over", whole(1))
    .option("--name <name>", "the name for results that have none")
    .option("--env <key=value>", "a fact about the machine that ran the benchmarks, such as gpu=H100", keyValue)
    .option("--config <file>", "use this in place of the nearest pacegate.yml");
}

export function addJudgeFlags(command: Command, { rerun = true } = {}): void {
  command
    .optionsGroup("Judging:")
    .option("--warn <limit>", "worse than this is suspect: 10% or 1.10x (default: 10%)", limit)
    .option(
      "--fail <limit>",
      "worse than this is regressed (default: 15%, or 2x in a young history); once noise is learned, only such a change can be",
      limit,
    )
    .option("--fail-on <verdicts>", "the verdicts that fail the gate, or none (default: regressed,failed)", verdictList)
    .option("--fail-on-regress", "add regressed to --fail-on")
    .addOption(new Option("--method <method>", "how to judge").choices(METHODS))
    .addOption(new Option("--sensitivity <level>", "how readily learned noise raises an alarm").choices(SENSITIVITIES))
    .option("--partial", "absent benchmarks were simply not run");
  if (rerun) command.option("--rerun <file>", "a second run of the same commit, to settle suspect rows", collect);
}

export function addGoldenFlags(command: Command): void {
  command
    .optionsGroup("Golden files:")
    .option("--machine <name>", "the platform or device, where the file holds several")
    .option("--only <which>", "update only these verdicts, or names that match this pattern (repeatable)", collect);
}

export function given<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export function readOptionsOf(flags: ReadFlags, { read }: Config): ReadOptions {
  const { format, key, metric, note, unit, better, decimal, machine, warmup, ranks, name } = flags;
  return {
    ...read,
    ...given({ format, key, metric, note, unit, better, decimal, machine, warmup, ranks, name }),
    env: { ...read.env, ...flags.env },
  };
}

export function policyOf(flags: JudgeFlags, config: Config): Policy {
  const { warn, fail, failOn, method, partial, sensitivity } = flags;
  const policy: Policy = { ...config.policy, ...given({ warn, fail, failOn, method, partial, sensitivity }) };
  // The config's fail limit would otherwise pull the flag's warn limit down.
  if (warn !== undefined && fail === undefined && (policy.fail ?? warn) < warn) policy.fail = warn;
  if (flags.failOnRegress && policy.failOn) policy.failOn = [...new Set<Verdict>([...policy.failOn, "regressed"])];
  return policy;
}

/** The config, and the reading options and policy that it makes together with the flags. */
export async function settingsOf(
  flags: ReadFlags & JudgeFlags,
): Promise<{ config: Config; options: ReadOptions; policy: Policy }> {
  const config = await loadConfig(flags.config);
  const policy = policyOf(flags, config);
  return { config, options: { ...readOptionsOf(flags, config), partial: policy.partial }, policy };
}
