// The first screen: recent changes, and the series that match the search, with stopped and constant ones set apart.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import type { StoppedSuite } from "../../model/analyses/timeline.js";
import { dayOf } from "../../model/text/duration.js";
import { formatValue, grouped, percent, plural } from "../../model/text/words.js";
import { lastRunText } from "../../reports/history/wording.js";
import { element, muted } from "../dom.js";
import { found as matching } from "../search.js";
import { CARD_COMMITS, cards, forgetCards } from "./cards.js";
import { dashboard, type Entry, entries, metricOf, movesOf, newestOf } from "./history.js";
import { isTooNoisy, machineKeyIfNeeded, paged, seriesLink } from "./lists.js";
import { headline, isOpenRegression, isRecent, movedList } from "./moved.js";
import { navigate, type Screen } from "./view.js";

const [FIRST_CONSTANTS, FIRST_STOPS] = [20, 3];

function urgencyOf(entry: Entry): number {
  const recent = movesOf(entry).filter(isRecent);
  return recent.some(isOpenRegression) ? 2 : recent.length > 0 ? 1 : 0;
}

/** Series are sorted by `weigh`, highest first. Ties stay in the order of their names. */
const ORDERS = [
  { name: "", label: "Recent changes", weigh: urgencyOf },
  { name: "noise", label: "Noise", weigh: ({ noise = -1 }: Entry) => noise },
  { name: "detectable", label: "Smallest slowdown it can show", weigh: ({ detectable = -1 }: Entry) => detectable },
  { name: "name", label: "Name", weigh: () => 0 },
] as const;

function sorted(series: Entry[], weigh: (entry: Entry) => number): Entry[] {
  const weighed = series.map((entry) => ({ entry, weight: weigh(entry) }));
  return weighed.sort((a, b) => b.weight - a.weight).map(({ entry }) => entry);
}

function constantLine(entry: Entry): HTMLElement {
  const values = new Set(
    entry.traces.flatMap((trace) => newestOf(trace) ?? []).map((value) => formatValue(value, entry.unit)),
  );
  const suite = dashboard.suites.length > 1 ? ` · ${entry.suite.name}` : "";
  const name = element("span", {}, seriesLink(entry, entry.benchmark), ` ${metricOf(entry)}${suite}`);
  return element("li", { class: "metric" }, name, muted([...values].join(", ")));
}

function legend(live: Entry[]): HTMLElement[] {
  const machines = dashboard.machines.flatMap(machineKeyIfNeeded);
  const noisy = live.filter(isTooNoisy).length;
  const warning = `${plural(noisy, "series is", "series are")} too noisy to show a ${percent(NOTABLE_SLOWDOWN)} slowdown.`;
  const discounted = live.some(({ noise = 0, detectable = noise }) => detectable < noise);
  const key =
    `Last ${CARD_COMMITS} commits. Shaded: usual noise. “Can show” is the smallest slowdown that the gate would flag.` +
    (discounted ? " It can be less than the noise where the whole suite shares that noise." : "");
  return [
    ...(noisy > 0 ? [element("p", { class: "doubt" }, warning)] : []),
    element("p", { class: "legend" }, ...machines, muted(key)),
  ];
}

/** Stopped and constant series are folded away, unless they were searched for or there are no others. */
function seriesList(found: Entry[], searched: boolean): Node[] {
  const having = (wanted?: Entry["state"]) => found.filter(({ state }) => state === wanted);
  const live = having();
  const apart = (state: Entry["state"], title: string, list: (series: Entry[]) => Node[]) => {
    const series = having(state);
    if (series.length === 0) return [];
    const summary = element("summary", {}, `${title}: ${grouped(series.length)} series`);
    const section = element("details", { class: `${state}` }, summary, ...list(series));
    section.open = searched || live.length === 0;
    return [section];
  };
  const folded = [
    ...apart("stopped", "Stopped", cards),
    ...apart("constant", "Never moved", (series) =>
      paged(element("ul"), series, constantLine, FIRST_CONSTANTS, "More series"),
    ),
  ];
  return [...(live.length > 0 ? [...legend(live), ...cards(live)] : []), ...folded];
}

function stopLine(stop: StoppedSuite): HTMLElement {
  const name = element("b", {}, dashboard.machines.length > 1 ? `${stop.suite} on ${stop.machine}` : stop.suite);
  return element("li", {}, name, ` has stopped reporting. It ${lastRunText(stop)}.`);
}

function extent(): string {
  const commits = dashboard.suites.flatMap((suite) => suite.commits);
  const days = commits.map(({ date }) => dayOf(date)).sort();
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
  const picker = element("select", {}, ...ORDERS.map(({ name, label }) => element("option", { value: name }, label)));
  picker.addEventListener("change", () => navigate({ sort: picker.value, series: undefined }, { small: true }));
  const bar = element(
    "div",
    { class: "toolbar" },
    element("h2", {}, "Series"),
    element("label", {}, "Sort by ", picker),
  );
  const [status, moved, list] = [element("p", { role: "status", class: "muted" }), element("div"), element("div")];
  const newestStops = dashboard.stopped.toSorted((a, b) => a.commitsSince - b.commitsSince);
  const stops = paged(
    element("ul", { class: "doubt stops" }),
    newestStops,
    stopLine,
    FIRST_STOPS,
    "More stopped suites",
  );
  const top = [headline(entries), element("p", { class: "muted" }, extent()), ...stops];
  let drawn: string | undefined;
  return {
    root: element("div", {}, ...top, search, status, moved, bar, list),
    update({ q = "", sort, series }) {
      const found = matching(entries, q);
      const count = q && `${plural(found.length, "series matches", "series match")}.`;
      status.textContent = series ? "The series that this link names is not in this history." : count;
      const order = ORDERS.find(({ name }) => name === sort) ?? ORDERS[0];
      if (drawn === `${order.name} ${q}`) return;
      drawn = `${order.name} ${q}`;
      if (search.value !== q) search.value = q;
      picker.value = order.name;
      bar.hidden = found.length === 0;
      forgetCards();
      moved.replaceChildren(...movedList(found));
      list.replaceChildren(...seriesList(sorted(found, order.weigh), q.trim() !== ""));
    },
  };
}
