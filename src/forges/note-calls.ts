// What GitLab's and Gitea's clients share.

import type { Call, HttpClient } from "../http/client.js";
import { HttpError, jsonOf, type Reply, shown, textOf } from "../http/reply.js";
import { backoff, sleep } from "../http/waiting.js";
import { Forbidden, type Note, TooLong } from "./forge.js";

const TRIES = 3;

function checked(client: HttpClient, reply: Reply): unknown {
  if (reply.ok) return reply.body.length > 0 ? jsonOf(reply) : undefined;
  const error = client.failure(reply);
  if (reply.status === 401 || reply.status === 403) throw new Forbidden(error.message);
  const tooLong = reply.status === 413 || (reply.status < 500 && /too long/i.test(textOf(reply)));
  throw tooLong ? new TooLong(error.message) : error;
}

export async function ask<T>(client: HttpClient, path: string, call?: Call): Promise<T> {
  return checked(client, await client.request(path, call)) as T;
}

export async function askAll<T>(client: HttpClient, path: string): Promise<T[]> {
  const items: T[] = [];
  for await (const reply of client.pages(path)) {
    const page = checked(client, reply);
    if (!Array.isArray(page)) throw new HttpError(`${shown(reply.url)} did not answer with a list; check the address`);
    items.push(...page);
  }
  return items;
}

/** A post that broke may have taken effect, so the notes are read before it is sent again. */
export async function postOnce(body: string, post: () => Promise<unknown>, notes: () => Promise<Note[]>) {
  for (let attempt = 1; ; attempt++) {
    try {
      await post();
      return;
    } catch (error) {
      if (!(error instanceof HttpError && error.transient)) throw error;
      await sleep(backoff(attempt));
      if ((await notes()).some((note) => note.mine && note.body.trim() === body.trim())) return;
      if (attempt === TRIES) throw error;
    }
  }
}
