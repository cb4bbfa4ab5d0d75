// The `suites` of pacegate.yml.

import * as z from "zod";
import { COMMENT_MODES, PAIRED_MODES, parseBudget } from "../model/suite.js";
import { count, duration, list, slo, text } from "./values.js";

const commandLine = z.union([text, z.array(text).min(1)], { error: "a shell command, or a list of arguments" });

const A_BUDGET = "a multiple of one plain run, such as 3x, or a time such as 5m";
const budget = z.union([z.string(), z.number()], { error: A_BUDGET }).transform((written, context) => {
  const parsed = parseBudget(String(written));
  if (!parsed) context.addIssue({ code: "custom", message: `this is not a budget. Write ${A_BUDGET}.` });
  return parsed ?? z.NEVER;
});

const WHEN = /^(always|command|label:.+)$/;

const server = z.strictObject({
  command: commandLine.describe("Starts the server, and keeps running."),
  ready: text.describe("An http(s) address that answers once it is ready, or else text that it prints."),
  timeout: duration.describe("How long to wait for it. The default is 10m.").exactOptional(),
  restart: z.boolean().describe("True to start it for every case, even where cases could share it.").exactOptional(),
});

export function suitesSchema<Reading extends z.ZodRawShape>(reading: Reading) {
  const optional = z
    .strictObject({
      setup: commandLine.describe("Runs first: once, or for each case if it names a parameter."),
      teardown: commandLine.describe("Runs last, whatever happened: once, or for each case if it names a parameter."),
      server: server.describe("A server for the command. Cases that differ only on the client's side share it."),
      cwd: text.describe("The folder to run in, relative to the config."),
      env: z.record(z.string(), text).describe("Environment variables for the commands."),
      matrix: z
        .union([z.string(), z.array(z.record(z.string(), text)), z.record(z.string(), list)], {
          error: "a map from parameter to values, a list of cases, or a path such as cases/{case}.yaml",
        })
        .describe("The cases: every combination of lists, a list of cases, or a path with {parameters}."),
      tags: list.describe("Words that --tag selects the suite by."),
      timeout: duration.describe("How long each command may take: 90s, 30m."),
      warmup: count.describe("How many runs to throw away first."),
      repeat: count
        .meta({ minimum: 1 })
        .refine((runs) => runs !== 0, "a repeat count of 0 would measure nothing. Write 1 or more.")
        .describe("How many runs to keep. They count by their median."),
      results: list.describe("Where the results land: globs, stdout, or none to time the command."),
      golden: text.describe("The golden file that --check judges a case against, in place of the history."),
      slo,
      filter: commandLine.describe("What to add to the command to run only some benchmarks, such as -bench={pattern}."),
      profile: commandLine.describe(
        "Writes profiles into {profile_dir}, to say why a race is red. The filter is added to it.",
      ),
      paired: z.enum(PAIRED_MODES).describe("When to race the two commits: always, in doubt (the default), or never."),
      budget: budget.describe("How long a race may measure for: 6x a plain run (the default), or a time such as 5m."),
      machine: text.describe("The machine's name in the history, and under ci.runners."),
      when: z
        .string()
        .meta({ pattern: WHEN.source })
        .refine((written) => WHEN.test(written), "write always, command or label:NAME.")
        .describe("When a pull request runs it: always, on command, or with label:NAME."),
      paths: list.describe("Folders and globs, relative to the config. CI passes a change that touches none of them."),
      nightly: z.boolean().describe("True if the default branch records it on a schedule, and not on each push."),
      shards: count
        .meta({ minimum: 1 })
        .refine((jobs) => jobs !== 0, "write 1 or more.")
        .describe("How many CI jobs share its cases."),
      read: z.strictObject(reading).partial().describe("Reading settings for this suite alone."),
    })
    .partial();
  const suite = optional.extend({ command: commandLine.describe("Runs one case. {name} stands for a parameter.") });
  return z.record(z.string(), suite).describe("The benchmarks that `pacegate run` runs, by name.");
}

export const ciSchema = z
  .strictObject({
    prefix: z.string().describe("What a command in a comment starts with. The default is /pacegate."),
    comment: z.enum(COMMENT_MODES).describe("When to comment: always, only if something moved, or never."),
    check: text.describe("The name of the check run. The default is pacegate."),
    runners: z.record(z.string(), list).describe("The labels of each machine's runners."),
  })
  .partial()
  .describe("Settings for `pacegate ci`.");
