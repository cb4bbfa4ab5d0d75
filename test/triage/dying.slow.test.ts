import { expect, test } from "vitest";
import { onGitHub, watched } from "../support/nights.js";
import { serve } from "../support/server.js";

test("a run that dies after any of its requests leaves the next with one issue, and repeats no message", async () => {
  const { forge, chat, hook, attempt, triage, nights, regress } = await watched(onGitHub);
  let left = 0;
  /** After `left` requests, nothing that the run does has an effect, and it hears no more. */
  const dyingBefore = (address: string) =>
    serve(async ({ method, url, headers: { authorization = "" } }, response, body) => {
      const sent = { method, headers: { authorization }, body: body.length > 0 ? body : undefined };
      const reply = --left >= 0 ? await fetch(new URL(url ?? "", address), sent) : undefined;
      if (reply && left > 0) response.writeHead(reply.status).end(await reply.text());
      else response.writeHead(400).end();
    });
  const mortal = { GITHUB_API_URL: await dyingBefore(forge.api), PACEGATE_WEBHOOK: await dyingBefore(chat.address) };

  async function dieEverywhere(open: boolean): Promise<void> {
    const [start, heard] = [structuredClone(forge.issues), [] as number[]];
    for (let requests = 1, survived = false; !survived; requests++) {
      [forge.issues, chat.texts, left] = [structuredClone(start), [], requests];
      survived = (await attempt([], mortal)).status === 0;
      await triage([], hook);
      expect(forge.issues, `after ${requests} requests`).toMatchObject([{ open }]);
      heard.push(chat.texts.length);
    }
    // A message is lost only between marking it as sent and sending it, which is two requests.
    expect(heard.join("")).toMatch(/^1{4,}001+$/);
  }

  await regress();
  await dieEverywhere(true);
  await nights(4, 100);
  await dieEverywhere(false);
}, 300_000);
