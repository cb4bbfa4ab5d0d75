// The `suites` of pacegate.yml.

import * as z from "zod";
import { COMMENT_MODES, PAIRED_MODES } from "../model/suite.js";
import { budget, count, duration, list, matching, positive, slo, text } from "./values.js";

const commandLine = z.union([text, z.array(text).min(1)], { error: "a shell command, or a list of arguments" });

const server = z.strictObject({
  command: commandLine.describe("The command that starts the server. It must keep running."),
  ready: text.describe(
    "An HTTP or HTTPS address that answers once the server is ready, or text that the server prints then.",
  ),
  timeout: duration.describe("How long to wait for the server to be ready. The default is `10m`.").exactOptional(),
  restart: z
    .boolean()
    .describe("If `true`, the server restarts for every case, even if cases could share it.")
    .exactOptional(),
});

export function suitesSchema<Reading extends z.ZodRawShape>(reading: Reading) {
  const optional = z
    .strictObject({
      setup: commandLine.describe(
        "A command that runs first, such as a build. It runs once for the suite, or for each case if it, `cwd` or `env` names a parameter.",
      ),
      teardown: commandLine.describe(
        "A command that runs last, even after a failure. Like `setup`, it runs once or for each case.",
      ),
      server: server.describe("A server that runs while `command` does. Cases that need the same server share it."),
      cwd: text.describe(
        "The folder to run in, relative to the config. `results` and `golden` are relative to this folder.",
      ),
      env: z.record(z.string(), text).describe("Environment variables for the commands."),
      matrix: z
        .union([z.string(), z.array(z.record(z.string(), text)), z.record(z.string(), list)], {
          error: "a map from parameter to values, a list of cases, or a path such as cases/{case}.yaml",
        })
        .describe(
          "The suite's cases. A map from parameter to values gives every combination. A list gives the cases one by one. A path such as `cases/{case}.yaml`, relative to the config, gives a case for each file that matches.",
        ),
      tags: list.describe("Tags by which `--tag` selects the suite."),
      timeout: duration.describe("How long each command may take, such as `90s` or `30m`."),
      warmup: count.describe("How many runs to discard before measuring. The default is 0."),
      repeat: positive.describe("How many times to measure each case. The median is judged. The default is 1."),
      results: list.describe(
        "Where the command writes its results: globs, `stdout`, or `none` to time the command itself. By default, pacegate reads standard output if it holds results, and otherwise times the command.",
      ),
      golden: text.describe("The golden file that `--check` judges a case against, instead of the history."),
      slo,
      filter: commandLine.describe(
        "The arguments to add to `command` to run only some benchmarks, such as `-bench={pattern}`.",
      ),
      profile: commandLine.describe(
        "A command that writes profiles into `{profile_dir}`, which pacegate uses to explain a regression in a race. `filter` is added to it.",
      ),
      paired: z
        .enum(PAIRED_MODES)
        .describe(
          "When `--check` and CI race a change against its base: `always`, `never`, or `doubt` (the default), which races only if the baseline cannot decide.",
        ),
      budget: budget.describe(
        "How long a race may take: a time such as `5m`, or a multiple of one run. The default is `6x`.",
      ),
      machine: text.describe(
        "The machine's name in the history and under `ci.runners`. It overrides the top-level `machine`, and `--machine` overrides both.",
      ),
      when: matching(/^(always|command|label:.+)$/, "write always, command or label:NAME.").describe(
        "When a pull request runs the suite: `always`, `command` (when a comment asks for it), or `label:NAME` (when it has that label).",
      ),
      paths: list.describe(
        "Folders and globs, relative to the config. CI does not measure the suite for a change that touches none of them.",
      ),
      nightly: z
        .boolean()
        .describe("If `true`, the default branch records the suite on a schedule, rather than on each push."),
      shards: positive.describe("How many CI jobs the suite's cases are split among."),
      read: z
        .strictObject(reading)
        .partial()
        .describe("Any of the keys for reading results, such as `format` or `key`, for this suite alone."),
    })
    .partial();
  const suite = optional.extend({
    command: commandLine.describe(
      "The command that runs one case: a shell command, or a list of arguments. `{name}` is replaced by the parameter of that name.",
    ),
  });
  return z.record(z.string(), suite).describe("The benchmarks that `pacegate run` runs, by name.");
}

export const ciSchema = z
  .strictObject({
    prefix: z.string().describe("The text that starts a command in a comment. The default is `/pacegate`."),
    comment: z
      .enum(COMMENT_MODES)
      .describe("When to comment on a pull request: `always` (the default), `moved` (only if a row moved) or `never`."),
    check: text.describe("The name of the check run. The default is `pacegate`."),
    runners: z
      .record(z.string(), list)
      .describe("A map from a machine's name to the labels of its runners. The default label is `ubuntu-latest`."),
  })
  .partial()
  .describe("Settings for `pacegate ci`.");
