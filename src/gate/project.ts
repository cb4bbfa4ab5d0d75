// A project is a folder, an environment and a config. Suite, machine, store and policy are resolved here and nowhere else.

import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type Config, loadConfig } from "../config/load.js";
import { Git } from "../git/git.js";
import { isRefusedJobCheckout, trustingAnyOwner } from "../git/ownership.js";
import type { Verdict } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { DEFAULT_NAMES, type SuiteOnMachine } from "../model/history.js";
import type { Policy } from "../model/policy.js";
import type { InputOptions, ReadOptions } from "../model/reading.js";
import { DEFAULT_FOLDER, isFolder } from "../model/store-address.js";
import type { Suite } from "../model/suite.js";
import { listed, quoted } from "../model/text/words.js";
import type { Variables, Workspace } from "../model/workspace.js";
import type { Store, StoreOptions } from "../stores/store.js";
import type { Plugin } from "./plugins.js";
import type { Progress } from "./progress.js";

/** Each overrides the config's key of the same name, as a flag does. */
export interface Settings
  extends Omit<ReadOptions, keyof InputOptions | "formats" | "side">,
    Omit<Policy, "learning" | "shares" | "suite" | "waivers" | "baseWaivers">,
    Pick<Config, "store" | "suite" | "base" | "window" | "requireBaseline"> {
  /** These two override each suite's keys. */
  paired?: Suite["paired"];
  budget?: Suite["budget"];
  /** Adds "regressed" to `failOn`. */
  failOnRegress?: boolean;
}

export interface ProjectOptions extends Workspace, Pick<InputOptions, "stdin" | "signal"> {
  /** The config's path, an object with its keys, or false for none. The default is the nearest pacegate.yml. */
  config?: string | object | false;
  settings?: Settings;
  /** Formats and stores, beside those of the modules that the config names. */
  plugins?: Plugin[];
  onProgress?(event: Progress): void;
  /** The caller is about to run the checkout's benchmarks, so its modules are no further risk. */
  runsCode?: boolean;
}

/** One suite, with all that the config and the settings say of it. */
export interface ResolvedSuite extends SuiteOnMachine {
  /** Absent for a suite that the config does not declare. */
  definition?: Suite;
  read: ReadOptions;
  paired: NonNullable<Suite["paired"]>;
  /** Where version 0.1.0 may have recorded it, whose `record` ignored the declared suites. */
  formerly: SuiteOnMachine[];
}

const READING = [
  "format",
  "key",
  "metric",
  "note",
  "unit",
  "better",
  "decimal",
  "machine",
  "warmup",
  "ranks",
  "name",
  "extract",
] as const;
const JUDGING = ["warn", "fail", "failOn", "method", "partial", "sensitivity", "rules", "slo"] as const;

/** Those of the keys that are set, so that the result can be spread over defaults. */
export function pick<T extends object, Key extends keyof T>(from: T, keys: readonly Key[]): Partial<Pick<T, Key>> {
  return Object.fromEntries(keys.flatMap((key) => (from[key] === undefined ? [] : [[key, from[key]]]))) as Partial<T>;
}

/** The types say so too, but not to a caller in JavaScript. */
function checkOptions({ cwd, settings: { window = 1, failOn = [] } = {} }: ProjectOptions): void {
  if (!existsSync(cwd)) throw new PacegateError("there is no such folder to open as a project.", { file: cwd });
  if (!Number.isInteger(window) || window < 1) throw new PacegateError("window must be a whole number, 1 or more.");
  if (!Array.isArray(failOn)) throw new PacegateError('failOn must be a list of verdicts, such as ["regressed"].');
}

function policyOf(settings: Settings, config: Config): Policy {
  const policy: Policy = { ...config.policy, ...pick(settings, JUDGING) };
  const { warn, fail, failOnRegress } = settings;
  // Otherwise a lower fail limit in the config would pull this warn limit down with it.
  if (warn !== undefined && fail === undefined && (policy.fail ?? warn) < warn) policy.fail = warn;
  if (failOnRegress && policy.failOn) policy.failOn = [...new Set<Verdict>([...policy.failOn, "regressed"])];
  return policy;
}

export class Project implements Workspace {
  readonly cwd: string;
  readonly env: Variables;
  readonly signal?: AbortSignal;
  readonly settings: Settings;
  readonly policy: Policy;
  /** The folder that the config's paths are relative to. */
  readonly root: string;
  private opened?: Promise<Store>;

  private constructor(
    private readonly options: ProjectOptions,
    readonly git: Git,
    readonly config: Config,
    private readonly plugins: Plugin[],
  ) {
    [this.cwd, this.env, this.signal, this.settings] = [git.cwd, git.env, options.signal, options.settings ?? {}];
    this.policy = { ...policyOf(this.settings, config), suite: this.defaultSuite };
    this.root = this.path(dirname(config.file ?? "."));
  }

  /** Opens the project for one piece of work, and closes its store afterwards. */
  static async use<T>(options: ProjectOptions, work: (project: Project) => Promise<T>): Promise<T> {
    options.signal?.throwIfAborted();
    checkOptions(options);
    const plain = new Git(resolve(options.cwd), options.env);
    const temporary = (await isRefusedJobCheckout(plain)) ? await import("../disk/temporary.js") : undefined;
    const folder = temporary?.temporaryFolder("pacegate-trust-");
    let project: Project | undefined;
    try {
      const git = folder ? trustingAnyOwner(plain, folder) : plain;
      const config = await loadConfig(git.cwd, options.config);
      const named = config.plugins?.length
        ? await (await import("./plugins.js")).loadPlugins(git, config, options.runsCode)
        : [];
      project = new Project(options, git, config, [...(options.plugins ?? []), ...named]);
      return await work(project);
    } finally {
      await (await project?.opened?.catch(() => undefined))?.close?.();
      if (folder) temporary?.removeTemporary(folder);
    }
  }

