// What the forges' JSON APIs have in common, on top of the HTTP client.

import * as z from "zod";
import type { Call, HttpClient } from "../http/client.js";
import { HttpError, jsonOf, type Reply, shown, textOf } from "../http/reply.js";
import { backoff, sleep } from "../http/waiting.js";
import { type Comment, type CommitStatus, Forbidden, type Forge, Invalid, TooLong } from "./forge.js";

const POST_TRIES = 3;
const ABOUT_SIZE = /too long|too large|maximum is \d+|only \d+ characters/i;

export class Rest {
  constructor(
    readonly http: HttpClient,
    private readonly wait = sleep,
  ) {}

  /** Throws unless the reply is a success. The client handles rate limits, so a 403 here is a missing permission. */
  accepted(reply: Reply): Reply {
    if (reply.ok) return reply;
    const failure = this.http.failure(reply);
    if (reply.status === 403) throw new Forbidden(failure.message);
    if (reply.status === 413 || (reply.status === 422 && ABOUT_SIZE.test(textOf(reply)))) {
      throw new TooLong(failure.message);
    }
    throw reply.status === 422 ? new Invalid(failure.message) : failure;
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

  /** Like `get`, but undefined if the reply has one of the statuses that say that there is no such thing. */
  async find<Value>(path: string, shape: z.ZodType<Value>, absent = [404]): Promise<Value | undefined> {
    const reply = await this.http.request(path);
    return absent.includes(reply.status) ? undefined : this.read(reply, shape);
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

  /** A POST that failed may still have taken effect, so it is sent again only if `tookEffect` says that it has not. */
  async postOnce(path: string, json: unknown, tookEffect: () => Promise<boolean>): Promise<void> {
    await this.once(() => this.send(path, { method: "POST", json }).then(() => true), tookEffect);
  }

  /** Like `postOnce`, and returns what was created. After a failure, `find` looks for it. */
  createOnce<Value>(
    path: string,
    json: unknown,
    shape: z.ZodType<Value>,
    find: () => Promise<Value | undefined>,
  ): Promise<Value> {
    return this.once(async () => this.read(await this.http.request(path, { method: "POST", json }), shape), find);
  }

  private async once<Value>(post: () => Promise<Value>, find: () => Promise<Value | undefined>): Promise<Value> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await post();
      } catch (error) {
        if (!(error instanceof HttpError && error.transient)) throw error;
        await this.wait(backoff(attempt));
        const found = await find();
        if (found) return found;
        if (attempt === POST_TRIES) throw error;
      }
    }
  }
}

export const USER = z.object({ login: z.string() });
const COMMENTS = z.array(z.object({ id: z.number(), body: z.string().nullish(), user: USER.nullable() }));

/** The token's account on GitHub or Gitea. `bot` is assumed for a CI job's own token, which may not ask. */
export async function whoAmI(rest: Rest, bot: string): Promise<string> {
  return (await rest.find("/user", USER, [401, 403]))?.login ?? bot;
}

/** Sets a commit status on GitHub or Gitea. Only a context's newest status counts, so one that arrives twice does no harm. */
export function postStatus(rest: Rest, repo: string, commit: string, { url, ...status }: CommitStatus): Promise<void> {
  const path = `${repo}/statuses/${encodeURIComponent(commit)}`;
  return rest.postOnce(path, { ...status, target_url: url }, async () => false);
}

/** Pull request comments, for which GitHub and Gitea have the same API. `repo` is `/repos/OWNER/NAME`. */
export function issueComments(
  rest: Rest,
  repo: string,
  bot: string,
): Pick<Forge, "comments" | "addComment" | "editComment"> {
  let me: string | undefined;

  async function comments(pull: number): Promise<Comment[]> {
    const all = await rest.list(`${repo}/issues/${pull}/comments`, COMMENTS);
    if (all.length > 0) me ??= await whoAmI(rest, bot);
    return all.map(({ id, body, user }) => ({ id, body: body ?? "", mine: user !== null && user.login === me }));
  }

  return {
    comments,
    async addComment(pull, body) {
      // Copies are counted, since the same text may already be there as a reply to an earlier command.
      const copies = async () => (await comments(pull)).filter((n) => n.mine && n.body.trim() === body.trim()).length;
      const before = await copies();
      await rest.postOnce(`${repo}/issues/${pull}/comments`, { body }, async () => (await copies()) > before);
    },
    editComment: (_pull, id, body) => rest.send(`${repo}/issues/comments/${id}`, { method: "PATCH", json: { body } }),
  };
}
