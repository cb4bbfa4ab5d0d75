import style from "inline:dashboard.css";
import script from "inline:dashboard.ts";
import { htmlPage } from "../html.js";
import type { Dashboard } from "./data.js";

export function dashboardPage(data: Dashboard): string {
  const body = '<div id="view"></div><noscript>This dashboard needs JavaScript.</noscript>';
  return htmlPage({ title: "Benchmark history", body, style, script, data });
}
