// The interactive chart of one series. The pointer and the keyboard select a commit, hold it, and zoom.

import { formatValue, percent } from "../../model/text/words.js";
import { shape, svgOf } from "../../reports/charts/svg.js";
import { type Plot, timelineChart, toneOfCurve } from "../../reports/charts/timeline.js";
import type { Move } from "../../reports/dashboard/data.js";
import { element, muted, onKeys } from "../dom.js";
import { commitLink, type curvesOf, dayAt, type Entry, hashAt, measuredRange, rangeUrl } from "./history.js";
import { button, machineKeyIfNeeded } from "./lists.js";
import { clamp, navigate, type Range, scaled, shifted, zoomTo } from "./view.js";

type Curves = ReturnType<typeof curvesOf>;

/** A drag of fewer pixels than this counts as a click. */
const MIN_DRAG = 10;

export class Explorer {
  readonly chart = element("div", { class: "chart", tabindex: "0", role: "application", "aria-describedby": "keys" });
  readonly readout = element("div", { class: "readout", role: "status" });
  private readonly overlay = document.createElementNS("http://www.w3.org/2000/svg", "g");
  private readonly letGo = button("Release", () => {
    this.hold();
    this.chart.focus({ preventScroll: true });
  });
  private curves: Curves = [];
  private range: Range = [0, 0];
  private plot?: Plot;
  private cursor: number;
  /** While the cursor's commit is held, the pointer can cross the chart to reach its link. */
  private held = false;
  /** The x position in the plot area at which the current drag began. */
  private anchor?: number;

  constructor(private readonly entry: Entry) {
    this.cursor = entry.suite.commits.length - 1;
    this.chart.setAttribute("aria-label", `${entry.benchmark} over commits`);
    this.listenToKeys();
    this.chart.addEventListener("pointerdown", (event) => this.grab(event));
    this.chart.addEventListener("pointermove", (event) => this.point(event));
    this.chart.addEventListener("pointerup", (event) => this.release(this.xOf(event)));
    this.chart.addEventListener("pointercancel", () => this.release());
  }

  /** `held` is the index of the commit to hold. One outside the range is not held. */
  draw(curves: Curves, range: Range, held: number): void {
    const { benchmark: title, unit, suite } = this.entry;
    const width = this.chart.clientWidth;
    const frame = { width, height: width < 600 ? 280 : 380, commits: suite.commits };
    const linkOf = (move: Move) => rangeUrl(suite, move);
    const drawn = timelineChart({ ...frame, title, unit, curves, range, linkOf });
    [this.curves, this.range, this.plot] = [curves, range, drawn.plot];
    this.chart.innerHTML = svgOf(drawn);
    this.chart.querySelector("g")?.append(this.overlay);
    this.held = held === clamp(held, range);
    this.pick(this.held ? held : clamp(this.cursor, range));
  }

  zoom(factor: number): void {
    zoomTo(this.entry, scaled(this.range, factor, this.cursor));
  }

  pan(direction: number): void {
    const [first, last] = this.range;
    zoomTo(this.entry, shifted(this.range, direction * Math.ceil((last - first) / 2)));
  }

  private xOf({ clientX }: PointerEvent): number {
    const { left = 0, width = 0 } = this.plot ?? {};
    return clamp(clientX - this.chart.getBoundingClientRect().left - left, [0, width]);
  }

  private placeAt(x: number): number {
    const [first, last] = this.range;
    const [start = 0, end = 0] = this.range.map((at) => this.plot?.x(at));
    return clamp(Math.round(first + ((x - start) / (end - start || 1)) * (last - first)), this.range);
  }

  private grab(event: PointerEvent): void {
    if (event.button !== 0 || (event.target as Element).closest("a")) return;
    this.anchor = this.xOf(event);
    this.chart.setPointerCapture(event.pointerId);
    this.point(event);
  }

  private point(event: PointerEvent): void {
    const x = this.xOf(event);
    this.pick(this.held ? this.cursor : this.placeAt(x));
    if (this.anchor === undefined) return;
    const box = { x: Math.min(x, this.anchor), width: Math.abs(x - this.anchor), height: this.plot?.height };
    this.overlay.innerHTML += shape("rect", { ...box, fill: "ink", opacity: 0.12 });
  }

  private release(x?: number): void {
    const { anchor } = this;
    this.anchor = undefined;
    this.pick(this.cursor);
    if (anchor === undefined || x === undefined) return;
    if (Math.abs(x - anchor) < MIN_DRAG) this.toggleHold(this.placeAt(x));
    else zoomTo(this.entry, [this.placeAt(Math.min(x, anchor)), this.placeAt(Math.max(x, anchor))]);
  }

  /** Holds a commit, or none. The hold is kept in the URL, so that a link can point at a commit. */
  private hold(at?: number): void {
    navigate({ at: at === undefined ? undefined : hashAt(this.entry.suite, at) }, { small: true });
  }

  private toggleHold(at: number): void {
    this.hold(this.held && at === this.cursor ? undefined : at);
  }

  private listenToKeys(): void {
    const stride = ({ shiftKey }: KeyboardEvent) => (shiftKey ? 10 : 1);
    onKeys(this.chart, {
      ArrowLeft: (event) => this.walkTo(this.cursor - stride(event)),
      ArrowRight: (event) => this.walkTo(this.cursor + stride(event)),
      Home: () => this.walkTo(this.range[0]),
      End: () => this.walkTo(this.range[1]),
      Enter: () => this.toggleHold(this.cursor),
      " ": () => this.toggleHold(this.cursor),
      Escape: () => this.hold(),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      "0": () => zoomTo(this.entry),
    });
  }

  /** Moves the cursor and any hold with it, and pans the chart if the cursor leaves the visible range. */
  private walkTo(wanted: number): void {
    const [at, { held }] = [clamp(wanted, measuredRange(this.entry)), this];
    const beyond = at - clamp(at, this.range);
    if (beyond !== 0) zoomTo(this.entry, shifted(this.range, beyond), { small: true });
    if (held) this.hold(at);
    else this.pick(at);
  }

  private pick(at: number): void {
    const { plot, curves } = this;
    if (!plot) return;
    this.cursor = at;
    const dots = curves.flatMap(({ values, style }) => {
      const value = values[at] ?? Number.NaN;
      const dot = { cx: plot.x(at), cy: plot.y(value), r: 4.5, fill: toneOfCurve(style), stroke: "paper" } as const;
      return Number.isNaN(value) ? [] : shape("circle", dot);
    });
    const pen = this.held ? ({ stroke: "ink", "stroke-width": 1.5 } as const) : ({ stroke: "neutral" } as const);
    this.overlay.innerHTML = shape("path", { d: `M${plot.x(at)} 0V${plot.height}`, ...pen }) + dots.join("");
    const { suite } = this.entry;
    const heading = element("p", {}, commitLink(suite.commits[at]?.commit ?? ""), ` · ${dayAt(suite, at)}`);
    if (this.held) heading.append(" · held", this.letGo);
    this.readout.replaceChildren(heading, ...curves.map((curve) => this.readoutLine(curve, at)));
  }

  private readoutLine({ machine, values, band }: Curves[number], at: number): HTMLElement {
    const [value = Number.NaN, usual, { unit }] = [values[at], band[at], this.entry];
    const expected = usual ? `level ${formatValue(usual.level, unit)}, usual noise ±${percent(usual.noise)}` : "";
    const shown = element("b", {}, Number.isNaN(value) ? "no value" : formatValue(value, unit));
    return element("p", {}, ...machineKeyIfNeeded(machine), shown, muted(expected));
  }
}
