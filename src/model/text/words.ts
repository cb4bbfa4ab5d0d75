// Formats numbers and lists for messages and reports.

const TIME_STEPS: [number, string][] = [
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
];
const METRIC_STEPS: [number, string][] = [
  [1e15, "P"],
  [1e12, "T"],
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
  [1, ""],
];

/** The multiple of a base unit that suits a figure of this size. */
export function scaleFor(value: number, unit: string): { scale: number; unit: string } {
  // 999.99 rounds to 1000, which belongs to the next step.
  const size = Math.abs(value) * 1.00005;
  const pick = (steps: [number, string][]) => steps.find(([step]) => size >= step) ?? steps.at(-1) ?? [1, ""];
  if (size > 0 && unit === "s") {
    const [scale, name] = pick(TIME_STEPS);
    return { scale, unit: name };
  }
  if (/^(B|B\/s.*|FLOP\/s.*)$/.test(unit)) {
    const [scale, prefix] = pick(METRIC_STEPS);
    return { scale, unit: prefix + unit };
  }
  return { scale: 1, unit };
}

/** Adds thousands separators. `toLocaleString` takes longer to load than a small comparison takes to run. */
export function grouped(whole: number): string {
  return String(whole).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Rounds to four significant digits, or to a whole number if that has more. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  return size >= 999.95 && size < 1e15 ? grouped(Math.round(value)) : String(Number(value.toPrecision(4)));
}

/** The units that count things, and so lose their "s" after 1. */
const COUNTS = /^(request|check|sample|token|alloc|allocation|cycle|instruction|error|failure|fault|drop|timeout)s$/;

/** 0.00013 and "s" give "130 µs". */
export function formatValue(value: number, baseUnit: string): string {
  const { scale, unit } = scaleFor(value, baseUnit);
  const number = formatNumber(value / scale);
  if (unit === "" || unit === "%") return number + unit;
  return `${number} ${number === "1" ? unit.replace(COUNTS, "$1") : unit}`;
}

/** 0.15 gives "15%". */
export function percent(fraction: number): string {
  return `${Number((fraction * 100).toFixed(Math.abs(fraction) < 0.001 ? 2 : 1))}%`;
}

/** Formats a limit or a slowdown as a percentage, or as a ratio from 2x upwards. */
export function formatWorse(worse: number): string {
  return worse >= 1 ? `${Number((1 + worse).toFixed(2))}x` : percent(worse);
}

/** A smaller change is printed as 0.0%, and reports treat it as none. */
export const LEAST_SHOWN_CHANGE = 0.0005;

/** 0.3 gives "+30.0%". */
export function formatChange(change: number): string {
  const size = Math.abs(change) * 100;
  const digits = size >= 999.95 ? grouped(Math.round(size)) : size.toFixed(1);
  return `${digits === "0.0" ? "" : change < 0 ? "-" : "+"}${digits}%`;
}

/** A commit's hash at the start stays as it is. */
export function capitalised(text: string): string {
  return /^[0-9a-f]{8}\b/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c", or "a, b, c and 7 more". */
export function listed(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${grouped(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** Quotes a user's text for a message, truncated to `most` characters. */
export function quoted(text: string, most = 80): string {
  return `"${text.length > most ? `${text.slice(0, most)}…` : text}"`;
}

/** Quotes a benchmark's name whole, since two long names may differ anywhere. */
export function quotedName(name: string): string {
  return `"${name}"`;
}

export function unknownDirection(metrics: string[]): string {
  const names = listed(metrics.map((metric) => quoted(metric)));
  return (
    `it is not known whether higher or lower is better for ${names}, so it is not gated. ` +
    "Set the direction with `better: higher` or `better: METRIC=lower` in pacegate.yml, or with the flag of that name."
  );
}

/** Every command that says when the gate blocks uses these words. */
export const WHEN_IT_BLOCKS =
  "A suite that pacegate races blocks a slowdown from the first pull request. By history alone, a benchmark blocks at 2x until it has 10 runs, and then beyond its learned noise.";
