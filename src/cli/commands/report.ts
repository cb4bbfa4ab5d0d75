import type { Command } from "commander";
import { readRepeats } from "../../formats/read.js";
import { foldRepeats } from "../../formats/repeats.js";
import { lineUp } from "../../judge/matching/side-by-side.js";
import { PacegateError } from "../../model/error.js";
import type { Run } from "../../model/run.js";
import { listed } from "../../model/words.js";
import { outlineOf } from "../../reports/side-by-side/outline.js";
import { SIDE_BY_SIDE_REPORTS } from "../../reports/side-by-side/registry.js";
import { addDashboardFlags, type DashboardFlags, writeDashboard } from "../dashboard.js";
import { addReadFlags, collect, type ReadFlags, settingsOf } from "../flags.js";
import { reportFor, save, tell, warn } from "../output.js";

interface Flags extends ReadFlags, DashboardFlags {
  out?: string[];
  font?: string;
  files?: string[];
  output_path?: string;
}

const EXAMPLES = `
Examples:
  pacegate report a.csv b.csv c.csv --out report.pdf
  pacegate report --out index.html`;

async function writeSideBySide(files: string[], flags: Flags): Promise<void> {
  const reports = (flags.out ?? []).map((path) => ({ path, report: reportFor(path, SIDE_BY_SIDE_REPORTS) }));
  if (flags.publish) throw new PacegateError("--publish is for the history's dashboard. Leave out it or the files.");
  if (reports.length === 0) throw new PacegateError("say where the report goes, such as --out report.pdf.");
  const { options, policy } = await settingsOf(flags);
  const runs: Run[] = [];
  for (const file of files) {
    // A golden file is read for its figures, as results are.
    const read = await readRepeats([file], { ...options, side: "current", partial: true });
    warn(read.warnings);
    runs.push(foldRepeats(read.runs));
  }
  const { rows, warnings } = lineUp(runs, policy);
  warn(warnings);
  if (rows.length === 0)
    throw new PacegateError(`${listed(files)}: nothing is left to show. Check the rules that ignore rows.`);
  if (files.length > 1 && rows.every(({ figures }) => figures.filter((figure) => figure !== "missing").length < 2))
    warn([
      "no row is in more than one file. `pacegate read` shows the names, and --key or a rename rule lines them up.",
    ]);
  const outline = outlineOf({ files, rows });
  for (const { path, report } of reports) {
    save(path, await report(outline, { font: flags.font, warn: (warning) => warn([warning]) }));
    tell(`Wrote ${path}.`);
  }
}

async function run(paths: string[], given: Flags): Promise<void> {
  const files = [...paths, ...(given.files ?? [])];
  const flags = given.output_path === undefined ? given : { ...given, out: collect(given.output_path, given.out) };
  await (files.length > 0 ? writeSideBySide(files, flags) : writeDashboard(flags));
}

export function define(command: Command): void {
  command
    .argument("[file...]", "files, folders or globs to set side by side, each as one bar; with none, the history")
    .option("--out <file>", "the report: .pdf, .html or .svg; for the history, .html (repeatable)", collect)
    .option("--font <file>", "a font for the characters that the PDF's own lacks, such as CJK")
    .option("--files <file...>", "the files, as TensorRT-LLM's report takes them")
    .option("--output_path <file>", "the same as --out")
    .addHelpText("after", EXAMPLES)
    .action(run);
  addDashboardFlags(command);
  addReadFlags(command);
}
