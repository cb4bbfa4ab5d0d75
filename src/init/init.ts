// From nothing to a gated pull request.

import { appendFileSync, cpSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, parseDocument, stringify } from "yaml";
import { DEFAULT_PREFIX, DEFAULT_RUNNER } from "../ci/names.js";
import { type Config, loadConfig } from "../config/load.js";
import { DEFAULT_WEBHOOK } from "../config/triage.js";
import { Git } from "../git/git.js";
import { codeOf, PacegateError } from "../model/error.js";
import { DEFAULT_NAMES } from "../model/history.js";
import { DEFAULT_FOLDER, hasArtifacts } from "../model/store-address.js";
import { WHEN_IT_BLOCKS } from "../model/text/words.js";
import type { Workspace } from "../model/workspace.js";
import { GITLAB_FOLDER, gitlabJob, gitlabTriageJob, runsOnBranches } from "./gitlab.js";
import { type Harness, harnessesOf } from "./harnesses.js";
import { ACTION_FOLDER } from "./jobs.js";
import { ProjectFiles } from "./project-files.js";
import { needsOf } from "./store.js";
import { workflowsFor } from "./workflows.js";

export const DEFAULT_STORE = "artifacts:pacegate-history";
const BRANCH_STORE = "git:pacegate-data";
const GITLAB_CI = ".gitlab-ci.yml";
const GITLAB_TRIAGE = `${GITLAB_FOLDER}-triage.yml`;
const CONFIG = "pacegate.yml";
const PAGES = "gh-pages";

export interface InitOptions {
  store?: string;
  runner?: string[];
  action?: string;
  forks?: boolean;
  commands?: boolean;
  fleet?: boolean;
  gitlab?: boolean;
  triage?: boolean;
}

interface Initialised {
  harnesses: string[];
  written: string[];
  /** Files that were there already. */
  skipped: string[];
  /** The store that was added to a config that named none. */
  added?: { store: string; file: string };
  next: string[];
}

/** This suite fails until it is filled in, so that a gate that measures nothing is never green. */
const PLACEHOLDER = `suites:
  benchmarks:
    # What builds the benchmarks, if anything does:
    # setup: make bench
    # Replace this with the command that runs them:
    command: echo "Fill in the command of the suite in pacegate.yml." >&2; exit 1
    # A command that runs them under a profiler, so that a failed race can name the slow function:
    # profile: node --cpu-prof --cpu-prof-dir {profile_dir} bench.js
    # The files that the command writes, or stdout, or none to time the command.
    # Put the unit in a field's name, as in [{"name": "parse", "time_ms": 12.5}].
    results: stdout
`;

function configFor(harnesses: Harness[], { store, runner, fleet }: InitOptions): string {
  const yaml = (value: object) => stringify(value, { lineWidth: 0 });
  // A fleet's machines are costly, so they race only when the history leaves a doubt.
  const paired = fleet ? undefined : "always";
  const suites = harnesses.map(({ name, suite }) => [
    name,
    { ...suite, cwd: suite.cwd === "." ? undefined : suite.cwd, paired },
  ]);
  return [
    "# Settings for pacegate. `pacegate run` runs the suites on this machine.\n",
    store ? yaml({ store }) : "",
    runner ? yaml({ ci: { runners: { [DEFAULT_NAMES.machine]: runner } } }) : "",
    suites.length > 0
      ? yaml({ suites: Object.fromEntries(suites) })
      : PLACEHOLDER + (paired ? `    paired: ${paired}\n` : ""),
  ].join("");
}

