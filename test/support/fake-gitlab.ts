// Merge request 7 of project 42 on a GitLab on loopback, as doc/api/notes.md describes it.

import { serve } from "./server.js";

export const GITLAB_TOKEN = "token-of-the-project";
const BOT = 5;
const REQUEST = "/api/v4/projects/42/merge_requests/7";

export async function fakeGitLab() {
  const notes: { id: number; body: string; system: boolean; author: { id: number } }[] = [];
  const add = (body: string, author = BOT, system = false) =>
    notes.push({ id: notes.length + 1, body, system, author: { id: author } });
  /** `lostReplies` is how many posts take effect and then answer 502. */
  const state = { head: "", lostReplies: 0, readOnly: false, quickActions: [] as string[] };

  function page(url: URL): [number, unknown, Record<string, string>] {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
    const number = Number(url.searchParams.get("page") ?? 1);
    const sorted = url.searchParams.get("sort") === "asc" ? notes : notes.toReversed();
    url.searchParams.set("page", `${number + 1}`);
    const more = number * size < notes.length;
    const headers = { "x-next-page": more ? `${number + 1}` : "", ...(more && { link: `<${url}>; rel="next"` }) };
    return [200, sorted.slice((number - 1) * size, number * size), headers];
  }

  function answer(method: string, url: URL, body = ""): [number, unknown, Record<string, string>?] {
    const call = `${method} ${url.pathname}`;
    if (call === "GET /api/v4/user") return [200, { id: BOT, username: "project_42_bot" }];
    if (call === `GET ${REQUEST}`) return [200, { iid: 7, sha: state.head }];
    if (call === `GET ${REQUEST}/notes`) return page(url);
    if (state.readOnly) return [403, { error: "insufficient_scope" }];
    state.quickActions.push(...(body.replaceAll("\r", "").match(/^\/\w+/gm) ?? []));
    if (call === `POST ${REQUEST}/notes`) {
      add(body);
      return state.lostReplies-- > 0 ? [502, {}] : [201, notes.at(-1)];
    }
    const note = notes.find(({ id }) => call === `PUT ${REQUEST}/notes/${id}`);
    if (!note) return [404, { message: "404 Not found" }];
    return note.system || note.author.id !== BOT ? [403, {}] : [200, Object.assign(note, { body })];
  }

  const origin: string = await serve(({ method = "", url = "", headers }, response, sent) => {
    const [status, json, extra] =
      headers.authorization === `Bearer ${GITLAB_TOKEN}`
        ? answer(method, new URL(url, origin), JSON.parse(sent.toString() || "{}").body)
        : [401, { message: "401 Unauthorized" }];
    response.writeHead(status, extra).end(JSON.stringify(json));
  });
  const said = () => notes.filter(({ author, system }) => author.id === BOT && !system).map(({ body }) => body);
  return Object.assign(state, { api: `${origin}/api/v4`, notes, add, said });
}
