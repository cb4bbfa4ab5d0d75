// When the baseline is older than the branch's base, a run of the base shows what main did in between.

import { type Comparison, isSlow, noticesOf, type Row, withNotices } from "../model/comparison.js";
import { IdentityMap } from "../model/names.js";
import type { Run } from "../model/run.js";
import { formatChange, plural } from "../model/text/words.js";

/** Judges the branch by what it adds to main's slowdown. A row that is slow only through main is suspect, and says so. */
export function excludeBaseSlowdown(judge: (current: Run[]) => Comparison, current: Run[], base: Run): Comparison {
  const [whole, atBase] = [judge(current), judge([base])];
  const baseChanges = new IdentityMap<number>();
  for (const row of atBase.rows) {
    if (row.change !== null && row.change > -1 && (isSlow(row) || isSlow(atBase.overall)))
      baseChanges.set(row, row.change);
  }
  const discounted = current.map((run) => ({
    ...run,
    measurements: run.measurements.map((measurement) => {
      const [change, { value, samples }] = [baseChanges.get(measurement), measurement];
      if (change === undefined || value === null) return measurement;
      return { ...measurement, value: value / (1 + change), samples: samples?.map((sample) => sample / (1 + change)) };
    }),
  }));
  const own = judge(discounted);
  let spared = 0;
  // Both comparisons list the same series in the same order.
  const rows = whole.rows.map((row, at): Row => {
    const [change, ownRow = row] = [baseChanges.get(row), own.rows[at]];
    if (change === undefined) return ownRow;
    const mainsPart = `the branch's base measures ${formatChange(change)}`;
    if (isSlow(ownRow))
      return {
        ...row,
        verdict: ownRow.verdict,
        waived: ownRow.waived,
        reason: `${ownRow.reason}, even though ${mainsPart}`,
      };
    if (!isSlow(row)) return row;
    spared++;
    return {
      ...row,
      verdict: "suspect",
      waived: undefined,
      reason: `main's slowdown, not this branch's: ${mainsPart}`,
    };
  });
  const notices = noticesOf(
    "slow-on-base",
    spared > 0 ? [`${plural(spared, "row is", "rows are")} slow on main already.`] : [],
  );
  const outcome = own.outcome === "pass" && spared > 0 ? "warn" : own.outcome;
  const overall = { ...own.overall, worse: whole.overall.worse };
  return withNotices({ ...own, outcome, overall, rows }, [...own.notices, ...notices]);
}