  /** The policy with the rules of one suite. `policy` itself has those of the default suite. */
  policyFor(suite = this.defaultSuite): Policy {
    const slo = this.settings.slo ?? this.suite(suite).definition?.slo ?? this.policy.slo;
    return { ...this.policy, suite, slo };
  }

  path(relative: string): string {
    return resolve(this.cwd, relative);
  }

  report(event: Progress): void {
    this.options.onProgress?.(event);
  }

  warn(messages: string[]): void {
    for (const message of messages) this.report({ type: "warning", message });
  }

  /** A setting of the history, or else the config's. */
  setting<Key extends "base" | "window" | "requireBaseline">(key: Key): Settings[Key] {
    return this.settings[key] ?? this.config[key];
  }

  /** The settings win over the suite's own `read`, and that over the top level of the config. */
  readOptions(own: ReadOptions = {}): ReadOptions {
    const { config, settings } = this;
    return {
      ...config.read,
      ...own,
      ...pick(settings, READING),
      env: { ...config.read.env, ...own.env, ...settings.env },
      partial: this.policy.partial,
      formats: this.plugins.flatMap(({ formats }) => formats ?? []),
      cwd: this.cwd,
      stdin: this.options.stdin,
      signal: this.signal,
    };
  }

  /** The suite and machine that the settings or the top level of the config name, with no defaults. */
  get chosen(): Partial<SuiteOnMachine> {
    const { settings, config } = this;
    const [suite, machine] = [settings.suite ?? config.suite, settings.machine ?? config.read.machine];
    return pick({ suite, machine }, ["suite", "machine"]);
  }

  /** The suite that results belong to, if they do not name one: the chosen one, or else the only one declared. */
  get defaultSuite(): string {
    const [first, second] = Object.keys(this.config.suites ?? {});
    return this.chosen.suite ?? (second === undefined ? first : undefined) ?? DEFAULT_NAMES.suite;
  }

  suite(name: string): ResolvedSuite {
    const { suites = {}, read } = this.config;
    const definition = Object.hasOwn(suites, name) ? suites[name] : undefined;
    const machine = this.settings.machine ?? definition?.machine ?? read.machine ?? DEFAULT_NAMES.machine;
    // A golden file's limits decide, and so do the fixed limits of someone who asked for them.
    const byLimits = this.policy.method === "fixed" && definition?.paired === undefined;
    const paired =
      definition?.golden === undefined
        ? (this.settings.paired ?? (byLimits ? "never" : (definition?.paired ?? "doubt")))
        : "never";
    const topLevel = {
      suite: this.config.suite ?? DEFAULT_NAMES.suite,
      machine: this.chosen.machine ?? DEFAULT_NAMES.machine,
    };
    const formerly = (definition ? [{ ...topLevel, suite: name }, topLevel] : []).filter(
      (other) => other.suite !== name || other.machine !== machine,
    );
    return { suite: name, machine, definition, paired, formerly, read: this.readOptions(definition?.read) };
  }

  /** Says so if the config declares suites or machines, and this is none of them. `expected` suites count as declared. */
  undeclared({ suite, machine }: SuiteOnMachine, expected: string[] = []): string | undefined {
    const { suites = {}, read, ci, suite: fallback } = this.config;
    const names = Object.keys(suites);
    if (names.length > 0 && ![...names, ...expected, fallback].includes(suite))
      return `the results are for the suite ${quoted(suite)}, but the suites are ${listed(names, 20)}. Check the suite's name.`;
    const named = [read.machine, ...Object.values(suites).map((one) => one.machine), ...Object.keys(ci?.runners ?? {})];
    const machines = [...new Set(named.flatMap((name) => name ?? []))];
    if (machines.length === 0 || machines.includes(machine) || this.settings.machine === undefined) return undefined;
    return `the results are for the machine ${quoted(machine)}, but the machines are ${listed(machines, 20)}. Check the machine's name, or declare it under ci.runners.`;
  }

  /** Undefined if neither the settings nor the config name a store. A folder in the config is relative to the config. */
  get storeAddress(): string | undefined {
    const { store, file = "." } = this.config;
    const inConfig = store !== undefined && isFolder(store) && !isAbsolute(store) ? join(dirname(file), store) : store;
    return this.settings.store ?? inConfig;
  }

  /** The project's own store, which the first call opens. The default is a folder at the repository's root. */
  store(options?: Pick<StoreOptions, "writing" | "outbox">): Promise<Store> {
    const inRepository = async () => {
      const top = await this.git.ask(["rev-parse", "--show-cdup"]).catch(() => undefined);
      return join(top ?? "", DEFAULT_FOLDER);
    };
    this.opened ??= (async () => this.openStore(this.storeAddress ?? (await inRepository()), options))();
    return this.opened;
  }

  /** Any other store, which the caller closes. */
  async openStore(address: string, options?: Partial<StoreOptions>): Promise<Store> {
    const { cwd, env, signal } = this;
    const progress = (done: number, total: number) => this.report({ type: "transfer", done, total });
    const warn = (messages: string[]) => this.warn(messages);
    const { openAnyStore } = await import("./plugins.js");
    return openAnyStore(address, { cwd, env, signal, progress, warn, ...options }, this.plugins);
  }
}
