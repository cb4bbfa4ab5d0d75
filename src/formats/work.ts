// How much work a figure is for. The judge does not compare figures of different work.

import type { Work } from "../model/run.js";

/** Keeps the amounts that are known. They are rounded, so that the same work is stored the same way in every run. */
export function workIn(amounts: Record<string, unknown>): Work | undefined {
  const known = Object.entries(amounts).flatMap(([name, amount]) =>
    typeof amount === "number" && amount > 0 && Number.isFinite(amount) ? [[name, Number(amount.toPrecision(6))]] : [],
  );
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

/** The work of one iteration, from a rate that the harness printed with this step. A coarse rate says too little. */
export function workAtRate(rate: number | null | undefined, step: number, time: number): number | undefined {
  return rate && rate >= 200 * step ? Math.round(rate * time) : undefined;
}
