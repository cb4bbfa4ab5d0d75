import { PacegateError } from "../error.js";

const SECONDS: Record<string, number> = {
  ms: 0.001,
  s: 1,
  m: 60,
  min: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
  y: 31_557_600,
};

export const DAY_MS = 86_400_000;

/** `90s`, `5m`, `14d`, in seconds. */
export function parseDuration(written: string): number | undefined {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(written.trim()) ?? [];
  return Object.hasOwn(SECONDS, unit) ? Number(digits) * (SECONDS[unit] ?? 0) : undefined;
}

/** A duration, or a bare number of seconds. Zero is refused. */
export function parseSeconds(written: string): number | undefined {
  return parseDuration(/^[\d.]+$/.test(written) ? `${written}s` : written) || undefined;
}

/** An age (`14d`) or a date, as milliseconds since 1970. */
export function parseMoment(written: string, now = Date.now()): number {
  // `6m` may mean months, and pruning all but six minutes cannot be undone.
  const age = /\d ?m$/.test(written.trim()) ? undefined : parseDuration(written);
  const time = age === undefined ? Date.parse(/^\d{4}-\d\d-\d\d/.test(written) ? written : "") : now - age * 1000;
  if (Number.isFinite(time)) return time;
  throw new PacegateError(`"${written}" is not an age or a date. Write 36h, 14d, 8w, 1y or 2026-03-01.`);
}

/** The day of an ISO 8601 date. */
export function dayOf(date: string): string {
  return date.slice(0, 10);
}
