// The subcommands of `history` that change the store.

import type { Command } from "commander";
import {
  carry,
  copyTo,
  deleteSuite,
  prune,
  renameSuite,
  setDropped,
  unwaive,
  waiveNamed,
} from "../../gate/history/upkeep.js";
import type { RunSummary } from "../../model/analyses/timeline.js";
import { PacegateError } from "../../model/error.js";
import { shortCommit } from "../../model/history.js";
import { grouped, listed, plural, quoted } from "../../model/text/words.js";
import { runLines } from "../../reports/history/terminal.js";
import { addBranchFlag, addHistoryFlags, moment, type ProjectFlags, whole } from "../flags.js";
import type { Terminal } from "../terminal.js";

export function defineUpkeep(history: Command, terminal: Terminal): void {
  const add = (name: string, description: string, example: string) =>
    addHistoryFlags(history.command(name).description(description), `history ${name} ${example}`);
  const addWaiver = (...help: Parameters<typeof add>) =>
    add(...help)
      .argument("<commit>", "the commit that made the change")
      .option("--benchmark <pattern>", "apply only to the benchmarks that match; * matches any text");
  const addOfSuite = (...help: Parameters<typeof add>) => {
    const command = add(...help);
    command.options.find(({ long }) => long === "--suite")?.hideHelp();
    return command;
  };
  async function list(title: string, runs: RunSummary[], all?: boolean): Promise<void> {
    await terminal.say(title);
    if (runs.length > 0) await terminal.print(`${(await runLines(runs, all)).join("\n")}\n`);
  }

  addWaiver(
    "waive",
    "accept a commit's regressions, so that they no longer fail --fail-on",
    "3f2a91c0 --reason 'checks every bound'",
  )
    .requiredOption("--reason <text>", "why the slowdown is accepted; reports show this beside the change")
    .action(async (name: string, flags: ProjectFlags & { reason: string; benchmark?: string }) => {
      const commit = await terminal.project(flags, (project) => waiveNamed(project, name, flags));
      await terminal.say(`Waived the changes at ${shortCommit(commit)}; \`pacegate history unwaive\` undoes that.`);
    });
  addWaiver("unwaive", "remove a commit's waivers", "3f2a91c0").action(
    async (name: string, flags: ProjectFlags & { benchmark?: string }) => {
      const { commit, count } = await terminal.project(flags, (project) => unwaive(project, name, flags.benchmark));
      await terminal.say(`Removed ${plural(count, "waiver")} of ${shortCommit(commit)}.`);
    },
  );

  const named = ["<run>", "a run's id, or a commit for all of its runs"] as const;
  add(
    "drop",
    "leave a bad run out of every baseline, until it is restored",
    "3f2a91c0 --reason 'the runner was throttled'",
  )
    .argument(...named)
    .option("--reason <text>", "why the run is dropped; this is stored with the run")
    .action(async (name: string, flags: ProjectFlags & { reason?: string }) => {
      const runs = await terminal.project(flags, (project) => setDropped(project, name, true, flags.reason));
      await list(
        `Dropped ${plural(runs.length, "run")} from baselines; \`pacegate history restore\` undoes that.`,
        runs,
      );
    });
  add("restore", "use a dropped run in baselines again", "3f2a91c0")
    .argument(...named)
    .action(async (name: string, flags: ProjectFlags) => {
      const runs = await terminal.project(flags, (project) => setDropped(project, name, false));
      await list(`Restored ${plural(runs.length, "run")}.`, runs);
    });
  addBranchFlag(add("prune", "delete old runs", "--older-than 1y --dry-run"))
    .requiredOption("--older-than <age>", "delete the runs that are older than this: 180d, 1y or a date", moment)
    .option(
      "--keep <n>",
      "keep the runs of this many newest commits for each suite and machine, however old they are",
      whole(1),
      1,
    )
    .option("--dry-run", "list the runs, and delete nothing")
    .option("--all", "list every run, rather than the first few")
    .action(async (flags: ProjectFlags & Parameters<typeof prune>[1] & { all?: boolean }) => {
      const { runs, location } = await terminal.project(flags, (project) => prune(project, flags));
      await list(
        `${flags.dryRun ? "Would remove" : "Removed"} ${plural(runs.length, "run")} from ${location}.`,
        runs,
        flags.all,
      );
    });
  addBranchFlag(add("carry", "move the runs of a rewritten branch to its new commits", "--store git:pacegate-data"))
    .argument("[old]", "the commit whose runs to move (default: every commit that can be matched)")
    .argument("[new]", "the commit that replaced it")
    .action(async (from: string | undefined, to: string | undefined, flags: ProjectFlags) => {
      if (from && !to) throw new PacegateError(`name the commit that replaced ${from} too.`);
      const { carried, location } = await terminal.project(flags, (project) =>
        carry(project, from && to ? [from, to] : undefined),
      );
      await terminal.say(`Carried ${plural(carried, "run")} over to new commits in ${location}.`);
    });
  addOfSuite("rename", "rename a suite in the stored runs and waivers", "kernels gpu-kernels")
    .argument("<old>", "the suite's name in the store")
    .argument("<new>", "its new name")
    .action(async (from: string, to: string, flags: ProjectFlags) => {
      const { renamed, location } = await terminal.project(flags, (project) => renameSuite(project, from, to));
      await terminal.say(
        `Moved ${plural(renamed, "run")} from the suite ${quoted(from)} to ${quoted(to)} in ${location}.`,
      );
    });
  addOfSuite("delete", "delete a suite's runs and waivers permanently", "old-kernels --dry-run")
    .argument("<suite>", "the suite's name in the store")
    .option("--dry-run", "list the runs, and delete nothing")
    .option("--all", "list every run, rather than the first few")
    .action(async (suite: string, flags: ProjectFlags & { dryRun?: boolean; all?: boolean }) => {
      const { runs, location } = await terminal.project(flags, (project) => deleteSuite(project, suite, flags));
      const what = `${plural(runs.length, "run")} of the suite ${quoted(suite)}`;
      await list(`${flags.dryRun ? "Would delete" : "Deleted"} ${what} from ${location}.`, runs, flags.all);
    });
  add("copy", "copy the whole history to another store", "s3://perf/pacegate --store git:pacegate-data")
    .argument("<to>", "the store to copy into")
    .action(async (address: string, flags: ProjectFlags) => {
      const { copied, known, lost, waivers, others, from, to } = await terminal.project(flags, (project) =>
        copyTo(project, address),
      );
      const what = listed([
        plural(copied, "run"),
        ...(waivers > 0 ? [plural(waivers, "waiver")] : []),
        ...(others > 0 ? [plural(others, "other record")] : []),
      ]);
      await terminal.say(
        `Copied ${what} from ${from} to ${to}${known > 0 ? `, which held ${grouped(known)} already` : ""}.`,
      );
      if (lost > 0)
        throw new PacegateError(
          `the copy lacks ${plural(lost, "damaged run")}. Keep ${from} until each is recorded again or dropped, and then copy again.`,
        );
    });
}
