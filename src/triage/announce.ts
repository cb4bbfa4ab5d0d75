// Telling the webhooks of what happened to an issue, once.

import { randomBytes } from "node:crypto";
import type { Issues } from "./issues.js";
import type { OwnIssue, State } from "./state.js";
import { chatText, type Event } from "./text.js";

export interface Message {
  /** The name of the variable that holds its address. */
  webhook: string;
  issue: number;
  text: string;
}

/** Sends messages to the webhooks, or in a dry run only collects them. */
export interface Chat {
  /** Throws if the webhook's variable is not set. */
  require(webhook: string): void;
  /** Waits for longer than another run takes from reading an issue to writing it. */
  pause(): Promise<void>;
  post(message: Message): Promise<void>;
}

/** What a webhook has still to hear. Only one that heard of an issue hears of its closing. */
function owedTo(webhook: string, { open, state }: OwnIssue): Event[] {
  const sent = state.sent[webhook] ?? {};
  if (!open) return state.closed && state.closed.why !== "duplicate" && sent.opened && !sent.closed ? ["closed"] : [];
  const events: Event[] = state.bisect?.commit ? ["opened", "bisected"] : ["opened"];
  return events.filter((event) => !sent[event]);
}

export function webhooksOf(issues: Issues, issue: OwnIssue): string[] {
  const [{ state }, finding] = [issue, issues.findings.of(issue)];
  const routed = finding.groups.length > 0 || finding.stopped ? issues.route(state, finding).webhooks : [];
  return [...new Set([...routed, ...Object.keys(state.sent)])];
}

/**
 * A forge has no locks. So a run first writes its own mark into the issue, and sends only if the mark is still there
 * after a pause. If the webhook then fails, the mark is taken out, and the next run tries again.
 */
export async function announce(issues: Issues, known: OwnIssue, webhook: string, chat: Chat): Promise<void> {
  let issue = known;
  for (const event of owedTo(webhook, issue)) {
    chat.require(webhook);
    const mark = randomBytes(4).toString("hex");
    const markIn = ({ sent }: State) => sent[webhook]?.[event];
    const marked = (state: State, run: string): State => ({
      ...state,
      sent: { ...state.sent, [webhook]: { ...state.sent[webhook], [event]: run } },
    });
    issue = await issues.update(issue, (state) => marked(state, markIn(state) || mark));
    if (markIn(issue.state) !== mark) continue;
    try {
      await chat.pause();
      issue = await issues.reload(issue);
      if (markIn(issue.state) !== mark) continue;
      await chat.post({ webhook, issue: issue.number, text: chatText(event, issue, issues.findings.of(issue)) });
    } catch (error) {
      await issues.update(issue, (state) => (markIn(state) === mark ? marked(state, "") : state));
      throw error;
    }
  }
}