async function repositoryRoot(git: Git): Promise<string> {
  const root = (await git.inRepository()) && (await git.ask(["rev-parse", "--show-toplevel"]));
  if (!root) throw new PacegateError("this is not a git repository. Run pacegate init in your project's checkout.");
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

/** Appends the key, so that the rest stays as it was written. False for a link, or for YAML that cannot be continued. */
function addStore(path: string, store: string): boolean {
  if (!lstatSync(path).isFile()) return false;
  const text = readFileSync(path, "utf8");
  const line = `${/(^|\n)$/.test(text) ? "" : "\n"}${stringify({ store }, { lineWidth: 0 })}`;
  const addition = text.includes("\r\n") ? line.replaceAll("\n", "\r\n") : line;
  const extended = parseDocument(text + addition);
  if (extended.errors.length > 0 || extended.get("store") !== store) return false;
  appendFileSync(path, addition);
  return true;
}

/** Copies the built action into the project, or brings that copy up to date. Returns its folder if anything changed. */
function copyBuilt(root: string, folder: string, uploads: boolean): string[] {
  const [from, to] = [join(import.meta.dirname, "action"), join(root, folder)];
  if (!exists(from)) throw new PacegateError("this copy of pacegate is the action. Run init from the npm package.");
  const bundleIn = (place: string) => readFileSync(join(place, "pacegate.mjs"));
  if (exists(join(to, "pacegate.mjs")) && bundleIn(to).equals(bundleIn(from))) return [];
  const forGitHub = /(action\.yml|[\\/]run|[\\/]compat)$/;
  cpSync(from, to, { recursive: true, filter: (path) => folder === ACTION_FOLDER || !forGitHub.test(path) });
  // A runner fetches every action that a step names, even one that it then skips.
  for (const name of uploads || folder !== ACTION_FOLDER ? [] : ["action.yml", "compat/action.yml"]) {
    const action = parse(readFileSync(join(to, name), "utf8"));
    action.runs.steps.length = 1;
    writeFileSync(join(to, name), stringify(action, { lineWidth: 0 }));
  }
  return [`${folder}/`];
}

/** The remote's host, from an address such as https://HOST/a/b or git@HOST:a/b. */
async function hostOf(git: Git): Promise<string | undefined> {
  const remote = await git.mainRemote();
  const address = remote && (await git.ask(["config", "--get", `remote.${remote}.url`]));
  return /^(?:(?:https?|ssh|git):\/\/)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)*\.[a-z]+)[:/]/i.exec(address ?? "")?.[1];
}

/** Completes the flags from the project's config, files and host. */
function resolveOptions(
  root: string,
  given: InitOptions,
  config: Config | undefined,
  host?: string,
  oldHistory?: string,
) {
  const forGitHub = given.action ?? given.forks ?? given.commands ?? given.fleet;
  const hasOnlyGitLab = exists(join(root, GITLAB_CI)) && !exists(join(root, ".github/workflows"));
  const gitlab = given.gitlab ?? (!forGitHub && (/gitlab/i.test(host ?? "") || (!host && hasOnlyGitLab)));
  const onGitHub = hasArtifacts(host?.replace(/^ssh\./, ""));
  // An old history cannot be imported into the default store.
  const usual = oldHistory ? `git:${PAGES}` : onGitHub ? DEFAULT_STORE : BRANCH_STORE;
  const store = given.store ?? config?.store ?? (gitlab ? undefined : usual);
  const needs = store === undefined ? {} : needsOf(store);
  if (needs.local && !given.runner)
    throw new PacegateError("a folder outlives the job only on a self-hosted runner. Name it with --runner.");
  if (gitlab && needs.artifacts)
    throw new PacegateError("GitLab cannot keep an artifacts: store. Give another --store.");
  if (given.triage && store === undefined)
    throw new PacegateError("triage reads the history. Name a store with --store.");
  const suites = Object.values(config?.suites ?? {});
  const machines = config?.ci?.runners ?? {};
  const hasFleet = exists(join(root, ".github/workflows/pacegate-record.yml"));
  const fleet =
    !gitlab &&
    (given.fleet ||
      // A job that runs a pull request's code must not be the one that can write the folder.
      needs.local ||
      suites.some(({ shards = 1 }) => shards > 1) ||
      Object.keys(machines).length > 1 ||
      hasFleet);
  const runner = given.runner ?? (fleet ? undefined : Object.values(machines)[0]);
  const labels = fleet || suites.some(({ when }) => when?.startsWith("label:"));
  const nightly = suites.some((suite) => suite.nightly) && !hasFleet;
  const webhooks = [
    ...new Set([DEFAULT_WEBHOOK, ...(config?.triage?.rules ?? []).flatMap(({ webhook }) => webhook ?? [])]),
  ];
  return { ...given, gitlab, store, needs, fleet, runner, labels, nightly, onGitHub, webhooks, machines };
}

