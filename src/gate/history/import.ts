// Taking over the history of github-action-benchmark: once with `import`, or on every run of the compatible action.

import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { replaceFile } from "../../disk/whole-file.js";
import { decodeRun } from "../../history/codec.js";
import { describeSkipped, type Imported, importHistory } from "../../history/import/import.js";
import { parseActionHistory, readActionHistory } from "../../history/import/read.js";
import { listRuns } from "../../history/load.js";
import { recordRuns } from "../../history/record.js";
import { messageOf, PacegateError } from "../../model/error.js";
import type { StoredRun, SuiteOnMachine } from "../../model/history.js";
import { schemeOf } from "../../model/store-address.js";
import { listed, plural, quoted } from "../../model/text/words.js";
import { Branch } from "../../stores/git/branch.js";
import type { Store } from "../../stores/store.js";
import type { Project } from "../project.js";

export { TOOLS } from "../../history/import/tools.js";
export { describeSkipped, type Imported };

/** `file` is the action's data.js or its external JSON file. */
export async function importFile(
  project: Project,
  file: string,
  entry?: string,
): Promise<Imported & { location: string }> {
  const history = await readActionHistory(file, { ...project.readOptions(), entry });
  if ([...history.entries.values()].every((runs) => runs.length === 0)) {
    project.warn(history.warnings);
    const advice = "Pass the history that the default branch's workflow writes.";
    throw new PacegateError(["there are no runs to import.", ...describeSkipped(history.skipped), advice].join(" "), {
      file,
    });
  }
  if (schemeOf(project.storeAddress ?? "") === "artifacts") {
    throw new PacegateError(
      "a history cannot be imported into an artifacts: store. Use a branch, as in `pacegate init --store git:gh-pages`.",
    );
  }
  const store = await project.store({ writing: true });
  // The config's suite is only a default, so it does not conflict with a history of several entries.
  const suite = history.entries.size > 1 ? project.settings.suite : project.chosen.suite;
  const imported = await importHistory(store, history, suite, (name) => project.suite(name));
  const declared = Object.keys(project.config.suites ?? {});
  for (const { suite, runs } of imported.entries) {
    if (runs === 0 || declared.length === 0 || declared.includes(suite)) continue;
    imported.warnings.push(
      `${project.config.file} has no suite ${quoted(suite)}, so \`run\` and CI will not use its history. ` +
        `Give one of its suites (${listed(declared)}) that name.`,
    );
  }
  project.warn(imported.warnings);
  return { ...imported, location: store.location };
}

/** Where the action keeps its history: in a file, or in a folder on the branch of a `git:` store. */
export type ActionHistoryPlace = { file: string } | { store: string; folder: string };

interface TakeOver {
  line: SuiteOnMachine;
  /** This run may write the baseline. */
  records: boolean;
  /** An empty folder, for a store that lasts only as long as the step. */
  scratch: string;
}

interface TakenOver {
  /** The address of the store to judge against. */
  store: string;
  notices: string[];
  /** To be called once the run is judged and recorded. */
  save?(): Promise<void>;
}

async function importInto(store: Store, text: string, file: string, line: SuiteOnMachine): Promise<string[]> {
  if (!parseActionHistory(text, file).entries.has(line.suite)) return [];
  const history = parseActionHistory(text, file, { entry: line.suite });
  const { added, warnings } = await importHistory(store, history, line.suite, () => line);
  return [`Imported ${plural(added, "run")} of ${quoted(line.suite)} from ${file}.`, ...warnings];
}

async function fromBranch(
  project: Project,
  address: string,
  folder: string,
  { line, records, scratch }: TakeOver,
): Promise<TakenOver> {
  const [store, branch] = [await project.openStore(address), await Branch.open(address, project)];
  try {
    if ((await listRuns(store, line)).length > 0) return { store: address, notices: [] };
    const path = posix.join(folder, "data.js");
    const id = (await branch.fetch()).files.get(path);
    if (!id) return { store: address, notices: [`${address} has no ${path} to import.`] };
    const text = new TextDecoder().decode((await branch.read([id])).get(id));
    // A pull request may not write the baseline, so it imports into a store of its own.
    const into = records ? store : await project.openStore(scratch, { writing: true });
    return { store: records ? address : scratch, notices: await importInto(into, text, path, line) };
  } finally {
    branch.close();
    await store.close?.();
  }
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

async function fromFile(project: Project, file: string, { line, records, scratch }: TakeOver): Promise<TakenOver> {
  const found = existsSync(project.path(file));
  const text = found ? readFileSync(project.path(file), "utf8") : '{"entries":{}}';
  const { document, kept, runs } = readExternal(text, file);
  const store = await project.openStore(scratch, { writing: true });
  await recordRuns(store, runs);
  const known = new Set((await listRuns(store)).map(({ key }) => key));
  const imported = (await listRuns(store, line)).length > 0 ? [] : await importInto(store, text, file, line);
  const save = async () => {
    const keys = (await listRuns(store)).map(({ key }) => key).filter((key) => !known.has(key));
    if (keys.length === 0) return;
    const added = [...(await store.get(keys)).values()].map((bytes) => Buffer.from(bytes).toString("base64"));
    replaceFile(file, JSON.stringify({ ...document, pacegate: [...kept, ...added] }, null, 2), project.cwd);
  };
  const notices = found ? imported : [`${file} does not exist, so the history starts with this run.`];
  return { store: scratch, notices, save: records ? save : undefined };
}

/** Imports the action's history, unless the suite has stored runs already. */
export function takeOver(project: Project, place: ActionHistoryPlace, options: TakeOver): Promise<TakenOver> {
  return "file" in place
    ? fromFile(project, place.file, options)
    : fromBranch(project, place.store, place.folder, options);
}
