import { markdownReport } from "./comparison/markdown.js";
import { terminalReport } from "./comparison/terminal.js";
import { jsonReport } from "./json.js";
import type { ComparisonReport } from "./report.js";

/** A file's content, either whole or as a sequence of chunks. */
export type Content = string | Uint8Array | Iterable<string>;

/** The reports of a comparison, by the extension that `--out` picks them with. */
export const COMPARISON_REPORTS: Record<string, (report: ComparisonReport) => Content | Promise<Content>> = {
  ".md": markdownReport,
  ".json": ({ comparison }) => jsonReport(comparison),
  ".txt": (report) => terminalReport(report),
  ".xml": async ({ comparison }) => (await import("./comparison/junit.js")).junitReport(comparison),
  ".html": async (report) => (await import("./comparison/html.js")).comparisonHtml(report),
  ".svg": async (report) => (await import("./comparison/print.js")).comparisonSvg(report),
  ".pdf": async (report) => (await import("./comparison/print.js")).comparisonPdf(report),
};
