import { setTimeout as delay } from "node:timers/promises";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Rejects with the signal's own reason, which Node would wrap in another error. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return delay(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Exponential backoff in milliseconds, up to about 8 s. The jitter spreads out jobs that failed together. */
export function backoff(attempt: number, first = 250): number {
  return Math.min(first * 2 ** (attempt - 1), 8 * SECOND) * (0.5 + Math.random());
}

/** Returns how many milliseconds a rate limit asks to wait, or undefined if the reply is not a rate limit. */
export function rateLimitWait(status: number, headers: Headers, body: () => string): number | undefined {
  if (status !== 429 && status !== 403) return undefined;
  const asked = retryAfter(headers) ?? untilReset(headers) ?? untilNextWindow(headers);
  if (asked !== undefined) return asked;
  // Any other 403 is a missing permission. GitHub's docs say to wait a minute if the reply gives no time.
  return status === 429 || /rate limit/i.test(body()) ? MINUTE : undefined;
}

/** Reads Retry-After, which holds seconds or a date, as milliseconds from now. */
export function retryAfter(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - serverTime(headers);
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** The time until GitHub's primary rate limit resets. */
function untilReset(headers: Headers): number | undefined {
  const reset = Number(headers.get("x-ratelimit-reset"));
  if (headers.get("x-ratelimit-remaining") !== "0" || !reset) return undefined;
  return Math.max(reset * SECOND - serverTime(headers), 0);
}

/** Reads the Hugging Face Hub's header, `RateLimit: "api";r=0;t=55`. */
function untilNextWindow(headers: Headers): number | undefined {
  const seconds = /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  return seconds === undefined ? undefined : Number(seconds) * SECOND;
}

/** Prefers the server's clock, since the runner's may be wrong. */
function serverTime(headers: Headers): number {
  return Date.parse(headers.get("date") ?? "") || Date.now();
}
