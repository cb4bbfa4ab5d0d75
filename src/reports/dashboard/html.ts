import style from "inline:dashboard.css";
import script from "inline:dashboard.ts";
import type { HistoryReport } from "../../model/analyses/timeline.js";
import type { CommitLinks } from "../../model/history.js";
import { listed } from "../../model/text/words.js";
import { markupText } from "../escape.js";
import { htmlPage } from "../html.js";
import { dashboardOf } from "./assemble.js";

export function dashboardHtml(history: HistoryReport, links?: CommitLinks): string {
  const data = { ...dashboardOf(history), links };
  const names = markupText(listed([...new Set(data.failing)], 10));
  const failing = names && `<p class="worse" role="alert"><strong>Failed in the newest run:</strong> ${names}</p>`;
  const body = `${failing}<div id="view"></div><noscript>This dashboard needs JavaScript.</noscript>`;
  return htmlPage({ title: "Benchmark history", body, style, script, data });
}