export async function init({ cwd, env }: Workspace, given: InitOptions): Promise<Initialised> {
  const root = await repositoryRoot(new Git(cwd, env));
  const git = new Git(root, env);
  const configName = [CONFIG, "pacegate.yaml"].find((name) => exists(join(root, name)));
  const config = configName ? await loadConfig(root, configName) : undefined;
  const oldHistory = await actionHistoryIn(git);
  const options = resolveOptions(root, given, config, await hostOf(git), oldHistory);
  const { gitlab, onGitHub, store, needs, fleet, runner, action = `./${ACTION_FOLDER}` } = options;
  const branch = (await git.defaultBranch()) ?? (await git.currentBranch()) ?? "main";
  const harnesses = harnessesOf(await ProjectFiles.open(git));
  const toolchain = harnesses.flatMap((harness) => harness.toolchain);
  const prefix = config?.ci?.prefix ?? DEFAULT_PREFIX;
  const built = gitlab ? GITLAB_FOLDER : ACTION_FOLDER;
  const existing = gitlab && exists(join(root, GITLAB_CI)) ? readFileSync(join(root, GITLAB_CI), "utf8") : "";
  const included = existing !== "" && !existing.includes(built);
  const pipeline = included || exists(join(root, `${built}.yml`)) ? `${built}.yml` : GITLAB_CI;
  const packages = harnesses.flatMap(({ debian = [] }) => debian);
  const workflows = gitlab
    ? {
        [pipeline]: gitlabJob(packages, existing, runner),
        ...(given.triage && { [GITLAB_TRIAGE]: gitlabTriageJob(packages, runner) }),
      }
    : workflowsFor({ ...options, action, branch, prefix, store: needs, toolchain });
  const files = { [configName ?? CONFIG]: configFor(harnesses, options), ...workflows };
  const written = writeNew(root, files);
  const wroteWorkflow = written.some((path) => path in workflows);
  // Changing a store that the config names would leave its history behind, so that is left to the user.
  const added =
    wroteWorkflow && configName && store && config?.store === undefined && addStore(join(root, configName), store)
      ? { store, file: configName }
      : undefined;
  const isUsed = exists(join(root, built)) || (!given.action && wroteWorkflow);
  const copied = isUsed ? copyBuilt(root, built, onGitHub) : [];
  const lacksToolchain = harnesses.length === 0 || (gitlab && harnesses.some(({ debian }) => !debian));
  const check = fleet ? (config?.ci?.check ?? "pacegate") : "pacegate";
  const next = [
    !config && harnesses.length === 0 && `Fill in the suite's command in ${CONFIG}.`,
    config && Object.keys(config.suites ?? {}).length === 0 && `Add your benchmarks to ${configName}, under suites.`,
    config && store && !added && config.store !== store && `Set "store: ${store}" in ${configName}.`,
    config && fleet && runner && `Name the runner in ${configName}, under ci.runners.`,
    lacksToolchain &&
      `Add the steps that install your toolchain to ${fleet ? "the jobs measure and again, with no cache" : "the job, before pacegate"}.`,
    included && `Add "include: ${pipeline}" to ${GITLAB_CI}.`,
    written.includes(GITLAB_TRIAGE) &&
      `Include ${GITLAB_TRIAGE} in ${GITLAB_CI}, and schedule a nightly pipeline of ${branch}.`,
    given.triage && `For messages in a chat, put a webhook's address in the secret ${DEFAULT_WEBHOOK}.`,
    oldHistory &&
      `Import github-action-benchmark's history, once for each suite: git show ${oldHistory} | pacegate import - --entry NAME --suite SUITE`,
    exists(join(root, DEFAULT_FOLDER, "runs")) &&
      `CI cannot see the runs in ${DEFAULT_FOLDER}. \`pacegate history copy\` takes them to a git, S3 or Hub store. To read them here, add --store ${DEFAULT_FOLDER}.`,
    `Read the commands in ${configName ?? CONFIG}, which may install packages, and try them here: pacegate run`,
    !gitlab &&
      !onGitHub &&
      !runner &&
      `If this host has no runner called ${DEFAULT_RUNNER}, change runs-on in the workflow.`,
    runsOnBranches(existing)
      ? "The job runs on branches, as your pipeline does. Only a merge request's pipeline can comment."
      : gitlab
        ? "For a comment on each merge request, set the variable GITLAB_TOKEN to a project token with the api scope."
        : needs.advice,
    `Commit the files, and open a ${gitlab ? "merge" : "pull"} request.`,
    `To block slow changes, ${gitlab ? "require pipelines to succeed" : `require the check "${check}" on ${branch}`}. ${WHEN_IT_BLOCKS}`,
  ];
  return {
    harnesses: harnesses.map(({ name }) => name),
    written: [...written, ...copied],
    skipped: Object.keys(files).filter((path) => !written.includes(path) && path !== added?.file),
    added,
    next:
      written.length > 0 ? next.filter((step) => typeof step === "string") : copied.map((path) => `Commit ${path}.`),
  };
}

export const PROBE = "pacegate_probe.py";

/** Copies the probe, which the build puts beside the command, into this folder. False if the name is taken. */
export function copyProbe(folder: string): boolean {
  const source = readFileSync(join(import.meta.dirname, PROBE));
  try {
    writeFileSync(join(folder, PROBE), source, { flag: "wx" });
    return true;
  } catch (error) {
    const code = codeOf(error);
    if (code === "EEXIST") return false;
    throw new PacegateError(`cannot write ${PROBE} here (${code}). Run this in a folder that you can write to.`);
  }
}
