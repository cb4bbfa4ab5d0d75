// A row prepared for the charts and the browser script: plain data that adds the row's samples and recent values.

import { type Row, VERDICTS, type Verdict } from "../../model/comparison.js";
import { percent } from "../../model/text/words.js";
import type { Tone } from "../charts/svg.js";
import { distanceOf, intervalCell, valueCell } from "./wording.js";

export interface Spread {
  count: number;
  /** The minimum, the three quartiles and the maximum. */
  marks: [number, number, number, number, number];
}

export interface DisplayRow extends Row {
  /** The benchmark's name, shortened to the part that differs from the other rows'. */
  name: string;
  /** The figures of the rates that repeat this time, which have no rows of their own. */
  rates?: string;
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

export function toneOf({ verdict, waived, jumped }: Row, quiet: Tone = "neutral"): Tone {
  return waived || jumped ? "doubt" : (VERDICT_TONES[verdict] ?? quiet);
}

export function hasMoved({ verdict, jumped }: Row): boolean {
  return jumped ?? (verdict !== "unchanged" && verdict !== "ungated");
}

export function byImportance(a: Row, b: Row): number {
  const rank = ({ verdict, jumped }: Row) => VERDICTS.indexOf(jumped ? "suspect" : verdict);
  return rank(a) - rank(b) || distanceOf(b) - distanceOf(a);
}

export function valuesOf({ baseline, current, unit }: Row): string {
  const figure = (value: number | null) => (value === null ? "none" : valueCell(value, unit));
  return `${figure(baseline)} → ${figure(current)}`;
}

/** The row's reason, followed by its rates, its changed notes and its former name. */
export function remarksOf({ reason, changedNotes = [], formerly, waived, rates }: DisplayRow): string[] {
  return [
    reason,
    ...(waived ? [`waived: ${waived.reason}`] : []),
    ...(rates ? [rates] : []),
    ...changedNotes.map(({ name, baseline, current }) => `${name}: ${baseline ?? "none"} → ${current ?? "none"}`),
    ...(formerly ? [`formerly ${formerly.benchmark}, ${formerly.metric}`] : []),
  ];
}

/** The row's usual noise and its interval, where it has them. */
export function uncertaintyOf(row: Row): string[] {
  const noise = row.noise === undefined ? [] : [`usual noise ±${percent(row.noise)}`];
  return row.interval ? [...noise, `95% interval ${intervalCell(row)}`] : noise;
}
