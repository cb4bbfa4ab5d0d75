// From nothing to a gated pull request.

import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { loadConfig } from "../config/load.js";
import { Git } from "../git/git.js";
import { codeOf, PacegateError } from "../model/error.js";
import { DEFAULT_NAMES } from "../model/history.js";
import { DEFAULT_FOLDER } from "../model/store-address.js";
import { WHEN_IT_BLOCKS } from "../model/words.js";
import type { Workspace } from "../model/workspace.js";
import { type Harness, harnessesOf } from "./harnesses.js";
import { ProjectFiles } from "./project-files.js";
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

interface Initialised {
  harnesses: string[];
  written: string[];
  /** Files that were there already. */
  skipped: string[];
  next: string[];
}

/** This suite fails until it is filled in, so that a gate that measures nothing is never green. */
const PLACEHOLDER = `suites:
  benchmarks:
    # What builds the benchmarks, if anything does:
    # setup: make bench
    # Replace this with the command that runs them:
    command: echo "Fill in the command of the suite in pacegate.yml." >&2; exit 1
    # The files that it writes, or stdout, or none to time the command itself:
    results: stdout
`;

function configFor(harnesses: Harness[], store: string, runner?: string[]): string {
  const yaml = (value: object) => stringify(value, { lineWidth: 0 });
  const suites = harnesses.map(({ name, suite }) => [
    name,
    { ...suite, cwd: suite.cwd === "." ? undefined : suite.cwd },
  ]);
  return [
    "# Settings for pacegate. `pacegate run` runs the suites on this machine.\n",
    yaml({ store, ci: runner && { runners: { [DEFAULT_NAMES.machine]: runner } } }),
    suites.length > 0 ? yaml({ suites: Object.fromEntries(suites) }) : PLACEHOLDER,
  ].join("");
}

async function repositoryRoot(git: Git): Promise<string> {
  const root = (await git.inRepository()) && (await git.ask(["rev-parse", "--show-toplevel"]));
  if (!root) throw new PacegateError("this is no git repository. Run pacegate init in your project's checkout.");
  return root;
}

/** Where github-action-benchmark keeps its history unless told, as `git show` takes it, if it is there. */
async function actionHistoryIn(git: Git): Promise<string | undefined> {
  const remote = await git.mainRemote();
  const path = `${remote ? `${remote}/` : ""}${PAGES}:dev/bench/data.js`;
  return (await git.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", path])) && path;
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

export async function init({ cwd, env }: Workspace, options: InitOptions): Promise<Initialised> {
  const root = await repositoryRoot(new Git(cwd, env));
  const git = new Git(root, env);
  const configName = [CONFIG, "pacegate.yaml"].find((name) => exists(join(root, name)));
  const config = configName ? await loadConfig(root, configName) : undefined;
  const oldHistory = await actionHistoryIn(git);
  // The default store takes no import.
  const {
    action = DEFAULT_ACTION,
    runner,
    store = config?.store ?? (oldHistory ? `git:${PAGES}` : DEFAULT_STORE),
  } = options;
  const needs = needsOf(store);
  if (needs.local && !runner)
    throw new PacegateError("a folder lasts only on a runner of your own. Name it with --runner.");
  const branch = (await git.defaultBranch()) ?? (await git.currentBranch()) ?? "main";
  const harnesses = harnessesOf(await ProjectFiles.open(git));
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
    oldHistory &&
      `Import github-action-benchmark's history, once for each suite: git show ${oldHistory} | pacegate import - --entry NAME --suite SUITE`,
    exists(join(root, DEFAULT_FOLDER)) &&
      `CI cannot see the runs in ${DEFAULT_FOLDER}. \`pacegate history copy\` takes them to a git, S3 or Hub store.`,
    `Read the commands in ${configName ?? CONFIG}, which may install packages, and try them here: pacegate run`,
    !options.action && `Replace ${DEFAULT_ACTION} in the workflows with your copy of pacegate, as OWNER/REPO@REF.`,
    needs.advice,
    `Commit the files to ${branch}. That push records the first baseline.`,
    `To block slow pull requests, require the check "${config?.ci?.check ?? "pacegate"}" on ${branch}. ${WHEN_IT_BLOCKS}`,
  ];
  return {
    harnesses: harnesses.map(({ name }) => name),
    written,
    skipped: Object.keys(files).filter((path) => !written.includes(path)),
    next: written.length > 0 ? next.filter((step) => typeof step === "string") : [],
  };
}

export const PROBE = "pacegate_probe.py";

/** Copies the probe, which the build puts beside the command, into this folder. False if the name is taken. */
export function copyProbe(folder: string): boolean {
  const source = readFileSync(new URL(PROBE, import.meta.url));
  try {
    writeFileSync(join(folder, PROBE), source, { flag: "wx" });
    return true;
  } catch (error) {
    const code = codeOf(error);
    if (code === "EEXIST") return false;
    throw new PacegateError(`cannot write ${PROBE} here (${code}). Run this in a folder that you can write to.`);
  }
}
