// Comments on a pull request, for which GitHub and Gitea answer the same calls.

import * as z from "zod";
import type { Forge, Note } from "./forge.js";
import type { Rest } from "./rest.js";

const USER = z.object({ login: z.string() });
const COMMENTS = z.array(z.object({ id: z.number(), body: z.string().nullish(), user: USER.nullable() }));

/** `repo` is `/repos/OWNER/NAME`. `bot` is the author for a CI job's own token, which may not ask who it is. */
export function issueNotes(rest: Rest, repo: string, bot: string): Pick<Forge, "notes" | "addNote" | "editNote"> {
  let me: string | undefined;

  async function whoAmI(): Promise<string> {
    const reply = await rest.http.request("/user");
    return reply.status === 403 || reply.status === 401 ? bot : rest.read(reply, USER).login;
  }

  async function notes(pull: number): Promise<Note[]> {
    const comments = await rest.list(`${repo}/issues/${pull}/comments`, COMMENTS);
    if (comments.length > 0) me ??= await whoAmI();
    return comments.map(({ id, body, user }) => ({ id, body: body ?? "", mine: user !== null && user.login === me }));
  }

  return {
    notes,
    async addNote(pull, body) {
      // Counted, since the same words may rightly be there already, as a reply to an earlier command.
      const copies = async () => (await notes(pull)).filter((n) => n.mine && n.body.trim() === body.trim()).length;
      const before = await copies();
      await rest.postOnce(`${repo}/issues/${pull}/comments`, { body }, async () => (await copies()) > before);
    },
    editNote: (_pull, id, body) => rest.send(`${repo}/issues/comments/${id}`, { method: "PATCH", json: { body } }),
  };
}
