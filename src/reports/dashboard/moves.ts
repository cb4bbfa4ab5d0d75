// How a step or a drift is worded and coloured.

import { formatChange } from "../../model/words.js";
import type { Move } from "./data.js";

export const isAlarm = ({ verdict, waived }: Move): boolean => verdict === "regressed" && !waived;

export function toneOf(move: Move): "worse" | "better" | "muted" {
  return isAlarm(move) ? "worse" : move.verdict === "improved" ? "better" : "muted";
}

export const sizeOf = ({ change }: Move): string => (change === null ? "from 0" : formatChange(change));

/** Such as "+12.0% worse", so that colour is never the only sign. */
export function moveText(move: Move): string {
  const verdict = { regressed: "worse", improved: "better", ungated: "not gated" }[move.verdict];
  return `${sizeOf(move)} ${verdict}${move.waived ? ", waived" : ""}`;
}
