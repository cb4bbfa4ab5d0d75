import type { Command } from "commander";
import { loadConfig } from "../../config/load.js";
import { askGit } from "../../git/git.js";
import { inRepository, resolveCommit } from "../../git/repository.js";
import { DEFAULT_WINDOW } from "../../history/baseline.js";
import { byTime, listRuns, loadRuns } from "../../history/load.js";
import { addWaiver, listWaivers } from "../../history/waivers.js";
import { PacegateError } from "../../model/error.js";
import { shortCommit } from "../../model/history.js";
import { matches } from "../../model/names.js";
import { plural, quoted } from "../../model/words.js";
import type { Store } from "../../stores/store.js";
import { warn } from "../output.js";
import { historyOf } from "../store.js";
import { addHistoryFlags, type HistoryFlags, printLines } from "./shared.js";

type Flags = HistoryFlags & { benchmark?: string };

/** The store, and the commit that a name stands for in the checkout or else in the store. */
async function open(name: string, flags: Flags) {
  if (flags.machine !== undefined) throw new PacegateError("a waiver covers every machine. Leave out --machine.");
  const { store, given } = await historyOf(flags, await loadConfig(flags.config));
  const [waivers, inGit] = [await listWaivers(store), await inRepository()];
  const resolved = inGit ? await resolveCommit(name) : undefined;
  const known = resolved ? [] : [...waivers, ...(await listRuns(store))].map(({ commit }) => commit);
  const [commit = resolved, rival] = new Set(
    known.filter((hash) => name.length >= 4 && hash.startsWith(name.toLowerCase())),
  );
  if (commit && !rival) return { store, suite: given.suite, commit, waivers, inGit };
  throw new PacegateError(
    `${quoted(name)} does not name one commit, here or in the store. Fetch it, or give more of its hash.`,
  );
}

/** A mistyped pattern would show only when the nightly job fails again. */
async function checkPattern(store: Store, suite: string | undefined, pattern: string): Promise<void> {
  const { runs } = await loadRuns(store, (await listRuns(store, { suite })).sort(byTime).slice(-DEFAULT_WINDOW));
  if (runs.some(({ run }) => run.measurements.some(({ benchmark }) => matches(pattern, benchmark)))) return;
  warn([`${quoted(pattern)} matches no benchmark of the newest runs. A pattern must match the whole name.`]);
}

async function waive(name: string, flags: Flags & { reason: string }): Promise<void> {
  const { store, suite, commit, inGit } = await open(name, flags);
  const by = process.env.GITHUB_ACTOR || (inGit ? await askGit(["config", "user.name"]) : undefined);
  const { reason, benchmark } = flags;
  if (benchmark !== undefined) await checkPattern(store, suite, benchmark);
  await addWaiver(store, { commit, reason, by, date: new Date().toISOString(), suite, benchmark });
  await printLines([`Waived the changes at ${shortCommit(commit)}; \`pacegate history unwaive\` undoes that.`]);
}

async function unwaive(name: string, flags: Flags): Promise<void> {
  const { store, suite, commit, waivers } = await open(name, flags);
  const fits = (wanted?: string, held?: string) => wanted === undefined || wanted === held;
  const keys = waivers
    .filter(
      (waiver) => waiver.commit === commit && fits(suite, waiver.suite) && fits(flags.benchmark, waiver.benchmark),
    )
    .map(({ key }) => key);
  if (keys.length === 0) {
    throw new PacegateError(`${shortCommit(commit)} has no such waiver. \`pacegate history --json\` lists them.`);
  }
  await store.remove(keys);
  await printLines([`Removed ${plural(keys.length, "waiver")} of ${shortCommit(commit)}.`]);
}

export function defineWaive(history: Command): void {
  const add = (name: string, description: string, example: string) =>
    addHistoryFlags(history.command(name).description(description), `history ${name} ${example}`)
      .argument("<commit>", "the commit that made the change")
      .option("--benchmark <pattern>", "only these benchmarks; * stands for any text");
  add("waive", "accept a commit's regressions, so that --fail-on passes them", "3f2a91c0 --reason 'checks every bound'")
    .requiredOption("--reason <text>", "why, to be shown beside the change")
    .action(waive);
  add("unwaive", "take a commit's waivers back", "3f2a91c0").action(unwaive);
}
