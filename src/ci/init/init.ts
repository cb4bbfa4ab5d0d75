// From nothing to a gated pull request.

import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadConfig } from "../../config/load.js";
import { askGit } from "../../git/git.js";
import { currentBranch, defaultBranch, inRepository, mainRemote } from "../../git/repository.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_FOLDER } from "../../stores/folder.js";
import { configFor } from "./config.js";
import { harnessesOf } from "./harnesses.js";
import { Project } from "./project.js";
import { needsOf } from "./store.js";
import { workflowsFor } from "./workflows.js";

export const DEFAULT_STORE = "artifacts:pacegate-history";
export const DEFAULT_ACTION = "pacegate/pacegate@v0";
const CONFIG = "pacegate.yml";
const PAGES = "gh-pages";

export interface InitOptions {
  store?: string;
  runner?: string[];
  action?: string;
}

export interface Initialised {
  harnesses: string[];
  written: string[];
  /** Files that were there already. */
  skipped: string[];
  next: string[];
}

async function repositoryRoot(): Promise<string> {
  const root = (await inRepository()) && (await askGit(["rev-parse", "--show-toplevel"]));
  if (!root) throw new PacegateError("this is no git repository. Run pacegate init in your project's checkout.");
  return root;
}

/** Where github-action-benchmark keeps its history unless told, as `git show` takes it, if it is there. */
async function actionHistoryIn(remote: string | undefined): Promise<string | undefined> {
  const path = `${remote ? `${remote}/` : ""}${PAGES}:dev/bench/data.js`;
  return (await askGit(["rev-parse", "--verify", "--quiet", "--end-of-options", path])) && path;
}

/** A link counts, even one that leads nowhere. */
function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Returns the paths that it wrote. */
function writeNew(root: string, files: Record<string, string>): string[] {
  const absent = Object.entries(files).filter(([path]) => !exists(join(root, path)));
  for (const [path, text] of absent) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { flag: "wx" });
  }
  return absent.map(([path]) => path);
}

export async function init(options: InitOptions): Promise<Initialised> {
  const root = await repositoryRoot();
  const configName = [CONFIG, "pacegate.yaml"].find((name) => exists(join(root, name)));
  const config = configName ? await loadConfig(join(root, configName)) : undefined;
  const remote = await mainRemote();
  const leaving = await actionHistoryIn(remote);
  // The default store takes no import.
  const {
    action = DEFAULT_ACTION,
    runner,
    store = config?.store ?? (leaving ? `git:${PAGES}` : DEFAULT_STORE),
  } = options;
  const needs = needsOf(store);
  if (needs.local && !runner)
    throw new PacegateError("a folder lasts only on a runner of your own. Name it with --runner.");
  const branch = (await defaultBranch(remote)) ?? (await currentBranch()) ?? "main";
  const harnesses = harnessesOf(await Project.open(root));
  const toolchain = harnesses.flatMap((harness) => harness.toolchain);
  const prefix = config?.ci?.prefix ?? "/pacegate";
  const files = {
    [configName ?? CONFIG]: configFor(harnesses, store, runner),
    ...workflowsFor({ action, branch, prefix, store: needs, toolchain, runner }),
  };
  const written = writeNew(root, files);
  const next = [
    !config && harnesses.length === 0 && `Fill in the suite's command in ${CONFIG}.`,
    config && Object.keys(config.suites ?? {}).length === 0 && `Add your benchmarks to ${configName}, under suites.`,
    config && config.store !== store && `Set "store: ${store}" in ${configName}.`,
    config && runner && `Name the runner in ${configName}, under ci.runners.`,
    harnesses.length === 0 && "Add the steps that install your toolchain to the jobs measure and again, with no cache.",
    leaving &&
      `Import github-action-benchmark's history, once for each suite: git show ${leaving} | pacegate import - --entry NAME --suite SUITE`,
    exists(join(root, DEFAULT_FOLDER)) &&
      `CI cannot see the runs in ${DEFAULT_FOLDER}. \`pacegate history copy\` takes them to a git, S3 or Hub store.`,
    `Read the commands in ${configName ?? CONFIG}, which may install packages, and try them here: pacegate run`,
    !options.action && `Replace ${DEFAULT_ACTION} in the workflows with your copy of pacegate, as OWNER/REPO@REF.`,
    needs.advice,
    `Commit the files to ${branch}. That push records the first baseline.`,
    `To block slow pull requests, require the check "${config?.ci?.check ?? "pacegate"}" on ${branch}.`,
  ];
  return {
    harnesses: harnesses.map(({ name }) => name),
    written,
    skipped: Object.keys(files).filter((path) => !written.includes(path)),
    next: written.length > 0 ? next.filter((step) => typeof step === "string") : [],
  };
}
