// How a step or a drift is worded and coloured.

import { isAlarm } from "../../model/timeline.js";
import { formatChange } from "../../model/words.js";
import type { Move } from "./data.js";

/** Regressions first, and then by size. */
export function byWeight(a: Move, b: Move): number {
  const weight = ({ change }: Move) => Math.abs(Math.log(Math.abs(1 + (change ?? 1e9)) || 1e-9));
  return Number(isAlarm(b)) - Number(isAlarm(a)) || weight(b) - weight(a);
}

/** Whether its series' newest change has taken back at least three quarters of a regression. */
export function isUndone({ verdict, before, now }: Move, newest: Move | undefined): boolean {
  return verdict === "regressed" && ((newest?.now ?? now) - before) / (now - before) <= 0.25;
}

export function toneOf(move: Move): "worse" | "better" | "muted" {
  return isAlarm(move) ? "worse" : move.verdict === "improved" ? "better" : "muted";
}

const sizeOf = ({ change }: Move): string => (change === null ? "left zero," : formatChange(change));

/** Such as "+12.0% worse", so that colour is never the only sign. */
export function moveText(move: Move): string {
  const verdict = { regressed: "worse", improved: "better", ungated: "not gated" }[move.verdict];
  return `${sizeOf(move)} ${verdict}${move.waived ? ", waived" : ""}`;
}
