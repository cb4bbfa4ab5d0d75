// How the files' figures in one row stand against each other. The charts and the page's table share this.

import type { Gap, SideBySideRow } from "../../model/analyses/side-by-side.js";
import { worseBy } from "../../model/comparison.js";
import { formatChange, LEAST_SHOWN_CHANGE } from "../../model/text/words.js";

type Figures = Pick<SideBySideRow, "figures" | "better">;

/** What the page's script is given. A row is the index of its benchmark, and then its figures. */
export interface TableData {
  files: string[];
  benchmarks: [short: string, whole: string][];
  metrics: (Pick<SideBySideRow, "metric" | "unit" | "better"> & { rows: [number, ...(number | Gap)[]][] })[];
}

export interface Mark {
  best: boolean;
  /** The change from the first file, such as "12.0% worse". */
  change: string;
  tone: "better" | "worse" | "muted";
}

/** Figures whose change would be printed as 0.0% count as the same. */
export const areSame = (a: number, b: number) => a === b || Math.abs(b / a - 1) < LEAST_SHOWN_CHANGE;

const numbersIn = (figures: Figures["figures"]) => figures.filter((figure) => typeof figure === "number");

export function changeOf(first: number, own: number, better: Figures["better"]): Omit<Mark, "best"> {
  // There is no percentage of zero, and that of a negative figure has the wrong sign.
  const size = first > 0 ? formatChange(own / first - 1) : "";
  if (better === "unknown" || areSame(first, own)) return { change: size, tone: "muted" };
  const tone = own > first === (better === "higher") ? "better" : "worse";
  return { change: `${size.replace(/^[+-]/, "")} ${tone}`.trim(), tone };
}

/** A mark for each file. Files that tie for the best all get it, unless no file is behind them. */
export function marksOf({ figures, better }: Figures): Mark[] {
  const numbers = numbersIn(figures);
  const top = better === "higher" ? Math.max(...numbers) : Math.min(...numbers);
  const decided = better !== "unknown" && numbers.some((number) => !areSame(top, number));
  const [first] = figures;
  return figures.map((own, at) => ({
    best: decided && typeof own === "number" && areSame(top, own),
    ...(at > 0 && typeof first === "number" && typeof own === "number"
      ? changeOf(first, own, better)
      : { change: "", tone: "muted" }),
  }));
}

/** For ranking rows: a failure comes first, then figures by how far apart they are, then a gap. 0 if the files agree. */
export function differenceOf(figures: Figures["figures"]): number {
  if (figures.includes("failed")) return Number.MAX_VALUE;
  const numbers = numbersIn(figures);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  if (low < high && !areSame(low, high)) return (high - low) / Math.max(high, -low);
  return numbers.length < figures.length ? Number.MIN_VALUE : 0;
}

/** How much worse a file is than the first, or null if one of them lacks the figure. */
export function harmOf({ figures, better }: Figures, file: number): number | null {
  const [first, own] = [figures[0], figures[file]];
  if (own === "failed") return Number.POSITIVE_INFINITY;
  if (typeof first !== "number" || typeof own !== "number") return null;
  return better === "unknown" ? 0 : worseBy(first, own, better);
}
