// Applies commit trailers to slow rows, and to the suite as a whole.

import { isSlow, type Row, worseOf } from "../model/comparison.js";
import { DEFAULT_NAMES, shortCommit } from "../model/history.js";
import type { Policy } from "../model/policy.js";
import { formatWorse, quotedName } from "../model/text/words.js";
import { namesRow, namesSuite, type Trailer, type Waived } from "../model/waiver.js";
import { median } from "../stats/quantiles.js";
import { exceeds } from "./methods/finding.js";
import { MIN_CHANGE, type Overall } from "./methods/learned.js";
import type { Judged } from "./row.js";

/** A trailer may also name a row as the baseline does. */
const isNamedBy = (trailer: Trailer, row: Row) =>
  namesRow(trailer, row) || (row.formerly && namesRow(trailer, row.formerly));

/** Sizes never add up, so only the largest counts. Of equal ones the newest does. */
function largest(trailers: Trailer[] = [], row: Row, suite = DEFAULT_NAMES.suite): Waived | undefined {
  const [found] = trailers
    // Whoever accepts a slowdown has not accepted wrong results.
    .filter((one) => !row.quality || one.metric !== undefined)
    .filter((one) => namesSuite(one, suite) && isNamedBy(one, row))
    .reverse()
    .sort((a, b) => b.size - a.size);
  return found && { commit: found.commit, by: found.by, size: found.size, reason: found.reason };
}

/** The branch's and main's waivers of a row, if it is of a kind that can be waived and has either. */
function allowanceOf(row: Row, { waivers, baseWaivers, suite }: Policy) {
  if (!(waivers?.length || baseWaivers?.length) || row.method === "golden" || row.bound) return undefined;
  if (row.baseline === null || row.current === null) return undefined;
  const [own, main] = [largest(waivers, row, suite), largest(baseWaivers, row, suite)];
  const covers = !exceeds(worseOf(row), (1 + (own?.size ?? 0)) * (1 + (main?.size ?? 0)) - 1);
  return own || main ? { own, main, covers } : undefined;
}

/** Marks a slow row that the branch waives. One that main's own waived step explains is at worst suspect. */
export function waiveRow(judged: Judged, policy: Policy): Judged {
  const { row } = judged;
  const { own, main, covers } = (judged.gated && isSlow(row) && allowanceOf(row, policy)) || {};
  const saying = (more: string) => ({ ...row, reason: `${row.reason}; ${more}` });
  const settled = { ...judged, doubtful: false, undecided: false };
  if (own && covers) return { ...settled, row: { ...row, waived: own } };
  if (own) {
    const limit = `the waiver of ${shortCommit(own.commit)} covers only up to ${formatWorse(own.size)}`;
    return { ...judged, row: saying(limit) };
  }
  if (!main || !covers) return judged;
  const cause = `main waived up to ${formatWorse(main.size)} in ${shortCommit(main.commit)}, after the baseline`;
  return { ...settled, slowOnBase: true, row: { ...saying(cause), verdict: "suspect" } };
}

/** Where a slowdown is left unwaived, a trailer that names no row was probably meant for it. */
export function unmatchedWaivers(rows: Row[], { waivers = [], suite = DEFAULT_NAMES.suite }: Policy): string[] {
  const slow = waivers.length > 0 && rows.find((row) => isSlow(row) && !largest(waivers, row, suite));
  if (!slow) return [];
  return waivers
    .filter((one) => namesSuite(one, suite) && !rows.some((row) => isNamedBy(one, row)))
    .map(
      ({ commit, benchmark = "*", metric }) =>
        `the waiver of ${shortCommit(commit)} names ${quotedName(benchmark)}${metric ? ` (${metric})` : ""}, which is not in these results. Write the whole name, as in ${quotedName(slow.benchmark)} (${slow.metric}).`,
    );
}

/** Waivers explain a slow suite if its median row is within noise once the covered rows count as unchanged. */
export function waiveSuite(overall: Overall, gated: Row[], policy: Policy): Overall {
  if (!isSlow(overall)) return overall;
  const rows = gated.filter(({ method }) => method === "learned");
  const allowances = rows.map((row) => allowanceOf(row, policy));
  const covering = allowances.filter((one) => one?.covers);
  if (covering.length === 0) return overall;
  const rest = median(rows.map((row, at) => (allowances[at]?.covers ? 0 : worseOf(row))));
  if (exceeds(rest, Math.max(MIN_CHANGE, overall.noise ?? 0))) return overall;
  const waived = covering.find((one) => one?.own)?.own;
  return { ...overall, doubtful: false, ...(waived ? { waived } : { verdict: "suspect" }) };
}
