// Every report that can be saved as a file, by what it shows and by the file's extension.

import { extname } from "node:path";
import type { ExpertReport } from "../model/analyses/experts.js";
import type { RankReport } from "../model/analyses/ranks.js";
import type { SideBySide } from "../model/analyses/side-by-side.js";
import type { HistoryReport } from "../model/analyses/timeline.js";
import { PacegateError } from "../model/error.js";
import type { CommitLinks } from "../model/history.js";
import { type Content, jsonDocument } from "../model/text/output.js";
import { terminalReport } from "./comparison/terminal.js";
import type { ExplanationReport } from "./explain/wording.js";
import type { ComparisonReport, FontOptions } from "./report.js";

export interface RenderOptions extends FontOptions {
  /** Lists every row, unchanged ones included. */
  all?: boolean;
  /** Where the dashboard links its commits to. */
  links?: CommitLinks;
}

interface Subjects {
  comparison: ComparisonReport;
  history: HistoryReport;
  "side-by-side": SideBySide;
  experts: ExpertReport;
  ranks: RankReport;
  explanation: ExplanationReport;
}

type Kind = keyof Subjects;
export type Subject = { [K in Kind]: Subjects[K] & { kind: K } }[Kind];
type Renderer<T> = (subject: T, options: RenderOptions) => Content | Promise<Content>;

const json = (subject: object) => jsonDocument({ ...subject, kind: undefined });
const placement = async (report: ExpertReport) => (await import("./experts/yaml.js")).placementYaml(report);

/** The larger ones are loaded only when they are asked for. Each that has an SVG also gets a PNG, below. */
export const REPORTS: { [K in Kind]: Record<string, Renderer<Subjects[K]>> } = {
  comparison: {
    ".md": async (report, { all }) => (await import("./comparison/markdown.js")).markdownReport({ ...report, all }),
    ".json": ({ comparison }) => jsonDocument(comparison),
    ".txt": (report, { all }) => terminalReport({ ...report, all }),
    ".xml": async ({ comparison }) => (await import("./comparison/junit.js")).junitReport(comparison),
    ".html": async (report, { all }) => (await import("./comparison/html.js")).comparisonHtml({ ...report, all }),
    ".svg": async (report, { all }) => (await import("./comparison/print.js")).comparisonSvg({ ...report, all }),
    ".pdf": async (report, { all, ...fonts }) =>
      (await import("./comparison/print.js")).comparisonPdf({ ...report, all }, fonts),
  },
  history: {
    ".html": async (history, { links }) => (await import("./dashboard/html.js")).dashboardHtml(history, links),
    ".csv": async ({ runs }) => (await import("./history/export.js")).historyCsv(runs),
    ".jsonl": async ({ runs }) => (await import("./history/export.js")).historyJsonLines(runs),
  },
  "side-by-side": {
    ".pdf": async (files, pdf) => (await import("./side-by-side/print.js")).sideBySidePdf(files, pdf),
    ".html": async (files, { all }) => (await import("./side-by-side/html.js")).sideBySideHtml(files, all),
    ".svg": async (files, { all }) => (await import("./side-by-side/print.js")).sideBySideSvg(files, all),
  },
  experts: {
    ".html": async (report) => (await import("./experts/html.js")).expertsHtml(report),
    ".svg": async (report) => (await import("./experts/svg.js")).expertsSvg(report),
    ".json": json,
    ".yaml": placement,
    ".yml": placement,
  },
  ranks: {
    ".html": async (report, { all = false }) => (await import("./ranks/html.js")).ranksHtml(report, all),
    ".svg": async (report, { all = false }) => (await import("./ranks/svg.js")).ranksSvg(report, all),
    ".json": ({ explanation, ...report }) =>
      json({ ...report, causes: explanation?.causes, unexplained: explanation?.unexplained }),
  },
  explanation: {
    ".md": async (report) => (await import("./explain/markdown.js")).explanationMarkdown(report),
    ".html": async (report) => (await import("./explain/html.js")).explanationHtml(report),
    ".svg": async (report) => (await import("./explain/svg.js")).explanationSvg(report),
    ".txt": async (report) => (await import("./explain/terminal.js")).explanationReport(report),
    ".json": ({ explanation }) => jsonDocument({ ...explanation, flame: undefined }),
  },
};

for (const reports of Object.values(REPORTS) as Record<string, Renderer<Subject>>[]) {
  const svg = reports[".svg"];
  if (!svg) continue;
  reports[".png"] = async (subject, options) =>
    (await import("./png.js")).pngOf(String(await svg(subject, options)), options);
}

/** The entry of a table that a file's extension picks. `name` may also be the extension alone: `md` or `.md`. */
export function byExtension<T>(name: string, table: Record<string, T>): T {
  const entry = table[(extname(name) || `.${name.replace(/^\./, "")}`).toLowerCase()];
  if (entry) return entry;
  const known = Object.keys(table).join(", ");
  throw new PacegateError(`the file's extension selects the kind of report. Use one of ${known}.`, { file: name });
}

export async function renderReport(subject: Subject, name: string, options: RenderOptions = {}): Promise<Content> {
  if (!Object.hasOwn(REPORTS, subject?.kind))
    throw new PacegateError(
      "this has no report. Pass a judgement, or the result of history, sideBySide, experts, ranks or explain.",
    );
  return byExtension(name, REPORTS[subject.kind] as Record<string, Renderer<Subject>>)(subject, options);
}
