// Draws each differential flame graph of a page, and lets the reader search and zoom it.

import { plural } from "../model/text/words.js";
import { visible } from "../reports/escape.js";
import {
  type Bar,
  type Box,
  barsOf,
  boxesOf,
  changeOf,
  type Flame,
  factsOf,
  shadeOf,
} from "../reports/explain/layout.js";
import { costsOf } from "../reports/explain/wording.js";
import { element, onKeys } from "./dom.js";

const THINNEST_PIXELS = 3;
const NARROWEST_LABEL = 28;
/** How many of a zoomed frame's callers stay above it. */
const CALLERS = 3;
const MOST_CALLEES = 50;

function callersOf(bar: Bar): Bar[] {
  const callers: Bar[] = [];
  for (let at = bar.parent; at; at = at.parent) callers.push(at);
  return callers;
}

const growth = ({ before, after }: Bar) => after - before;

function show(section: Element): void {
  const part = <T extends HTMLElement>(selector: string) => section.querySelector(selector) as T;
  const flame = JSON.parse(part("script").textContent ?? "null") as Flame;
  const bars = barsOf(flame);
  const root = bars[0] as Bar;
  const [viewer, graph, detail] = [part(".viewer"), part(".graph"), part(".detail")];
  const [search, callees] = [part<HTMLInputElement>("input"), part<HTMLSelectElement>("select")];
  const control = (name: string) => part<HTMLButtonElement>(`[name=${name}]`);
  let [top, current] = [root, root];
  let buttons = new Map<Bar, HTMLElement>();
  let matches: Bar[] = [];
  let drawnWidth = 0;

  function describe(bar: Bar): void {
    detail.replaceChildren(
      element("code", {}, visible(bar.whole)),
      element("div", { class: "muted" }, visible(factsOf(bar, flame))),
    );
  }

  /** One bar at a time is in the tab order, and the arrow keys move between bars. */
  function select(bar: Bar): void {
    buttons.get(current)?.setAttribute("tabindex", "-1");
    current = bar;
    buttons.get(bar)?.setAttribute("tabindex", "0");
    describe(bar);
  }

  function buttonOf({ bar, row, left, width }: Box): HTMLElement {
    const { tone, opacity, vanished } = shadeOf(bar, top);
    const name = visible(bar.cause > 0 ? `${bar.cause}. ${bar.name}` : bar.name);
    const button = element("button", {
      type: "button",
      tabindex: "-1",
      "aria-label": visible(`${bar.name}: ${factsOf(bar, flame)}`),
      style: `--row:${row};--tone:var(--${tone});--opacity:${opacity};left:${left * 100}%;width:${width * 100}%`,
    });
    button.classList.toggle("vanished", vanished === true);
    button.classList.toggle("cause", bar.cause > 0);
    if (width * drawnWidth >= NARROWEST_LABEL)
      button.append(element("span", {}, name), element("small", {}, visible(changeOf(bar, flame.unit))));
    button.addEventListener("click", () => zoom(bar, true));
    button.addEventListener("focus", () => select(bar));
    button.addEventListener("mouseenter", () => describe(bar));
    return button;
  }

  function markMatches(): void {
    const matching = new Set(matches);
    graph.classList.toggle("searched", matches.length > 0);
    for (const [bar, button] of buttons) button.classList.toggle("match", matching.has(bar));
  }

  function draw(): void {
    drawnWidth = graph.clientWidth;
    const callers = callersOf(top).slice(0, CALLERS).reverse();
    const boxes = [
      ...callers.map((bar, row) => ({ bar, row, left: 0, width: 1 })),
      ...boxesOf(top, THINNEST_PIXELS / (drawnWidth || 1)).map((box) => ({ ...box, row: box.row + callers.length })),
    ];
    buttons = new Map(boxes.map((box) => [box.bar, buttonOf(box)]));
    for (const caller of callers) buttons.get(caller)?.classList.add("caller");
    graph.style.setProperty("--rows", String((boxes.at(-1)?.row ?? 0) + 1));
    graph.replaceChildren(...buttons.values());
    markMatches();
    select(buttons.has(current) ? current : top);
  }

  /** The list reaches the callees that are too thin for a finger. */
  function listCallees(): void {
    const changed = top.children.toSorted((a, b) => Math.abs(growth(b)) - Math.abs(growth(a)));
    const options = changed.slice(0, MOST_CALLEES).map((bar) => {
      const text = visible(`${bar.name} ${changeOf(bar, flame.unit)}`.trimEnd());
      return element("option", { value: String(bars.indexOf(bar)) }, text);
    });
    callees.replaceChildren(element("option", { value: "" }, "Zoom to a callee"), ...options);
    callees.disabled = options.length === 0;
  }

  function zoom(bar: Bar | undefined, focus = false): void {
    if (!bar) return;
    [top, current] = [bar, bar];
    draw();
    listCallees();
    for (const name of ["out", "reset"]) control(name).setAttribute("aria-disabled", String(top === root));
    if (!focus) return;
    const { top: above, bottom } = graph.getBoundingClientRect();
    if (above < 0 || (bottom > innerHeight && above > innerHeight / 2)) viewer.scrollIntoView();
    buttons.get(bar)?.focus();
  }

  /** Moves the focus, and zooms if that frame is not drawn. */
  function move(bar: Bar | undefined): void {
    if (!bar) return;
    const button = buttons.get(bar);
    if (button) button.focus();
    else zoom(bar, true);
  }

  function find(): void {
    const sought = search.value.trim().toLowerCase();
    const found = sought ? bars.filter(({ whole, place }) => `${whole} ${place}`.toLowerCase().includes(sought)) : [];
    matches = found.toSorted((a, b) => growth(b) - growth(a));
    // A match beneath another is already part of that one's cost.
    const [covered, sum] = [new Set<Bar | undefined>(found), { before: 0, after: 0 }];
    for (const bar of bars) {
      if (covered.has(bar.parent)) covered.add(bar);
      else if (covered.has(bar)) [sum.before, sum.after] = [sum.before + bar.before, sum.after + bar.after];
    }
    const said = found.length > 0 ? `${plural(found.length, "match", "matches")}: ${costsOf(sum, flame)}` : "No match";
    part(".matches").textContent = sought && said;
    control("next").disabled = found.length === 0;
    markMatches();
  }

  const nextMatch = () => zoom(matches[(matches.indexOf(top) + 1) % matches.length]);
  const sibling = (step: number) => current.parent?.children[current.parent.children.indexOf(current) + step];
  onKeys(graph, {
    ArrowUp: () => move(current.parent),
    ArrowDown: () => move(current.children[0]),
    ArrowLeft: () => move(sibling(-1)),
    ArrowRight: () => move(sibling(1)),
    Backspace: () => zoom(top.parent, true),
    Escape: () => zoom(root, true),
    "/": () => search.focus(),
  });
  graph.addEventListener("mouseleave", () => describe(current));
  search.addEventListener("input", find);
  search.addEventListener("keydown", ({ key }) => key === "Enter" && nextMatch());
  callees.addEventListener("change", () => callees.value && zoom(bars[Number(callees.value)]));
  control("next").addEventListener("click", nextMatch);
  control("out").addEventListener("click", () => zoom(top.parent));
  control("reset").addEventListener("click", () => zoom(root));
  for (const cause of section.querySelectorAll<HTMLButtonElement>(".causes button"))
    cause.addEventListener("click", () => zoom(bars[Number(cause.value)], true));

  viewer.hidden = false;
  find();
  zoom(root);
  // This also draws a graph that was folded away when the page loaded.
  new ResizeObserver(() => graph.clientWidth !== drawnWidth && requestAnimationFrame(draw)).observe(graph);
}

for (const section of document.querySelectorAll(".flame")) show(section);
