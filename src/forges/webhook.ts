// An incoming webhook of Slack, or of a chat that takes Slack's messages.

import { HttpClient } from "../http/client.js";
import { HttpError } from "../http/reply.js";

/** Whoever knows the address can post, so errors call it `name`, and repeat nothing that the server said. */
export async function postToWebhook(name: string, address: string, text: string): Promise<void> {
  const url = URL.parse(address.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new HttpError(`${name} holds no http(s) address without a password. Copy the webhook's address again.`);
  const reply = await new HttpClient({ base: url.origin })
    .request(url, { method: "POST", json: { text } })
    .catch((error) => {
      const cause = error instanceof HttpError && error.brief;
      throw new HttpError(
        `the webhook ${name} did not accept the message${cause ? ` (${cause})` : ""}. Check its address.`,
      );
    });
  if (!reply.ok) throw new HttpError(`the webhook ${name} answered ${reply.status}. Check its address.`);
}
