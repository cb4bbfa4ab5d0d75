// Limits and the golden mark in pacegate's own JSON.

import { VERDICTS } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { type Golden, LISTINGS, type Limit, SCALES, STATISTICS } from "../../model/golden.js";
import { parseLimit } from "../../model/policy.js";
import { asArray, asNumber, asNumbers, asText, isObject } from "../input/json.js";

/** A committed file is also a list of what must be measured. */
const OWN_GOLDEN: Golden = { failOn: ["regressed", "failed", "removed"], lists: "gated" };

/** `true` in a golden file, and the whole of it as `read --json` prints another tool's. */
export function goldenIn(written: unknown): Golden | undefined {
  if (!isObject(written)) return written === true ? OWN_GOLDEN : undefined;
  const failOn = asArray(written.failOn).flatMap((name) => VERDICTS.find((verdict) => verdict === name) ?? []);
  return {
    failOn: failOn.length > 0 ? failOn : OWN_GOLDEN.failOn,
    lists: LISTINGS.find((name) => name === written.lists) ?? "gated",
  };
}

/** "10%", or every field of a `Limit`. */
export function limitIn(written: unknown): Limit | undefined {
  if (written === undefined || written === null) return undefined;
  if (!isObject(written)) {
    const allowance = parseLimit(asText(written) ?? "");
    return { worse: allowance, better: Math.min(allowance, 0.5), scale: "ratio" };
  }
  const [worse, better, absolute, skip] = [written.worse, written.better, written.absolute, written.skip].map(asNumber);
  if (typeof worse !== "number" || worse < 0) throw new PacegateError('write one such as "10%".');
  const scale = SCALES.find((name) => name === written.scale);
  const statistic = STATISTICS.find((name) => name === written.statistic);
  const [from, to] = asNumbers(written.window).filter(Number.isFinite);
  return {
    worse,
    ...(typeof better === "number" && { better }),
    ...(typeof absolute === "number" && { absolute }),
    ...(scale && { scale }),
    ...(statistic && { statistic }),
    ...(typeof skip === "number" && { skip }),
    ...(from !== undefined && to !== undefined && { window: [from, to] }),
  };
}
