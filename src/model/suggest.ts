/** Case and separators are no part of a spelling: `fail-on` is `failOn`. */
export function bare(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, "");
}

/** The fewest letters to add, drop, change or swap with a neighbour. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const changed = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, swapped ? at(i - 2, j - 2) + 1 : Infinity);
    }
  }
  return at(a.length, b.length);
}

/** The candidate that `word` is most likely a misspelling of, if any is near enough. The first wins a tie. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = bare(word);
  let best: string | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    if (candidate === word) return candidate;
    const meant = bare(candidate);
    // One slip in three letters, and four at most: beyond that it is another word.
    const allowed = Math.min(4, Math.floor(Math.max(typed.length, meant.length) / 3));
    if (Math.abs(typed.length - meant.length) > allowed) continue;
    const distance = editDistance(typed, meant);
    if (distance <= allowed && distance < least) [best, least] = [candidate, distance];
  }
  return best;
}
