// The components shared by the overview and the screen for one series.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import { formatValue, formatWorse, grouped, percent } from "../../model/text/words.js";
import { svgOf } from "../../reports/charts/svg.js";
import { swatch } from "../../reports/charts/timeline.js";
import { moveText, type Trace, toneOf } from "../../reports/dashboard/data.js";
import { element, muted } from "../dom.js";
import { dashboard, type Entry, type SeriesMove } from "./history.js";
import { linkToSeries } from "./view.js";

export function button(text: string, act: () => void, name = text): HTMLButtonElement {
  const made = element("button", { type: "button", "aria-label": name }, text);
  made.addEventListener("click", act);
  return made;
}

/** Shows the first few items and a button for more. Items are built only when they are shown. */
export function paged<T>(list: HTMLElement, items: T[], make: (item: T) => Node, first: number, more: string) {
  const rest = element("button", { type: "button", class: "more" });
  const add = (count: number) => {
    const start = list.childElementCount;
    list.append(...items.slice(start, start + count).map(make));
    const left = items.length - list.childElementCount;
    rest.textContent = `${more} (${grouped(left)})`;
    rest.hidden = left === 0;
    return list.children[start];
  };
  rest.addEventListener("click", () => {
    const item = add(Math.max(2 * first, 24));
    (item?.querySelector("a") ?? (item as HTMLElement | undefined))?.focus({ preventScroll: true });
  });
  add(first);
  return [list, rest];
}

export function machineKey(machine: string): HTMLElement {
  const line = element("span", { "aria-hidden": "true" });
  line.innerHTML = svgOf(swatch(dashboard.machines.indexOf(machine)));
  return element("span", { class: "machine" }, line, machine);
}

export const machineKeyIfNeeded = (machine: string) => (dashboard.machines.length > 1 ? [machineKey(machine)] : []);

export const seriesLink = (entry: Entry, text: string) => element("a", { href: linkToSeries(entry) }, text);

export function moveRow({ entry: { unit }, machine, move }: SeriesMove, ...name: (Node | string)[]): HTMLElement {
  const { kind, before, now, waived, undone, from, to } = move;
  const notes = [
    dashboard.machines.length > 1 && `on ${machine}`,
    kind === "drift" && `drift over ${to - from} commits`,
    undone && "since undone",
    waived && `waived${waived.by ? ` by ${waived.by}` : ""}: ${waived.reason}`,
  ];
  const note = notes.flatMap((text) => (text ? ` · ${text}` : [])).join("");
  return element(
    "li",
    { class: "move-row" },
    element("b", { class: toneOf(move) }, moveText(move)),
    element("span", { class: "name" }, ...name, muted(note)),
    element("span", { class: "number muted" }, `${formatValue(before, unit)} → ${formatValue(now, unit)}`),
  );
}

type Noise = Pick<Trace, "noise" | "detectable">;

export const isTooNoisy = ({ detectable = 0 }: Noise): boolean => detectable > NOTABLE_SLOWDOWN;

/** How noisy a series is, and the smallest slowdown that it can show. */
export function noiseNote({ noise, detectable }: Noise): HTMLElement {
  const usual = noise === undefined ? "noise not learned yet" : `noise ±${percent(noise)}`;
  const note = element("span", { class: "noise muted" }, usual);
  if (detectable === undefined) return note;
  const shows = `can show ${formatWorse(detectable)}`;
  note.append(" · ", isTooNoisy({ detectable }) ? element("b", { class: "doubt" }, shows) : shows);
  return note;
}
