/** The parts of a benchmark's name, or of a case's. */
export type Params = Record<string, string>;

/** Formats one parameter for a benchmark's name. Quotes keep `a="1 b=2"` apart from `a=1 b=2`. */
export function namePart(param: string, value: string): string {
  return `${param}=${/[\s="]/.test(value) ? JSON.stringify(value) : value}`;
}

/** Looks up a parameter. A plain `params[param]` would return a function for one called "constructor". */
export function paramOf(params: Record<string, string | undefined> | undefined, param: string): string | undefined {
  const value = params?.[param];
  return typeof value === "string" ? value : undefined;
}

/** Orders by code unit, so that the result does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** How many characters two texts have in common at their start. */
export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** How many characters all the texts have in common at their start, and at their end. The two stretches may overlap. */
export function sharedEnds(texts: string[]): [start: number, end: number] {
  const [first = ""] = texts;
  let [start, end] = [first.length, first.length];
  for (const text of texts) {
    let tail = 0;
    while (tail < end && text.at(-tail - 1) === first.at(-tail - 1)) tail++;
    [start, end] = [Math.min(start, sharedStart(text, first)), tail];
  }
  return [start, end];
}

/** The source of a regular expression that matches exactly this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Sorts `name` first and the rest alphabetically, so that a name does not depend on the order of columns. */
export function paramOrder(a: string, b: string): number {
  return Number(b === "name") - Number(a === "name") || compareText(a, b);
}

/** The name for a set of parameters: `gemm dtype=bf16 token=32`. */
export function nameOf(params: Record<string, string>): string {
  return Object.entries(params)
    .sort(([a], [b]) => paramOrder(a, b))
    .map(([param, value]) => (param === "name" ? value : namePart(param, value)))
    .join(" ");
}

/**
 * What each `*` of a pattern stands for in a name, or undefined if it does not match.
 * Not a file glob: names hold `/`, `?` and `[bf16]` as plain text.
 */
export function wildcards(pattern: string, name: string): string[] | undefined {
  if (!pattern.includes("*")) return pattern === name ? [] : undefined;
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop() ?? "";
  if (!name.startsWith(first) || !name.endsWith(last)) return undefined;
  const found: string[] = [];
  let at = first.length;
  for (const piece of rest) {
    const next = name.indexOf(piece, at);
    if (next < 0) return undefined;
    found.push(name.slice(at, next));
    at = next + piece.length;
  }
  const end = name.length - last.length;
  return at <= end ? [...found, name.slice(at, end)] : undefined;
}

export function matches(pattern: string, name: string): boolean {
  return wildcards(pattern, name) !== undefined;
}

export interface Identity {
  benchmark: string;
  metric: string;
}

/** A map by benchmark and metric. Nested, because joining the two into a key would copy a million names. */
export class IdentityMap<T> {
  private readonly byMetric = new Map<string, Map<string, T>>();

  get({ benchmark, metric }: Identity): T | undefined {
    return this.byMetric.get(metric)?.get(benchmark);
  }

  set({ benchmark, metric }: Identity, value: T): void {
    const byBenchmark = this.byMetric.get(metric);
    if (byBenchmark) byBenchmark.set(benchmark, value);
    else this.byMetric.set(metric, new Map([[benchmark, value]]));
  }
}

/** Indexes items by benchmark and metric. Of several with the same identity, the last wins. */
export function byIdentity<T extends Identity>(items: Iterable<T>): IdentityMap<T> {
  const index = new IdentityMap<T>();
  for (const item of items) index.set(item, item);
  return index;
}

/** An index over an append-only list. It is built on the first lookup, since many lists are never searched. */
export class LazyIndex<T> {
  private readonly index = new IdentityMap<T>();
  private indexed = 0;

  constructor(
    private readonly items: readonly T[],
    private readonly identityOf: (item: T) => Identity,
  ) {}

  find(identity: Identity): T | undefined {
    for (; this.indexed < this.items.length; this.indexed++) {
      const item = this.items[this.indexed] as T;
      this.index.set(this.identityOf(item), item);
    }
    return this.index.get(identity);
  }
}
