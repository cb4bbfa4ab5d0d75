import editDistance from "damerau-levenshtein";

/** Removes case and separators, so that `fail-on` equals `failOn`. */
export function bare(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, "");
}

/** The candidate that `word` is most likely a misspelling of, if any is near enough. The first wins a tie. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = bare(word);
  let best: string | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    if (candidate === word) return candidate;
    const meant = bare(candidate);
    // Allow one edit per three letters, and at most four. Anything further is a different word.
    const allowed = Math.min(4, Math.floor(Math.max(typed.length, meant.length) / 3));
    if (Math.abs(typed.length - meant.length) > allowed) continue;
    const distance = editDistance(typed, meant).steps;
    if (distance <= allowed && distance < least) [best, least] = [candidate, distance];
  }
  return best;
}
