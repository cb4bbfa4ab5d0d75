// The `suites` of pacegate.yml.

import * as z from "zod";
import { count, duration, text } from "./values.js";

const commandLine = z.union([text, z.array(text).min(1)], { error: "a shell command, or a list of arguments" });
const list = z.union([text.transform((one) => [one]), z.array(text)], { error: "a value or a list of values" });

const server = z.strictObject({
  command: commandLine.describe("Starts the server, and keeps running."),
  ready: text.describe("An http(s) address that answers once it is ready, or else text that it prints."),
  timeout: duration.describe("How long to wait for it. The default is 10m.").exactOptional(),
});

export function suitesSchema<Reading extends z.ZodRawShape>(reading: Reading) {
  const optional = z
    .strictObject({
      setup: commandLine.describe("Runs first: once, or for each case if it names a parameter."),
      teardown: commandLine.describe("Runs last, whatever happened: once, or for each case if it names a parameter."),
      server: server.describe("A server to start before each case, and to stop after it."),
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
      read: z.strictObject(reading).partial().describe("Reading settings for this suite alone."),
    })
    .partial();
  const suite = optional.extend({ command: commandLine.describe("Runs one case. {name} stands for a parameter.") });
  return z.record(z.string(), suite).describe("The benchmarks that `pacegate run` runs, by name.");
}
