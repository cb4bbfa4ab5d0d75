// Removed and added series that look like one series under two names. That is a guess, so it only warns.

import { type Row, worseBy } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { byIdentity, sharedEnds } from "../../model/names.js";
import { formatWorse, plural, quotedName } from "../../model/text/words.js";
import { median } from "../../stats/quantiles.js";
import { exceeds } from "../methods/finding.js";
import { limitsOf, type Rules } from "../rules.js";
import { prepareSeries, type Series } from "../series.js";

/** Each removed name is compared with each added one only if that takes no more comparisons than this. */
const MAX_COMPARISONS = 40_000;
/** A comparison of very long names counts as one for each this many letters. */
const LONG_NAME = 200;
const MIN_LIKENESS = 0.5;
const MAX_WARNINGS = 5;

type Rename = [gone: Series, fresh: Series];

const benchmarkOf = ({ subject }: Series) => subject.benchmark;

/** In a sweep, rows come and go with their sizes. A rename changes, adds or drops one parameter, and not a number. */
function mayBeRenamed(...[{ subject: gone }, { subject: fresh }]: Rename): boolean {
  const [before, after] = [gone.params ?? {}, fresh.params ?? {}];
  const changed = Object.keys({ ...before, ...after }).filter((param) => before[param] !== after[param]);
  return changed.length <= 1 && changed.every((param) => Number.isNaN(Number(after[param] ?? before[param])));
}

/** Strips the start and the end that all of the names share. */
function middleOf(side: Series[]): (series: Series) => string {
  const names = side.map(benchmarkOf);
  const [start, tail] = sharedEnds(names);
  const end = Math.min(tail, (names[0]?.length ?? 0) - start);
  return (series) => benchmarkOf(series).slice(start, benchmarkOf(series).length - end);
}

function letterPairs(series: Series): Set<string> {
  const name = ` ${benchmarkOf(series).toLowerCase()} `;
  return new Set(Array.from({ length: name.length - 1 }, (_, at) => name.slice(at, at + 2)));
}

/** The pairs of names that share most of their letter pairs, the most alike first. */
function alike(gone: Series[], fresh: Series[]): Rename[] {
  const cost = fresh.reduce((total, series) => total + Math.max(1, benchmarkOf(series).length / LONG_NAME), 0);
  if (gone.length * cost > MAX_COMPARISONS) return [];
  const letters = fresh.map((series) => ({ series, theirs: letterPairs(series) }));
  return gone
    .flatMap((old) => {
      const own = [...letterPairs(old)];
      return letters.map(({ series, theirs }) => ({
        rename: [old, series] as Rename,
        likeness: (2 * own.filter((pair) => theirs.has(pair)).length) / (own.length + theirs.size),
      }));
    })
    .filter(({ likeness }) => likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ rename }) => rename);
}

/** The pairs that are alone in having their key. */
function unique(gone: Series[], fresh: Series[], keyIn: (side: Series[]) => (series: Series) => string): Rename[] {
  const candidates = groupBy(fresh, keyIn(fresh));
  return [...groupBy(gone, keyIn(gone))].flatMap(([key, [old, rival]]): Rename[] => {
    const [series, other] = candidates.get(key) ?? [];
    return old && series && !rival && !other ? [[old, series]] : [];
  });
}

/** Pairs series of one unit: those that changed their metric, and within each metric those that changed their name. */
function findRenames(gone: Series[], fresh: Series[]): Rename[] {
  const [renames, taken] = [[] as Rename[], new Set<Series>()];
  const open = (side: Series[] = []) => side.filter((series) => !taken.has(series));
  const take = (candidates: Rename[]) => {
    for (const rename of candidates) {
      if (rename.some((series) => taken.has(series)) || !mayBeRenamed(...rename)) continue;
      renames.push(rename);
      for (const series of rename) taken.add(series);
    }
  };
  take(unique(gone, fresh, () => (series) => `${series.subject.unit}\n${benchmarkOf(series)}`));
  const kindOf = ({ subject }: Series) => `${subject.unit}\n${subject.metric}`;
  const byKind = groupBy(fresh, kindOf);
  // A lone name has no middle, so the last one that is gone pairs with the last one that is new.
  const byMiddle = (before: Series[], after: Series[]) => unique(before, after, middleOf);
  for (const [kind, before] of groupBy(gone, kindOf))
    for (const pair of [byMiddle, alike, byMiddle]) take(pair(open(before), open(byKind.get(kind))));
  return renames;
}

/**
 * Returns a warning for what looks renamed and is slower, with the rule that has it judged, and says so in its row.
 * A `partial` run shows no removed row and would pass, so there the row becomes suspect.
 */
export function flagSlowerRenames(series: Series[], rules: Rules, rows: Row[], partial = false): string[] {
  const unmatched = (holds: (one: Series) => boolean) =>
    series.filter((one) => holds(one) && !one.subject.side && !rules.settingsFor(one.subject).ignore);
  const gone = unmatched(({ current }) => current.length === 0);
  const fresh = gone.length > 0 ? unmatched(({ past }) => !past.some(Boolean)) : [];
  if (fresh.length === 0) return [];
  const added = byIdentity(rows.filter(({ verdict }) => verdict === "added"));
  const warnings = new Map<string, string>();
  for (const [old, now] of findRenames(gone, fresh)) {
    const settings = rules.settingsFor(now.subject, old.subject);
    const { pastValues, values, better } = prepareSeries({ ...now, past: old.past }, settings);
    const [row, before] = [added.get(now.subject), pastValues.at(-1)];
    if (!row || before === undefined || values.length === 0 || better === "unknown") continue;
    const worse = worseBy(before, median(values), better);
    if (!exceeds(worse, limitsOf(settings).warn)) continue;
    const field = benchmarkOf(old) === benchmarkOf(now) ? "metric" : "benchmark";
    const [was, is] = [old.subject[field], now.subject[field]];
    const rule = `- { ${field}: ${JSON.stringify(was)}, rename: ${JSON.stringify(is)} }`;
    const by = Number.isFinite(worse) ? `${formatWorse(worse)} worse` : "worse";
    const advice = `If it was renamed, add this under \`rules:\` in pacegate.yml to have it judged: ${rule}`;
    if (!warnings.has(rule))
      warnings.set(rule, `${quotedName(was)} is gone and ${quotedName(is)} is new, and ${by}. ${advice}`);
    row.reason = `looks like ${quotedName(was)} renamed, and is ${by}`;
    if (partial) row.verdict = "suspect";
  }
  const more = warnings.size - MAX_WARNINGS;
  const rest = `${plural(more, "more benchmark looks", "more benchmarks look")} renamed and slower. One rule with * can rename many.`;
  return [...[...warnings.values()].slice(0, MAX_WARNINGS), ...(more > 0 ? [rest] : [])];
}
