// The screen for one series: its chart, the chart's controls, and its list of changes.

import { grouped, plural } from "../../model/text/words.js";
import { element } from "../dom.js";
import { contextList } from "./context.js";
import { Explorer } from "./explorer.js";
import {
  captionOf,
  curvesOf,
  dayAt,
  type Entry,
  entries,
  lastOf,
  measuredRange,
  metricOf,
  movesOf,
  rangeLink,
  type SeriesMove,
} from "./history.js";
import { button, machineKey, machineKeyIfNeeded, moveRow, noiseNote, paged, seriesLink } from "./lists.js";
import { linkToSeries, navigate, placeOf, rangeOf, type Screen, zoomTo } from "./view.js";

const HELP =
  "The shaded band is the usual noise around the level of the runs before. Click to hold a commit, and drag to zoom. " +
  "Keys: ← and → pick a commit, Enter holds it, + and - zoom, 0 shows all.";

function changeRow(change: SeriesMove): HTMLElement {
  const { entry, move } = change;
  const place = move.kind === "step" && !move.exact && !move.unconfirmed ? "near " : "in ";
  const row = moveRow(change, place, rangeLink(entry.suite, move), ` · ${dayAt(entry.suite, move.to)}`);
  row.append(...contextList(change.context));
  return row;
}

function changeList(entry: Entry): Node[] {
  const changes = movesOf(entry).sort((a, b) => b.move.to - a.move.to);
  if (changes.length === 0) return [element("p", { class: "muted" }, "No step or drift is found in this series.")];
  return paged(element("ul"), changes, changeRow, 20, "More changes");
}

/** The noise on each machine, and whether the series has stopped there. */
function healthLines({ traces, suite }: Entry): HTMLElement[] {
  return traces.map((trace) => {
    const line = element("p", { class: "legend" }, ...machineKeyIfNeeded(trace.machine), noiseNote(trace));
    if (trace.state === "stopped")
      line.append(element("b", { class: "doubt" }, `stopped after ${dayAt(suite, lastOf(trace))}`));
    return line;
  });
}

/** Links to the benchmark's metrics, if it has several. */
function metricLinks(entry: Entry): HTMLElement[] {
  const metrics = entries.filter(({ suite, benchmark }) => suite === entry.suite && benchmark === entry.benchmark);
  const link = (each: Entry) =>
    each === entry ? element("b", { "aria-current": "page" }, metricOf(each)) : seriesLink(each, metricOf(each));
  return metrics.length > 1 ? [element("nav", { class: "legend", "aria-label": "Metrics" }, ...metrics.map(link))] : [];
}

export function detail(entry: Entry): Screen {
  const [oldest, newest] = measuredRange(entry);
  const [explorer, curves] = [new Explorer(entry), curvesOf(entry)];
  const switches = curves.map(({ machine }) => ({ machine, box: element("input", { type: "checkbox" }) }));
  const labels = switches.map(({ machine, box }) => element("label", {}, box, machineKey(machine)));
  const legend = element("div", { class: "legend" }, ...(labels.length > 1 ? labels : []));
  legend.addEventListener("change", () =>
    navigate({ hide: switches.flatMap(({ machine, box }) => (box.checked ? [] : machine)) }),
  );
  const extent = element("span", { class: "muted extent" });
  const controls = element(
    "div",
    { class: "controls" },
    button("+", () => explorer.zoom(0.5), "Zoom in"),
    button("−", () => explorer.zoom(2), "Zoom out"),
    button("←", () => explorer.pan(-1), "Earlier"),
    button("→", () => explorer.pan(1), "Later"),
    button("All", () => zoomTo(entry), "All commits"),
    extent,
  );
  const back = element("a", {}, "← All series");
  const root = element(
    "div",
    {},
    element("p", {}, back),
    element("h1", { tabindex: "-1" }, entry.benchmark),
    element("p", { class: "muted" }, captionOf(entry)),
    ...metricLinks(entry),
    ...healthLines(entry),
    element("div", { class: "toolbar" }, controls, legend),
    explorer.chart,
    explorer.readout,
    element("p", { class: "muted help", id: "keys" }, HELP),
    element("h2", {}, "Steps and drift"),
    ...changeList(entry),
  );
  return {
    root,
    update(view) {
      back.href = linkToSeries();
      const isShown = ({ machine }: { machine: string }) => curves.length === 1 || !view.hide?.includes(machine);
      for (const each of switches) each.box.checked = isShown(each);
      const [first, last] = rangeOf(entry, view);
      const [count, all] = [last - first + 1, newest - oldest + 1];
      extent.textContent = `${count < all ? `${grouped(count)} of ` : ""}${plural(all, "commit")}`;
      explorer.draw(curves.filter(isShown), [first, last], placeOf(entry, view.at));
    },
  };
}
