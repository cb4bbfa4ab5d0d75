// What the forges' JSON APIs have in common, on top of the HTTP client.

import type * as z from "zod";
import type { Call, HttpClient } from "../http/client.js";
import { HttpError, jsonOf, type Reply, shown, textOf } from "../http/reply.js";
import { backoff, sleep } from "../http/waiting.js";
import { Forbidden, TooLong } from "./forge.js";

const POST_TRIES = 3;
const ABOUT_SIZE = /too long|too large|maximum is \d+|only \d+ characters/i;

export class Rest {
  constructor(
    readonly http: HttpClient,
    private readonly wait = sleep,
  ) {}

  /** The client has dealt with rate limits, so a 403 that comes this far is a missing permission. */
  accepted(reply: Reply): Reply {
    if (reply.ok) return reply;
    const failure = this.http.failure(reply);
    if (reply.status === 403) throw new Forbidden(failure.message);
    if (reply.status === 413 || (reply.status === 422 && ABOUT_SIZE.test(textOf(reply)))) {
      throw new TooLong(failure.message);
    }
    throw failure;
  }

  read<Value>(reply: Reply, shape: z.ZodType<Value>): Value {
    const parsed = shape.safeParse(jsonOf(this.accepted(reply)));
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join(".") || "body";
    throw new HttpError(`${shown(reply.url)} answered with an unexpected ${field}; check the API's address`);
  }

  async get<Value>(path: string, shape: z.ZodType<Value>): Promise<Value> {
    return this.read(await this.http.request(path), shape);
  }

  /** `page` turns one page's body into its items. */
  async list<Item>(path: string, page: z.ZodType<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for await (const reply of this.http.pages(`${path}${path.includes("?") ? "&" : "?"}per_page=100`)) {
      items.push(...this.read(reply, page));
    }
    return items;
  }

  async send(path: string, call: Call): Promise<void> {
    this.accepted(await this.http.request(path, call));
  }

  /** A POST that broke may have taken effect, so it is sent again only if `landed` says that it has not. */
  async postOnce(path: string, json: unknown, landed: () => Promise<boolean>): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.send(path, { method: "POST", json });
      } catch (error) {
        if (!(error instanceof HttpError && error.transient)) throw error;
        await this.wait(backoff(attempt));
        if (await landed()) return;
        if (attempt === POST_TRIES) throw error;
      }
    }
  }
}
