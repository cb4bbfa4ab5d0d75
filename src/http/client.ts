import { codeOf, messageOf } from "../model/error.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { HttpError, nextPage, type Reply, readReply, shown, textOf } from "./reply.js";
import { backoff, rateLimitWait, retryAfter, sleep } from "./waiting.js";

export interface ClientOptions {
  /** The address that paths are appended to. The token is sent only to its origin. */
  base: string;
  /** Sent as a bearer token. */
  token?: string;
  headers?: Record<string, string>;
  /** The time limit for each attempt, including its body, in milliseconds. */
  timeout?: number;
  attempts?: number;
  /** The longest wait before a retry, in milliseconds. A rate limit that asks for more is an error. */
  maxWait?: number;
  maxBytes?: number;
  /** Aborting ends the requests and the waits between them, which then reject with the signal's reason. */
  signal?: AbortSignal;
  sleep?(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** Sent as JSON, in place of `body`. */
  json?: unknown;
}

const DEFAULTS = { timeout: 60_000, attempts: 4, maxWait: 300_000, maxBytes: 256 * 2 ** 20, sleep };
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 5;
const MAX_PAGES = 10_000;

export class HttpClient {
  readonly #options: ClientOptions & typeof DEFAULTS;
  readonly #origin: string;

  constructor(options: ClientOptions) {
    const base = URL.canParse(options.base) ? new URL(options.base) : undefined;
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
      throw new HttpError(withoutSecrets(`${options.base} is not an http(s) address without credentials`));
    }
    const token = options.token?.trim();
    if (token && /[^!-~]/.test(token)) {
      throw new HttpError(`the token for ${base.origin} holds a space or another odd character; copy it again`);
    }
    this.#origin = base.origin;
    this.#options = { ...DEFAULTS, ...options, token, base: base.href.replace(/\/+$/, "") };
  }

  /** Retries, then returns the last reply whatever its status. Throws if there is none, or a rate limit persists. */
  async request(target: string | URL, call: Call = {}): Promise<Reply> {
    const url = typeof target === "string" ? new URL(this.#options.base + target) : target;
    for (let attempt = 1; ; attempt++) {
      // A failed POST may still have taken effect, so only the caller can decide to repeat it.
      const mayRepeat = call.method !== "POST" && attempt < this.#options.attempts;
      const reply = await this.#follow(url, call).catch((error) => {
        if (!(mayRepeat && error instanceof HttpError && error.transient)) throw error;
      });
      const wait = reply ? this.#waitAfter(reply, attempt, mayRepeat) : backoff(attempt);
      if (reply && wait === undefined) return reply;
      await this.#options.sleep(wait ?? 0, this.#options.signal);
    }
  }

  /** Yields each page of a paginated list. It stops after a reply that is not `ok`. */
  async *pages(target: string | URL): AsyncGenerator<Reply> {
    const seen = new Set<string>();
    let next: string | URL | undefined = target;
    while (next !== undefined) {
      const reply: Reply = await this.request(next);
      if (seen.has(reply.url.href) || seen.size >= MAX_PAGES) {
        throw new HttpError(`the pages of ${shown(reply.url)} do not end`);
      }
      seen.add(reply.url.href);
      yield reply;
      next = reply.ok ? nextPage(reply) : undefined;
    }
  }

  /** The error for a reply that the caller did not expect, with the start of what the server said. */
  failure(reply: Reply): HttpError {
    const said = this.#masked(textOf(reply).slice(0, 4096))
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, 200);
    return new HttpError(`${shown(reply.url)} answered ${reply.status}${said && `: ${said}`}`, reply.status >= 500);
  }

  #waitAfter(reply: Reply, attempt: number, mayRepeat: boolean): number | undefined {
    const { attempts, maxWait } = this.#options;
    const limit = rateLimitWait(reply.status, reply.headers, () => textOf(reply));
    if (limit !== undefined) {
      if (attempt < attempts && limit <= maxWait) return limit + backoff(attempt);
      const message = `${reply.url.origin} is limiting the rate; try again in ${Math.ceil(limit / 1000)} s`;
      throw new HttpError(message, false, "limiting the rate");
    }
    if (!mayRepeat || (reply.status < 500 && reply.status !== 408)) return undefined;
    return Math.min((retryAfter(reply.headers) ?? 0) + backoff(attempt), maxWait);
  }

  /** Follows redirects manually, so that the token is never sent to another origin. */
  async #follow(start: URL, call: Call): Promise<Reply> {
    let url = start;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const reply = await this.#send(url, call);
      const location = reply.headers.get("location");
      // Only 307 and 308 allow a write to be resent with the same method and body.
      const follows =
        (call.method ?? "GET") === "GET" ? REDIRECTS.has(reply.status) : /^30[78]/.test(`${reply.status}`);
      if (!follows || location === null || !URL.canParse(location, url.href)) return reply;
      url = new URL(location, url);
    }
    throw new HttpError(`${shown(start)} redirects more than ${MAX_REDIRECTS} times`);
  }

  async #send(url: URL, call: Call): Promise<Reply> {
    const { timeout, maxBytes, token, signal: given } = this.#options;
    const headers = new Headers({ "user-agent": "pacegate", ...this.#options.headers });
    for (const [name, value] of Object.entries(call.headers ?? {})) headers.set(name, value);
    if (call.json !== undefined) headers.set("content-type", "application/json");
    if (url.origin !== this.#origin) headers.delete("authorization");
    else if (token) headers.set("authorization", `Bearer ${token}`);
    const body = call.json === undefined ? call.body : JSON.stringify(call.json);
    const late = AbortSignal.timeout(timeout);
    const signal = given ? AbortSignal.any([given, late]) : late;
    try {
      const response = await fetch(url, { method: call.method, headers, body, signal, redirect: "manual" });
      return await readReply(url, response, maxBytes);
    } catch (error) {
      given?.throwIfAborted();
      if (error instanceof HttpError) throw error;
      // fetch's own message is just "fetch failed".
      const cause = error instanceof Error && error.cause ? error.cause : error;
      const brief = late.aborted ? `waited ${timeout / 1000} s` : codeOf(cause);
      const detail = (!late.aborted && messageOf(cause)) || (brief ?? "unknown cause");
      throw new HttpError(this.#masked(`no answer from ${url.origin} (${detail})`), true, brief);
    }
  }

  #masked(text: string): string {
    const { token } = this.#options;
    return withoutSecrets(token ? text.replaceAll(token, "***") : text);
  }
}
