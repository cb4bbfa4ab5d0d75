// Suggestions for unknown keys and values in the config.

import { closest } from "../model/text/suggest.js";
import { quoted } from "../model/text/words.js";

/** Words that other tools use, each mapped to the pacegate words that it may mean, likeliest first. */
const SYNONYMS = new Map<string, string[]>(
  (
    [
      ["threshold alertThreshold failThreshold limit tolerance", "fail"],
      ["warning warnThreshold", "warn"],
      ["failOnRegress failOnAlert", "failOn"],
      ["direction", "better"],
      ["min minimum lowerBound", "floor"],
      ["max maximum upperBound budget", "ceiling"],
      ["minDelta minDiff", "minChange"],
      ["name bench pattern match test", "benchmark name"],
      ["parameters where", "params"],
      ["skip exclude", "ignore"],
      ["alias", "rename"],
      ["overrides benchmarks", "rules"],
      ["environment", "env"],
      ["regression regress slower", "regressed"],
      ["failure error", "failed"],
      ["missing", "removed"],
      ["new", "added"],
      ["high up bigger larger more", "higher"],
      ["low down smaller less", "lower"],
      ["dot .", "point"],
      [",", "comma"],
      ["yes on", "true"],
      ["no off never", "false none"],
    ] as const
  ).flatMap(([words, meant]) => words.split(" ").map((word) => [word, meant.split(" ")])),
);

/** Returns the known word that `word` is a misspelling or a synonym of. */
export function meantBy(word: string, known: readonly string[]): string | undefined {
  const meaning = (other: string) => SYNONYMS.get(other)?.find((meant) => known.includes(meant));
  const near = closest(word, [...known, ...[...SYNONYMS.keys()].filter(meaning)]);
  return near === undefined || known.includes(near) ? near : meaning(near);
}

/** "a, b or c". */
export function either(choices: readonly string[]): string {
  return choices.length < 2 ? choices.join("") : `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;
}

export function suggestion(word: string, known: readonly string[]): string {
  const meant = meantBy(word, known);
  return meant === undefined ? `Use ${either(known)}.` : `Did you mean "${meant}"?`;
}

export function notAChoice(word: string, key: string, choices: readonly string[]): string {
  return `${quoted(word)} is not a choice for ${key}. ${suggestion(word, choices)}`;
}
