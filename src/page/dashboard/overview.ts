// The first screen: recent changes, and a small chart of each series that matches the search.

import { isAlarm } from "../../model/analyses/timeline.js";
import { plural } from "../../model/words.js";
import { svgOf } from "../../reports/charts/svg.js";
import { timelineChart } from "../../reports/charts/timeline.js";
import { element } from "../dom.js";
import { captionOf, curvesOf, dashboard, type Entry, entries, measuredRange, movesOf } from "./history.js";
import { machineKey, paged } from "./lists.js";
import { headline, isRecent, movedList } from "./moved.js";
import { linkTo, navigate, type Screen } from "./view.js";

const FIRST_CARDS = 60;
const CARD_COMMITS = 60;
const CHART_HEIGHT = 170;

const waiting = new WeakMap<Element, Entry>();

/** Draws each chart only when it is about to scroll into view. */
const watcher = new IntersectionObserver(
  (observed) => {
    for (const { target, isIntersecting } of observed) {
      const entry = waiting.get(target);
      if (!entry || !isIntersecting) continue;
      watcher.unobserve(target);
      const { benchmark: title, unit, suite } = entry;
      const frame = { width: target.clientWidth, height: CHART_HEIGHT, commits: suite.commits };
      const [first, last] = measuredRange(entry);
      const range: [number, number] = [Math.max(first, last + 1 - CARD_COMMITS), last];
      target.innerHTML = svgOf(timelineChart({ ...frame, title, unit, range, curves: curvesOf(entry) }));
    }
  },
  { rootMargin: "200px" },
);

function card(entry: Entry): HTMLElement {
  const chart = element("div", { class: "thumb", "aria-hidden": "true", style: `height:${CHART_HEIGHT}px` });
  waiting.set(chart, entry);
  watcher.observe(chart);
  const names = [element("b", {}, entry.benchmark), element("span", { class: "muted" }, captionOf(entry))];
  return element("a", { class: "card", href: linkTo({ series: entry.key }) }, ...names, chart);
}

/** The sort order: open regressions, other recent changes, steady series, and series that are no longer measured. */
function rankOf(entry: Entry): number {
  const recent = movesOf(entry).filter(isRecent);
  if (recent.length > 0) return recent.some(({ move, undone }) => isAlarm(move) && !undone) ? 0 : 1;
  return entry.suite.commits.length - measuredRange(entry)[1] > CARD_COMMITS ? 3 : 2;
}

const ranked = entries
  .map((entry) => ({ entry, rank: rankOf(entry) }))
  .sort((a, b) => a.rank - b.rank)
  .map(({ entry }) => entry);

function results(found: Entry[]): Node[] {
  const machines = dashboard.machines.length > 1 ? dashboard.machines.map(machineKey) : [];
  return [
    ...movedList(found),
    element("h2", {}, "Series"),
    element(
      "p",
      { class: "legend" },
      ...machines,
      element("span", { class: "muted" }, `Last ${CARD_COMMITS} commits. Shaded: usual noise.`),
    ),
    ...paged(element("div", { class: "cards" }), found, card, FIRST_CARDS, "More series"),
  ];
}

function extent(): string {
  const commits = dashboard.suites.flatMap((suite) => suite.commits);
  const days = commits.map(({ date }) => date.slice(0, 10)).sort();
  const counts = [
    plural(entries.length, "series", "series"),
    plural(new Set(commits.map(({ commit }) => commit)).size, "commit"),
  ];
  if (dashboard.machines.length > 1) counts.push(plural(dashboard.machines.length, "machine"));
  return `Benchmark history: ${counts.join(", ")}, ${days[0]} to ${days.at(-1)}`;
}

export function overview(): Screen {
  const search = element("input", { type: "search", "aria-label": "Search", placeholder: "Search the series" });
  search.addEventListener("input", () => navigate({ q: search.value, series: undefined }, { small: true }));
  const [status, list] = [element("p", { role: "status", class: "muted" }), element("div")];
  const top = [headline(entries), element("p", { class: "muted" }, extent())];
  let drawn: string | undefined;
  return {
    root: element("div", {}, ...top, search, status, list),
    update({ q = "", series }) {
      const words = q.toLowerCase().split(/\s+/);
      const found = ranked.filter(({ text }) => words.every((word) => text.includes(word)));
      const count = q && `${plural(found.length, "series matches", "series match")}.`;
      status.textContent = series ? "The series that this link names is not in this history." : count;
      if (q === drawn) return;
      drawn = q;
      if (search.value !== q) search.value = q;
      watcher.disconnect();
      list.replaceChildren(...(found.length > 0 ? results(found) : []));
    },
  };
}
