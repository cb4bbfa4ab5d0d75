// A row as the charts and the page's script get it: plain data, with what the runs add to the verdict.

import { type Row, VERDICTS, type Verdict } from "../../model/comparison.js";
import type { Tone } from "../charts/svg.js";
import { distanceOf, valueCell } from "./wording.js";

export interface Spread {
  count: number;
  /** The least sample, the three quartiles and the greatest. */
  marks: [number, number, number, number, number];
}

export interface DisplayRow extends Row {
  /** Shortened to what tells it from the others. */
  name: string;
  spread?: { baseline?: Spread; current?: Spread };
  /** The figures of the baseline's recent runs, oldest first. Null where a run lacks it. */
  history?: (number | null)[];
}

const VERDICT_TONES: Partial<Record<Verdict, Tone>> = {
  failed: "worse",
  regressed: "worse",
  suspect: "doubt",
  improved: "better",
};

export function toneOf({ verdict }: Row, quiet: Tone = "neutral"): Tone {
  return VERDICT_TONES[verdict] ?? quiet;
}

export function hasMoved({ verdict }: Row): boolean {
  return verdict !== "unchanged" && verdict !== "ungated";
}

export function byImportance(a: Row, b: Row): number {
  // Gated rows come before side figures, however far those moved.
  const rank = ({ verdict }: Row) => (verdict === "ungated" ? VERDICTS.length : VERDICTS.indexOf(verdict));
  return rank(a) - rank(b) || distanceOf(b) - distanceOf(a);
}

export function figuresOf({ baseline, current, unit }: Row): string {
  const figure = (value: number | null) => (value === null ? "none" : valueCell(value, unit));
  return `${figure(baseline)} → ${figure(current)}`;
}

/** The reason, then what else differs. */
export function remarksOf({ reason, changedNotes = [], formerly }: Row): string[] {
  return [
    reason,
    ...changedNotes.map(({ name, baseline, current }) => `${name}: ${baseline ?? "none"} → ${current ?? "none"}`),
    ...(formerly ? [`formerly ${formerly.benchmark}, ${formerly.metric}`] : []),
  ];
}
