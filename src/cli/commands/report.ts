import type { Command } from "commander";
import { history, publisher } from "../../gate/history/history.js";
import { sideBySide } from "../../gate/inspect.js";
import type { Project } from "../../gate/project.js";
import { commitLinks } from "../../git/commit-links.js";
import { PacegateError } from "../../model/error.js";
import { plural } from "../../model/text/words.js";
import { byExtension, REPORTS, renderReport } from "../../reports/registry.js";
import { addBranchFlag, addReadFlags, addStoreFlags, collect, type ProjectFlags } from "../flags.js";
import { fontOption, saveReports } from "../output.js";
import type { Terminal } from "../terminal.js";

interface Flags extends ProjectFlags {
  out?: string[];
  font?: string;
  all?: boolean;
  publish?: string | true;
  repoUrl?: string;
  files?: string[];
  output_path?: string;
}

/** Not at the root, where a site has its own index. */
const PUBLISHED = "pacegate/index.html";

const EXAMPLES = `
Examples:
  pacegate report a.csv b.csv c.csv --out report.pdf
  pacegate report --out index.html`;

async function writeSideBySide(
  terminal: Terminal,
  project: Project,
  files: string[],
  { out = [], font, all, publish }: Flags,
): Promise<void> {
  for (const path of out) byExtension(path, REPORTS["side-by-side"]);
  if (publish)
    throw new PacegateError("--publish is for the history's dashboard. Remove either --publish or the files.");
  if (out.length === 0) throw new PacegateError("say where the report goes, such as --out report.pdf.");
  await saveReports(terminal, await sideBySide(project, files), { out, font, all });
  for (const path of out) terminal.tell(`Wrote ${path}.`);
}

async function writeDashboard(
  terminal: Terminal,
  project: Project,
  { out = [], publish, repoUrl }: Flags,
): Promise<void> {
  const path = publish === true ? PUBLISHED : publish;
  const targets = path === undefined ? out : [...out, path];
  if (targets.length === 0) throw new PacegateError("say where the dashboard goes: --out index.html, or --publish.");
  const file = targets.find((target) => !/\.html?$/i.test(target));
  if (file !== undefined)
    throw new PacegateError("the history's dashboard is HTML. Give a name that ends in .html.", { file });
  const links = await commitLinks(project.git, repoUrl);
  const publishAs = path === undefined ? undefined : await publisher(project);
  const report = await history(project);
  if (report.timelines.length === 0) {
    const cause = report.stored.some(({ state }) => state === "kept")
      ? "has runs of other branches only. Name one with --base."
      : "has no runs to draw. Add some with `pacegate record` or `pacegate import`, or name another with --store.";
    throw new PacegateError(`the store ${report.location} ${cause}`);
  }
  const page = String(await renderReport(report, "html", { links }));
  const series = report.timelines.flatMap(({ suite, tracks }) =>
    tracks.map(({ benchmark, metric, unit }) => JSON.stringify([suite, benchmark, metric, unit])),
  );
  const drawn = plural(new Set(series).size, "series", "series");
  for (const file of out) {
    await terminal.save(file, page);
    terminal.tell(`Wrote the history of ${drawn} to ${file}.`);
  }
  if (path === undefined) return;
  await publishAs?.(path, page);
  terminal.tell(`Published the history of ${drawn} as ${path} in ${report.location}.`);
}

export function define(command: Command, terminal: Terminal): void {
  command
    .argument(
      "[file...]",
      "the files, folders or globs to chart side by side, each as one bar; without any, the report is the history's dashboard",
    )
    .option(
      "--out <file>",
      "the report to write: .pdf, .html, .svg or .png; the dashboard must be .html (repeatable)",
      collect,
    )
    .option("--all", "chart every row of the files, however many there are")
    .addOption(fontOption())
    .option("--files <file...>", "the same as the file arguments, for TensorRT-LLM's scripts")
    .option("--output_path <file>", "the same as --out, for TensorRT-LLM's scripts")
    .addHelpText("after", EXAMPLES)
    .action((paths: string[], given: Flags) => {
      const files = [...paths, ...(given.files ?? [])];
      const flags = given.output_path === undefined ? given : { ...given, out: collect(given.output_path, given.out) };
      return terminal.project(flags, (project) =>
        files.length > 0 ? writeSideBySide(terminal, project, files, flags) : writeDashboard(terminal, project, flags),
      );
    });
  addStoreFlags(command, "all");
  addBranchFlag(command)
    .option("--publish [path]", `put the dashboard on the git store's branch (default: ${PUBLISHED})`)
    .option("--repo-url <url>", "the repository's page, for links to commits (default: from CI or the remote)")
    .optionsGroup("Options:");
  addReadFlags(command);
}
