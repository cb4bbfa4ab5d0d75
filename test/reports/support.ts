import { compare, type Run } from "../../src/index.js";
import type { ComparisonReport } from "../../src/reports/report.js";

export function reportOf(before: Run, after: Run, extra: Partial<ComparisonReport> = {}): ComparisonReport {
  const runs = { baseline: [before], current: [after] };
  return { comparison: compare(runs), ...runs, labels: { baseline: "main", current: "branch" }, ...extra };
}
