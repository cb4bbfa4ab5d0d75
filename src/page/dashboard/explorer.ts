// The interactive chart of one series. The pointer and the keyboard select a commit and zoom.

import { formatValue, percent } from "../../model/words.js";
import { shape, svgOf } from "../../reports/charts/svg.js";
import { type Plot, timelineChart, toneOfCurve } from "../../reports/charts/timeline.js";
import type { Move } from "../../reports/dashboard/data.js";
import { element } from "../dom.js";
import { commitLink, type curvesOf, dashboard, dayAt, type Entry, measuredRange, rangeUrl } from "./history.js";
import { machineKey } from "./lists.js";
import { clamp, type Range, scaled, shifted, zoomTo } from "./view.js";

type Curves = ReturnType<typeof curvesOf>;

/** A drag of fewer pixels than this counts as a click. */
const MIN_DRAG = 10;

export class Explorer {
  readonly chart = element("div", { class: "chart", tabindex: "0", role: "application", "aria-describedby": "keys" });
  readonly readout = element("div", { class: "readout", role: "status" });
  private readonly overlay = document.createElementNS("http://www.w3.org/2000/svg", "g");
  private curves: Curves = [];
  private range: Range = [0, 0];
  private plot?: Plot;
  private cursor: number;
  /** The x position in the plot area at which the current drag began. */
  private anchor?: number;

  constructor(private readonly entry: Entry) {
    this.cursor = entry.suite.commits.length - 1;
    this.chart.setAttribute("aria-label", `${entry.benchmark} over commits`);
    this.chart.addEventListener("keydown", (event) => this.press(event));
    this.chart.addEventListener("pointerdown", (event) => this.grab(event));
    this.chart.addEventListener("pointermove", (event) => this.point(event));
    this.chart.addEventListener("pointerup", (event) => this.release(this.xOf(event)));
    this.chart.addEventListener("pointercancel", () => this.release());
  }

  draw(curves: Curves, range: Range): void {
    const { benchmark: title, unit, suite } = this.entry;
    const width = this.chart.clientWidth;
    const frame = { width, height: width < 600 ? 280 : 380, commits: suite.commits };
    const linkOf = (move: Move) => rangeUrl(suite, move);
    const drawn = timelineChart({ ...frame, title, unit, curves, range, linkOf });
    [this.curves, this.range, this.plot] = [curves, range, drawn.plot];
    this.chart.innerHTML = svgOf(drawn);
    this.chart.querySelector("g")?.append(this.overlay);
    this.pick(clamp(this.cursor, range));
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
    this.pick(this.placeAt(x));
    if (this.anchor === undefined) return;
    const box = { x: Math.min(x, this.anchor), width: Math.abs(x - this.anchor), height: this.plot?.height };
    this.overlay.innerHTML += shape("rect", { ...box, fill: "ink", opacity: 0.12 });
  }

  private release(x?: number): void {
    const { anchor } = this;
    this.anchor = undefined;
    this.pick(this.cursor);
    if (anchor === undefined || x === undefined || Math.abs(x - anchor) < MIN_DRAG) return;
    zoomTo(this.entry, [this.placeAt(Math.min(x, anchor)), this.placeAt(Math.max(x, anchor))]);
  }

  private press(event: KeyboardEvent): void {
    const stride = event.shiftKey ? 10 : 1;
    const actions: Record<string, () => void> = {
      ArrowLeft: () => this.walkTo(this.cursor - stride),
      ArrowRight: () => this.walkTo(this.cursor + stride),
      Home: () => this.pick(this.range[0]),
      End: () => this.pick(this.range[1]),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      "0": () => zoomTo(this.entry),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** Moves the cursor, and pans the chart if the cursor leaves the visible range. */
  private walkTo(wanted: number): void {
    this.cursor = clamp(wanted, measuredRange(this.entry));
    const beyond = this.cursor - clamp(this.cursor, this.range);
    if (beyond === 0) this.pick(this.cursor);
    else zoomTo(this.entry, shifted(this.range, beyond), { small: true });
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
    this.overlay.innerHTML = shape("path", { d: `M${plot.x(at)} 0V${plot.height}`, stroke: "neutral" }) + dots.join("");
    const heading = element("p", {}, commitLink(this.entry.suite, at), ` · ${dayAt(this.entry.suite, at)}`);
    this.readout.replaceChildren(heading, ...curves.map((curve) => this.figures(curve, at)));
  }

  private figures({ machine, values, band }: Curves[number], at: number): HTMLElement {
    const [value = Number.NaN, usual, { unit }] = [values[at], band[at], this.entry];
    const expected = usual ? `level ${formatValue(usual.level, unit)}, usual noise ±${percent(usual.noise)}` : "";
    return element(
      "p",
      {},
      ...(dashboard.machines.length > 1 ? [machineKey(machine)] : []),
      element("b", {}, Number.isNaN(value) ? "no figure" : formatValue(value, unit)),
      element("span", { class: "muted" }, expected),
    );
  }
}
