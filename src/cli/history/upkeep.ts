import type { Command } from "commander";
import { loadConfig } from "../../config/load.js";
import { inRepository, resolveCommit } from "../../git/repository.js";
import type { Entry } from "../../history/keys.js";
import { summaryOf } from "../../history/lines.js";
import { copyRuns, dropRuns, removeRuns, restoreRuns, runsNamed, runsOlderThan } from "../../history/upkeep.js";
import { copyWaivers } from "../../history/waivers.js";
import { withoutSecrets } from "../../model/secrets.js";
import { grouped, plural } from "../../model/words.js";
import { visible } from "../../reports/escape.js";
import { runLines } from "../../reports/history/terminal.js";
import { whole } from "../flags.js";
import { warn } from "../output.js";
import { historyOf, storeAt } from "../store.js";
import { addBaseFlag, addHistoryFlags, type HistoryFlags, moment, printLines } from "./shared.js";

async function open(flags: HistoryFlags) {
  const config = await loadConfig(flags.config);
  return { ...(await historyOf(flags, config)), base: flags.base ?? config.base };
}

async function tellOf(title: string, entries: Entry[], all?: boolean): Promise<void> {
  await printLines([visible(title), ...(entries.length > 0 ? await runLines(entries.map(summaryOf), all) : [])]);
}

async function mark(name: string, flags: HistoryFlags & { reason?: string }, dropped: boolean): Promise<void> {
  const { store, given } = await open(flags);
  const isRef = !/^[0-9a-f]+$/i.test(name) && (await inRepository());
  const named = await runsNamed(store, given, (isRef && (await resolveCommit(name))) || name);
  const entries = named.filter((entry) => entry.dropped !== dropped);
  if (dropped) await dropRuns(store, entries, flags.reason && withoutSecrets(flags.reason));
  else await restoreRuns(store, entries);
  const count = plural(entries.length, "run");
  await tellOf(
    dropped ? `Dropped ${count} from baselines; \`pacegate history restore\` undoes that.` : `Restored ${count}.`,
    entries.map((entry) => ({ ...entry, dropped })),
  );
}

async function prune(flags: HistoryFlags & { olderThan: number; keep: number; dryRun?: boolean }): Promise<void> {
  const { store, given, base } = await open(flags);
  const entries = await runsOlderThan(store, given, { ...flags, base });
  if (!flags.dryRun && entries.length > 0) await removeRuns(store, entries);
  const verb = flags.dryRun ? "Would remove" : "Removed";
  await tellOf(`${verb} ${plural(entries.length, "run")} from ${store.location}.`, entries, flags.all);
}

async function copy(target: string, flags: HistoryFlags): Promise<void> {
  const [{ store, given }, to] = [await open(flags), await storeAt(target, true)];
  const { copied, known, warnings } = await copyRuns(store, to, given);
  warn(warnings);
  const waivers = await copyWaivers(store, to);
  const what = plural(copied, "run") + (waivers > 0 ? ` and ${plural(waivers, "waiver")}` : "");
  const already = known > 0 ? `, which held ${grouped(known)} already` : "";
  await printLines([visible(`Copied ${what} from ${store.location} to ${to.location}${already}.`)]);
}

export function defineUpkeep(history: Command): void {
  const add = (name: string, description: string, example: string) =>
    addHistoryFlags(history.command(name).description(description), `history ${name} ${example}`);
  const named = ["<run>", "a run's id, or a commit for all of its runs"] as const;
  add("drop", "leave a bad run out of every baseline, reversibly", "3f2a91c0 --reason 'the runner was throttled'")
    .argument(...named)
    .option("--reason <text>", "why, to be kept beside the run")
    .action((name, flags) => mark(name, flags, true));
  add("restore", "take a dropped run back", "3f2a91c0")
    .argument(...named)
    .action((name, flags) => mark(name, flags, false));
  addBaseFlag(add("prune", "delete old runs", "--older-than 1y --dry-run"))
    .requiredOption("--older-than <age>", "180d, 1y or a date", moment)
    .option("--keep <n>", "how many of each suite and machine's newest commits stay, however old", whole(1), 1)
    .option("--dry-run", "only list them")
    .option("--all", "list every run")
    .action(prune);
  add("copy", "copy the runs and waivers to another store", "s3://perf/pacegate --store git:pacegate-data")
    .argument("<to>", "the store to copy into")
    .action(copy);
}
