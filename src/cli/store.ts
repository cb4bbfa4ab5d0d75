// The flags that name a store and a line of history.

import { dirname, isAbsolute, join } from "node:path";
import type { Command } from "commander";
import type { Config } from "../config/load.js";
import { askGit } from "../git/git.js";
import { DEFAULT_LINE, type Line } from "../model/history.js";
import { parseShard, type Shard } from "../model/shard.js";
import { DEFAULT_FOLDER } from "../stores/folder.js";
import { isFolder, openStore } from "../stores/open.js";
import type { Store } from "../stores/store.js";
import { argument, whole } from "./flags.js";
import { progressLine } from "./output.js";

export interface StoreFlags extends Partial<Line> {
  store?: string;
  config?: string;
}

export interface BaseFlags {
  base?: string;
  window?: number;
  requireBaseline?: boolean;
}

export const shard: (written: string) => Shard = argument(parseShard);

export function addStoreFlags(command: Command, unlessTold = "default"): void {
  command
    .optionsGroup("History:")
    .option("--store <store>", "a folder, git:BRANCH, s3://…, hf://… or artifacts:NAME (default: .pacegate)")
    .option("--suite <name>", `the set of benchmarks (default: ${unlessTold})`)
    .option("--machine <name>", `the kind of machine that ran them (default: ${unlessTold})`);
}

export function addBaseFlags(command: Command): void {
  command
    .option("--base <ref>", "the branch that this one is to be merged into (default: the default branch)")
    .option("--window <n>", "how many commits' runs to learn from (default: 100)", whole(1))
    .option("--require-baseline", "exit with 2 if there is no baseline");
}

/** A folder in the config is relative to the config, and the default one to the repository's root. */
export async function storeSpec(flag: string | undefined, { store, file = "." }: Config): Promise<string> {
  if (flag !== undefined) return flag;
  if (store !== undefined) return isFolder(store) && !isAbsolute(store) ? join(dirname(file), store) : store;
  return join((await askGit(["rev-parse", "--show-cdup"]).catch(() => undefined)) ?? "", DEFAULT_FOLDER);
}

export function storeAt(spec: string, writing = false): Promise<Store> {
  return openStore(spec, {
    writing,
    progress: (done, total) => progressLine(done < total && `${done} of ${total} runs`),
  });
}

/** `given` holds only what the user chose, and `line` has the defaults too. */
export async function historyOf(
  flags: StoreFlags,
  config: Config,
  { writing = false } = {},
): Promise<{ store: Store; line: Line; given: Partial<Line> }> {
  const [suite, machine] = [flags.suite ?? config.suite, flags.machine ?? config.read.machine];
  const given = { ...(suite !== undefined && { suite }), ...(machine !== undefined && { machine }) };
  const store = await storeAt(await storeSpec(flags.store, config), writing);
  return { store, line: { ...DEFAULT_LINE, ...given }, given };
}
