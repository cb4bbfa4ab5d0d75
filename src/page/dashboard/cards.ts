// A card for each benchmark: a small chart of its first metric, and a line for each of its metrics.

import { groupBy } from "../../model/group.js";
import { svgOf } from "../../reports/charts/svg.js";
import { timelineChart } from "../../reports/charts/timeline.js";
import { element, muted } from "../dom.js";
import { captionOf, curvesOf, dayAt, type Entry, measuredRange, metricOf } from "./history.js";
import { noiseNote, paged, seriesLink } from "./lists.js";
import { linkToSeries } from "./view.js";

const [FIRST_CARDS, FIRST_METRICS] = [60, 4];
export const CARD_COMMITS = 60;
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

/** Stops watching the cards that are about to be replaced. */
export const forgetCards = (): void => watcher.disconnect();

const metricLine = (entry: Entry) =>
  element("li", { class: "metric" }, seriesLink(entry, metricOf(entry)), noiseNote(entry));

function card(metrics: [Entry, ...Entry[]]): HTMLElement {
  const [entry] = metrics;
  const chart = element("div", { class: "thumb", "aria-hidden": "true", style: `height:${CHART_HEIGHT}px` });
  waiting.set(chart, entry);
  watcher.observe(chart);
  const last = entry.state === "stopped" ? ` · last on ${dayAt(entry.suite, measuredRange(entry)[1])}` : "";
  const names = [element("b", {}, entry.benchmark), muted(captionOf(entry) + last)];
  const lines =
    metrics.length > 1 ? paged(element("ul"), metrics, metricLine, FIRST_METRICS, "More metrics") : [noiseNote(entry)];
  return element("div", { class: "card" }, element("a", { href: linkToSeries(entry) }, ...names, chart), ...lines);
}

/** A benchmark takes the place of its first series. */
export function cards(series: Entry[]): Node[] {
  const benchmarks = groupBy(series, ({ suite, benchmark }) => JSON.stringify([suite.name, benchmark]));
  return paged(element("div", { class: "cards" }), [...benchmarks.values()], card, FIRST_CARDS, "More series");
}
