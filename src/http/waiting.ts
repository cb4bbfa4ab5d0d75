const SECOND = 1000;
const MINUTE = 60 * SECOND;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Doubles with each attempt, up to 8 s. The jitter parts jobs that failed together. */
export function backoff(attempt: number, first = 250): number {
  return Math.min(first * 2 ** (attempt - 1), 8 * SECOND) * (0.5 + Math.random());
}

/** The milliseconds that a rate limit asks for, or nothing if the reply is not one. */
export function rateLimitWait(status: number, headers: Headers, body: () => string): number | undefined {
  if (status !== 429 && status !== 403) return undefined;
  const asked = retryAfter(headers) ?? untilReset(headers) ?? untilNextWindow(headers);
  if (asked !== undefined) return asked;
  // Any other 403 is a missing permission. GitHub asks for a minute where it names no time.
  return status === 429 || /rate limit/i.test(body()) ? MINUTE : undefined;
}

/** Seconds, or a date. */
export function retryAfter(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - serverTime(headers);
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** GitHub's primary limit. */
function untilReset(headers: Headers): number | undefined {
  const reset = Number(headers.get("x-ratelimit-reset"));
  if (headers.get("x-ratelimit-remaining") !== "0" || !reset) return undefined;
  return Math.max(reset * SECOND - serverTime(headers), 0);
}

/** The Hub's `RateLimit: "api";r=0;t=55`. */
function untilNextWindow(headers: Headers): number | undefined {
  const seconds = /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  return seconds === undefined ? undefined : Number(seconds) * SECOND;
}

/** A runner's own clock may be off. */
function serverTime(headers: Headers): number {
  return Date.parse(headers.get("date") ?? "") || Date.now();
}
