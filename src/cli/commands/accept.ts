import type { Command } from "commander";
import type { CompareOptions } from "../../gate/compare.js";
import { accept } from "../../gate/golden-edits.js";
import { plural } from "../../model/text/words.js";
import { countsOf } from "../../reports/comparison/wording.js";
import { addGoldenFlags, addJudgeFlags, addReadFlags, type ProjectFlags } from "../flags.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<baseline>", "the golden file, which is created if it does not exist")
    .argument("<current...>", "the results to write into it")
    .addHelpText("after", "\nExample:\n  pacegate accept perf/golden.json results.csv --only improved")
    .action(async (file: string, paths: string[], flags: ProjectFlags & CompareOptions) => {
      const { created, rows } = await terminal.project(flags, (project) => accept(project, file, paths, flags));
      if (created) return terminal.say(`Wrote ${file} with ${plural(rows.length, "measurement")}.`);
      if (rows.length > 0) return terminal.say(`Updated ${file}: ${countsOf({ rows })}.`);
      return terminal.say(
        `${file} is unchanged: ${flags.only ? "--only selects no row that moved" : "there is nothing to accept"}.`,
      );
    });
  addGoldenFlags(command);
  addJudgeFlags(command, terminal);
  addReadFlags(command);
}
