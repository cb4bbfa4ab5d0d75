import { lines } from "./results.js";

/** One of Megatron's iteration lines. */
export function iteration(step: number, total: number, ms: number, rest = "lm loss: 1.1E+01 |"): string {
  return ` iteration ${step}/ ${total} | elapsed time per iteration (ms): ${ms.toFixed(1)} | global batch size: 8 | ${rest}`;
}

/** A log of these step times, from step 1 on. */
export function megatronLog(times: number[], total = times.length): string {
  return lines(...times.map((ms, at) => iteration(at + 1, total, ms)));
}
