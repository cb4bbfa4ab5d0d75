import type { RankReport, RankTimes } from "../../model/analyses/ranks.js";
import { explanationLines } from "../explain/terminal.js";
import { grid, painter, wrapped } from "../terminal-text.js";
import {
  headlineOf,
  kernelTable,
  kindTable,
  type Panel,
  type Part,
  panelsOf,
  scopeOf,
  shownRanks,
  type Table,
  time,
  totalOf,
  WHY_TITLE,
} from "./view.js";

const BAR_COLUMNS = 40;

/** Rounds the end of each part instead of its length, so that equal totals give bars of equal length. */
function barOf(rank: RankTimes, parts: Part[], longest: number): string {
  const endOf = (at: number) => Math.round((totalOf(rank, parts.slice(0, at + 1)) / (longest || 1)) * BAR_COLUMNS);
  return parts.reduce((bar, { mark }, at) => bar.padEnd(endOf(at), mark), "");
}

async function panelLines({ title, parts }: Panel, ranks: RankTimes[], straggler: number | null): Promise<string[]> {
  const longest = Math.max(...ranks.map((rank) => totalOf(rank, parts)));
  const header = ["rank", ...parts.map(({ key }) => key)];
  const rows = ranks.map((rank) => [
    `${rank.rank === straggler ? "→ " : ""}${rank.rank}`,
    ...parts.map(({ key }) => time(rank[key])),
  ]);
  const right = header.map(() => true);
  const lines = await grid([header, ...rows], right);
  const bars = [
    parts.map(({ mark, key }) => `${mark} ${key}`).join("  "),
    ...ranks.map((rank) => barOf(rank, parts, longest)),
  ];
  return [title, ...lines.map((line, at) => `${line}  ${bars[at]}`.trimEnd())];
}

async function tableLines({ title, header, rows }: Table): Promise<string[]> {
  const right = header.map((_, at) => at > 0);
  return rows.length > 0 ? [title, ...(await grid([header, ...rows], right))] : [title];
}

export async function ranksTerminal(report: RankReport, { all = false, colour = false } = {}): Promise<string> {
  const paint = painter(colour);
  const ranks = shownRanks(report, all);
  const sections = await Promise.all([
    ...panelsOf(report).map((panel) => panelLines(panel, ranks, report.straggler)),
    ...[...kindTable(report), ...kernelTable(report, all)].map(tableLines),
    ...(report.explanation ? [[WHY_TITLE, ...explanationLines(report.explanation, paint)]] : []),
  ]);
  return [
    paint(report.straggler === null ? "bold" : ["bold", "red"], headlineOf(report)),
    ...[report.reason, scopeOf(report, ranks.length)].flatMap(wrapped),
    ...sections.flatMap(([title = "", ...lines]) => ["", paint("bold", title), ...lines]),
    "",
  ].join("\n");
}
