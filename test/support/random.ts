export interface Random {
  /** From `low` up to `high`, which are 0 and 1 unless told. */
  uniform(low?: number, high?: number): number;
  /** A whole number from `low` to `high`, both included. */
  integer(low: number, high: number): number;
  normal(mean?: number, deviation?: number): number;
  /** Student's t with 2 degrees of freedom: centred on zero, with no finite variance. */
  heavyTailed(): number;
  pick<T>(items: readonly T[]): T;
  shuffled<T>(items: readonly T[]): T[];
}

/** The same seed gives the same numbers on every machine. */
export function random(seed: number): Random {
  let counter = scramble(seed);
  const uniform = (low = 0, high = 1) => {
    counter = (counter + 0x9e3779b9) | 0;
    return low + ((high - low) * (scramble(counter) + 0.5)) / 2 ** 32;
  };
  const integer = (low: number, high: number) => Math.floor(uniform(low, high + 1));
  const normal = (mean = 0, deviation = 1) =>
    mean + deviation * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return {
    uniform,
    integer,
    normal,
    heavyTailed: () => normal() / Math.sqrt(-Math.log(uniform())),
    pick: <T>(items: readonly T[]) => items[integer(0, items.length - 1)] as T,
    shuffled: (items) =>
      items
        .map((item) => ({ item, place: uniform() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}

/** `count` results of `make`. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** The share of `trials` in which something happens. */
export function rate(trials: number, happens: () => boolean): number {
  return times(trials, happens).filter(Boolean).length / trials;
}

/** Spreads each bit over the whole word, with MurmurHash3's constants. */
function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
