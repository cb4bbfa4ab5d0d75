// The gate as programs use it. This is the only place where the library looks at the process.

import { read } from "./formats/read.js";
import { check, record } from "./gate/check.js";
import { compareFiles } from "./gate/compare.js";
import { experts } from "./gate/experts.js";
import { explain } from "./gate/explain.js";
import { accept } from "./gate/golden-edits.js";
import { calibrate, history } from "./gate/history/history.js";
import { ranks, sideBySide } from "./gate/inspect.js";
import { revise } from "./gate/judging/judge.js";
import { checkPlugin } from "./gate/plugins.js";
import { Project as Gate, type ProjectOptions } from "./gate/project.js";
import { bisect, clean } from "./gate/running/paired.js";
import { run } from "./gate/running/run.js";
import { type RenderOptions, renderReport, type Subject } from "./reports/registry.js";

export type OpenOptions = Partial<Omit<ProjectOptions, "runsCode">>;

function verbsOf(options: ProjectOptions) {
  // Each call opens the store afresh, so that it sees what other processes have recorded since the last.
  function verb<Args extends unknown[], Result>(work: (project: Gate, ...args: Args) => Promise<Result>) {
    return (...args: Args): Promise<Result> => Gate.use(options, (project) => work(project, ...args));
  }
  return {
    /** Reads files, folders or globs as one run. */
    read: verb((project, paths: string[]) => read(paths, project.readOptions())),
    /** Judges files against a golden file, one run or a folder of runs. */
    compare: verb(compareFiles),
    /** Takes results into a golden file. */
    accept: verb(accept),
    /** Stores results in their suite's history. */
    record: verb(record),
    /** Judges results against their suite's golden files or history. */
    check: verb(check),
    /** Runs suites, and records or judges what they measured. */
    run: verb(run),
    /** Finds the commit between two that made a benchmark slower. */
    bisect: verb(bisect),
    /** The causes of a slowdown, from the profiles of two commits. */
    explain: verb(explain),
    /** Removes the trees that races keep for their builds. */
    clean: verb(clean),
    /** The stored runs, and the steps and drift in them. */
    history: verb(history),
    /** Replays the history, to show how often the gate would have fired. */
    calibrate: verb(calibrate),
    /** Lines up the rows of several files, for a report. */
    sideBySide: verb(sideBySide),
    /** The load on a mixture of experts. */
    experts: verb(experts),
    /** Which rank the others wait for. */
    ranks: verb(ranks),
    /** Lets a later judgement overrule the rows that it measured. */
    revise,
  };
}

export interface Project extends ReturnType<typeof verbsOf> {
  /** The same project with further settings, or with a signal or a listener for the next calls. */
  with(options: Pick<OpenOptions, "settings" | "signal" | "onProgress">): Project;
}

function projectOf(options: ProjectOptions): Project {
  return {
    ...verbsOf(options),
    with: (more) => projectOf({ ...options, ...more, settings: { ...options.settings, ...more.settings } }),
  };
}

/** Opens a project, and rejects if its config or a plugin is faulty. `cwd` and `env` default to the process's. */
export async function openProject({
  cwd = process.cwd(),
  env = process.env,
  ...rest
}: OpenOptions = {}): Promise<Project> {
  rest.plugins?.forEach(checkPlugin);
  return Gate.use({ ...rest, cwd, env }, async (gate) => projectOf({ ...rest, cwd: gate.cwd, env }));
}

/** A report of what a project's method returned. `format` is an extension, such as "md". A PDF is bytes, and the rest text. */
export async function render(subject: Subject, format: "pdf", options?: RenderOptions): Promise<Uint8Array>;
export async function render(subject: Subject, format: string, options?: RenderOptions): Promise<string>;
export async function render(subject: Subject, format: string, options?: RenderOptions): Promise<string | Uint8Array> {
  const content = await renderReport(subject, format, options);
  return typeof content === "string" || content instanceof Uint8Array ? content : [...content].join("");
}
