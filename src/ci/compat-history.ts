// The store behind compat/action.yml, which starts out as github-action-benchmark's history.

import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { replaceFile } from "../disk/whole-file.js";
import { decodeRun } from "../history/codec.js";
import { importHistory } from "../history/import/import.js";
import { parseActionHistory } from "../history/import/read.js";
import { listRuns } from "../history/load.js";
import { recordRuns } from "../history/record.js";
import { messageOf, PacegateError } from "../model/error.js";
import type { Line, StoredRun } from "../model/history.js";
import { plural, quoted } from "../model/words.js";
import { Branch } from "../stores/git-branch.js";
import { findRemote } from "../stores/git-remote.js";
import { openStore } from "../stores/open.js";
import type { Store } from "../stores/store.js";
import type { Compat } from "./compat.js";

export interface Prepared {
  /** For `--store`. */
  store: string;
  notices: string[];
  /** To call once the run is judged and recorded. */
  save?(): Promise<void>;
}

export interface Occasion {
  line: Line;
  records: boolean;
  /** An empty folder, for a store that lasts only as long as the step. */
  scratch: string;
}

async function importInto(store: Store, text: string, file: string, line: Line): Promise<string[]> {
  if (!parseActionHistory(text, file).entries.has(line.suite)) return [];
  const { added, warnings } = await importHistory(store, parseActionHistory(text, file, { entry: line.suite }), line);
  return [`Imported ${plural(added, "run")} of ${quoted(line.suite)} from ${file}.`, ...warnings];
}

/** Has git use the token for this repository, in place of the one that actions/checkout left for its whole host. */
function authorise(repository: string, token: string): void {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const headers = ["", `Authorization: basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`];
  for (const [at, header] of headers.entries()) {
    process.env[`GIT_CONFIG_KEY_${count + at}`] = `http.${repository}.extraheader`;
    process.env[`GIT_CONFIG_VALUE_${count + at}`] = header;
  }
  process.env.GIT_CONFIG_COUNT = String(count + headers.length);
}

async function textOnBranch(spec: string, path: string): Promise<string | undefined> {
  const branch = await Branch.open(await findRemote(spec));
  const id = (await branch.fetch()).files.get(path);
  return id && new TextDecoder().decode((await branch.read([id])).get(id));
}

async function onBranch(spec: string, folder: string, { line, records, scratch }: Occasion): Promise<Prepared> {
  if ((await listRuns(await openStore(spec), line)).length > 0) return { store: spec, notices: [] };
  const path = posix.join(folder, "data.js");
  const text = await textOnBranch(spec, path);
  if (text === undefined) return { store: spec, notices: [`${spec} has no ${path} to import.`] };
  // A pull request may not write the baseline, so it imports for itself alone.
  const store = records ? spec : scratch;
  return { store, notices: await importInto(await openStore(store, { writing: true }), text, path, line) };
}

/** The external file, whose key `pacegate` lists stored runs in base64. */
function readExternal(text: string, file: string): { document: object; kept: string[]; runs: StoredRun[] } {
  try {
    const document: { entries?: unknown; pacegate?: string[] } = JSON.parse(text);
    if (!document.entries) throw new Error("it has no entries");
    const kept = document.pacegate ?? [];
    return { document, kept, runs: kept.map((run) => decodeRun(Buffer.from(run, "base64"))) };
  } catch (error) {
    throw new PacegateError(`this history is damaged (${messageOf(error)}). Restore it, or remove it.`, { file });
  }
}

async function inFile(file: string, { line, records, scratch }: Occasion): Promise<Prepared> {
  const found = existsSync(file);
  const text = found ? readFileSync(file, "utf8") : '{"entries":{}}';
  const { document, kept, runs } = readExternal(text, file);
  const store = await openStore(scratch, { writing: true });
  await recordRuns(store, runs);
  const known = new Set((await listRuns(store)).map(({ key }) => key));
  const imported = (await listRuns(store, line)).length > 0 ? [] : await importInto(store, text, file, line);
  const save = async () => {
    const keys = (await listRuns(store)).map(({ key }) => key).filter((key) => !known.has(key));
    if (keys.length === 0) return;
    const added = [...(await store.get(keys)).values()].map((bytes) => Buffer.from(bytes).toString("base64"));
    replaceFile(file, JSON.stringify({ ...document, pacegate: [...kept, ...added] }, null, 2));
  };
  const notices = found ? imported : [`${file} does not exist, so the history starts with this run.`];
  return { store: scratch, notices, save: records ? save : undefined };
}

export function prepareHistory({ history, token }: Compat, occasion: Occasion): Promise<Prepared> {
  if ("file" in history) return inFile(history.file, occasion);
  const { branch, folder, repository } = history;
  const { GITHUB_SERVER_URL: server = "https://github.com", GITHUB_REPOSITORY: own } = process.env;
  if (token) authorise(repository ?? `${server}/${own}`, token);
  return onBranch(repository ? `git:${branch}@${repository}` : `git:${branch}`, folder, occasion);
}
