import type { Figure } from "../../figure.js";
import { parseNumber } from "../../input/numbers.js";

const NOT_FINITE = /^(?:NaN|[-+]?Inf)$/;
/** What is left of "ns/op" in a line that was cut. */
const CUT_UNIT = /^n$|\/o?$/;

const STANDARD = new Map<string, Partial<Figure>>([
  ["ns/op", { metric: "time" }],
  ["sec/op", { metric: "time" }],
  // What is allocated once, spread over the iterations, comes and goes as a few bytes.
  ["B/op", { metric: "memory", minChange: 8 }],
  ["allocs/op", { metric: "allocs" }],
  ["MB/s", { metric: "bandwidth" }],
]);

export function metricOf(unit: string): string {
  return STANDARD.get(unit)?.metric ?? unit;
}

export interface Figures {
  iterations: number;
  figures: Figure[];
  /** False if something unreadable follows them. */
  whole: boolean;
}

/** Reads "ITERATIONS VALUE UNIT [VALUE UNIT]...". */
export function figuresIn(text: string): Figures | undefined {
  const [count = "", ...fields] = text.trim().split(/\s+/);
  if (!/^\d+$/.test(count)) return undefined;
  const figures: Figure[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [digits = "", unit = ""] = fields.slice(at, at + 2);
    const value = NOT_FINITE.test(digits) ? null : parseNumber(digits);
    if (value === undefined || unit === "" || CUT_UNIT.test(unit) || parseNumber(unit) !== undefined) break;
    figures.push({ metric: metricOf(unit), unit, value, minChange: STANDARD.get(unit)?.minChange });
  }
  if (figures.length === 0) return undefined;
  return { iterations: Number(count), figures, whole: 2 * figures.length === fields.length };
}

/** Figures behind, or below, what the benchmark printed. The tab after the count tells them from its text. */
export function displacedFigures(text: string): Figures | undefined {
  const tab = text.indexOf("\t");
  if (tab < 0 && !text.includes("/op")) return undefined;
  const found = figuresIn(tab < 0 ? text : text.slice(text.lastIndexOf(" ", tab) + 1));
  return found?.whole ? found : undefined;
}
