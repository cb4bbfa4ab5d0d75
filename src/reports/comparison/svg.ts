import { plural } from "../../model/words.js";
import { stacked, svgFile } from "../charts/svg.js";
import type { ComparisonReport } from "../report.js";
import { closingBlocks, figureBlock, verdictBlock } from "./blocks.js";
import { viewOf } from "./view.js";

const MOST_WARNINGS = 3;

/** One picture: the verdict, the bars, and the figure that best explains them. */
export function comparisonSvg(report: ComparisonReport): string {
  const view = viewOf(report);
  const more = view.warnings.length - MOST_WARNINGS;
  const warnings = [
    ...view.warnings.slice(0, MOST_WARNINGS),
    ...(more > 0 ? [`And ${plural(more, "more warning")}.`] : []),
  ];
  const closing = stacked(closingBlocks({ ...view, warnings }), 6);
  return svgFile(stacked([verdictBlock(view), ...view.figures.slice(0, 2).map(figureBlock), closing], 20));
}
