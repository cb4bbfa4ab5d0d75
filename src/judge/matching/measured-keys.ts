// A measured column that was taken for part of the name moves with a slowdown, and would hide it as removed and added.

import { groupBy } from "../../model/group.js";
import type { Measurement } from "../../model/run.js";

const numberIn = (text?: string) => Number.parseFloat(text?.replaceAll(",", "") ?? "");

/** People choose 64, 96 or 5000, and seldom 7 or 538. */
function isChosen(value: number): boolean {
  return (
    value >= 8 && (value % 16 === 0 || value === 8 || (value % 10 === 0 && Number(value.toPrecision(2)) === value))
  );
}

/** Whether the two sides' values look like those of a parameter that somebody changed. */
function looksSet(name: string, sides: Measurement[][]): boolean {
  const values = sides.map((side) => [...groupBy(side, ({ params }) => numberIn(params?.[name])).keys()]);
  const all = values.flat().filter((value) => !Number.isNaN(value));
  const hasSeveralRows = sides.every((side) => side.some(({ benchmark }) => benchmark !== side[0]?.benchmark));
  const isShared = hasSeveralRows && values.every(({ length }) => length === 1);
  return all.every(isChosen) || (isShared && all.every((value) => value > 0 && value <= 16));
}

/** The guessed parts of the names whose values on the two sides look measured. */
export function measuredKeys(baseline: Measurement[], current: Measurement[]): string[] {
  const guessed = new Set([...new Set(current.map((one) => one.guessed))].flatMap((names) => names ?? []));
  return [...guessed].filter((name) => !looksSet(name, [baseline, current]));
}
