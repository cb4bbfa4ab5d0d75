export type Direction = "lower" | "higher" | "unknown";

/**
 * The kinds of figure that say whether results are right, and not how fast they came: a numerical difference, a share of
 * things that went wrong, a count of them, or a score such as accuracy or loss.
 */
export const QUALITIES = ["difference", "share", "count", "score"] as const;
export type Quality = (typeof QUALITIES)[number];

/** A written unit, reduced to its base: `value * scale` is in `base`. */
export interface Unit {
  base: string;
  scale: number;
  better: Direction;
}

const SECONDS: [RegExp, number][] = [
  [/^(ps|picos(econds?)?)$/i, 1e-12],
  [/^(ns(ecs?)?|nanos(econds?)?)$/i, 1e-9],
  [/^([uµμ]s(ecs?)?|micros(econds?)?)$/i, 1e-6],
  [/^(ms(ecs?)?|millis(econds?)?)$/i, 1e-3],
  [/^(s|secs?|seconds?)$/i, 1],
  [/^(mins?|minutes?)$/i, 60],
  [/^(h|hrs?|hours?)$/i, 3600],
];
const PREFIXES = "kmgtp";
const PREFIX_WORDS = /^(?:(ki|me|gi|te)(bi)|(k)ilo|(m)ega|(g)iga|(t)era)(?=byte)/i;
const PER_OPERATION = /^(ops?|it|iters?|iterations?|calls?|steps?|runs?)$/i;
const COSTS = /^(allocs?|allocations?|cycles?|instructions?|instrs?)$/i;
const FAILURE_COUNTS = /^(errors?|failures?|fails|misses|faults|drops|retries|timeouts)$/i;
const COUNTED: [RegExp, string][] = [
  [/^(ops?|operations?|it|iters?|iterations?)$/i, "ops"],
  [/^(toks?|tokens?)$/i, "tokens"],
  [/^(reqs?|requests?)$/i, "req"],
  [/^samples?$/i, "samples"],
];
/** Rates that are written as one word. */
const SHORTHANDS: [RegExp, string][] = [
  [/^([kmgtp]?)flops(?=$|\/(?!s))/i, "$1flop/s"],
  [/^([kmgtKMGT]i?)Bps$/, "$1B/s"],
  [/^([KMGT])bps$/, "$1b/s"],
  [/^hz$/i, "ops/s"],
  [/^rps$/i, "req/s"],
];
const OTHER_RATES = /^(tps|qps|fps|iops|[kmgt]bps|[gt]ops)$/i;

function secondsIn(text: string): number | undefined {
  return SECONDS.find(([pattern]) => pattern.test(text))?.[1];
}

/** 0 for no prefix, 1 for kilo, and so on. */
function powerOf(prefix: string): number {
  return prefix === "" ? 0 : PREFIXES.indexOf(prefix.toLowerCase()) + 1;
}

function bytesIn(text: string): number | undefined {
  const short = text.replace(PREFIX_WORDS, (word, _stem, binary) => word.charAt(0) + (binary ? "i" : ""));
  // Mb and Gb are bits.
  if (/^[KMGT]b$/.test(short)) return undefined;
  const [whole, prefix = "", binary] = /^(?:([kmgtp])(i)?)?(?:b|bytes?)$/i.exec(short) ?? [];
  return whole === undefined ? undefined : (binary ? 1024 : 1000) ** powerOf(prefix);
}

/** What a rate counts, in its base unit. */
function countedIn(text: string): [base: string, scale: number] {
  const bytes = bytesIn(text);
  if (bytes !== undefined) return ["B", bytes];
  const bits = /^([KMGT])b$|^([kKMGT])bits?$/.exec(text);
  if (bits) return ["B", 1000 ** powerOf(bits[1] ?? bits[2] ?? "") / 8];
  const flop = /^([kmgtp]?)flops?$/i.exec(text);
  if (flop) return ["FLOP", 1000 ** powerOf(flop[1] ?? "")];
  return [COUNTED.find(([pattern]) => pattern.test(text))?.[1] ?? text, 1];
}

function reduce(written: string): Unit {
  let text = written.replace(/[ _]per[ _]/gi, "/");
  for (const [pattern, spelt] of SHORTHANDS) text = text.replace(pattern, spelt);
  const [head = "", ...divisors] = text.split("/").map((part) => part.trim());

  // A time in the divisor makes this a rate, even if the head looks like a time: MS/s is megasamples a second.
  const period = divisors.findIndex((divisor) => secondsIn(divisor) !== undefined);
  if (period >= 0) {
    const [counted, scale] = countedIn(head);
    const base = [counted, "s", ...divisors.toSpliced(period, 1)].join("/");
    return {
      base,
      scale: scale / (secondsIn(divisors[period] ?? "") ?? 1),
      better: FAILURE_COUNTS.test(head) ? "lower" : "higher",
    };
  }
  if (divisors.some((divisor) => /^(cycle|clock)$/i.test(divisor)))
    return { base: written, scale: 1, better: "higher" };
  const seconds = secondsIn(head);
  if (seconds !== undefined) return { base: "s", scale: seconds, better: "lower" };
  const bytes = bytesIn(head);
  if (bytes !== undefined && divisors.every((divisor) => PER_OPERATION.test(divisor))) {
    return { base: "B", scale: bytes, better: "lower" };
  }
  if (bytes !== undefined || COSTS.test(head)) return { base: written, scale: 1, better: "lower" };
  return { base: written, scale: 1, better: OTHER_RATES.test(head) ? "higher" : "unknown" };
}

const known = new Map<string, Unit>();

/** Times become `s`, sizes `B`, and rates are per second. Any other unit stays as written. */
export function parseUnit(written: string): Unit {
  let unit = known.get(written);
  if (!unit) {
    unit = reduce(written.trim());
    if (known.size < 1000) known.set(written, unit);
  }
  return unit;
}

/** Converts to the base unit. Dividing keeps 130 us at 0.00013, where multiplying gives 0.00012999999999999999. */
export function toBase(value: number, { scale }: Unit): number {
  return scale <= 1e-3 ? value / Math.round(1 / scale) : value * scale;
}

/** Parses "5 us" or "2GiB" into base units. A bare number has no `unit`. Returns undefined for anything else. */
export function parseAmount(amount: number | string): { value: number; unit?: string } | undefined {
  if (typeof amount === "number") return Number.isFinite(amount) ? { value: amount } : undefined;
  const [, digits, written] = /^(-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) *([\p{L}%].*)?$/iu.exec(amount.trim()) ?? [];
  if (digits === undefined) return undefined;
  if (written === undefined) return { value: Number(digits) };
  const unit = parseUnit(written);
  return { value: toBase(Number(digits), unit), unit: unit.base };
}

/** The name of a metric that is known only by its unit. */
export function metricFor({ base }: Unit): string {
  const names: Record<string, string> = { s: "time", B: "size", "B/s": "bandwidth", "FLOP/s": "flops", "": "value" };
  return Object.hasOwn(names, base) ? (names[base] as string) : base;
}
