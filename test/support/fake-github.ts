// A GitHub on loopback. A request or a reply that departs from the OpenAPI description fails the test.

import type { IncomingMessage } from "node:http";
import { expect, onTestFinished } from "vitest";
import { repository } from "./git.js";
import { permits } from "./github-permissions.js";
import { type Answer, refusal, routes } from "./github-routes.js";
import { faultsOf, filled, findOperation, jsonSchemaOf, type Operation, requestFaults } from "./github-schema.js";
import { BOT, GitHubState, REPOSITORY, TOKENS } from "./github-state.js";
import { serve } from "./server.js";

export { BOT, FORK, REPOSITORY, TOKENS } from "./github-state.js";

export interface Trouble {
  /** Matched against "METHOD /path". */
  on: RegExp;
  status: number;
  message?: string;
  headers?: Record<string, string>;
  times?: number;
  /** The call takes effect, and only its reply is lost. */
  late?: boolean;
}

const USERS = { [TOKENS.actions]: BOT, [TOKENS.readOnly]: BOT, [TOKENS.personal]: "maintainer" };

function paged({ list = [], key, json }: Answer, url: URL): Answer {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const items = list.slice((page - 1) * size, page * size);
  const next = new URL(url);
  next.searchParams.set("page", `${page + 1}`);
  return {
    json: key ? { ...(json ?? { total_count: list.length }), [key]: items } : items,
    headers: page * size < list.length ? { link: `<${next}>; rel="next"` } : {},
  };
}

/** The description leaves out many errors that GitHub gives, so only a success must be listed in it. */
function conformed(operation: Operation, answer: Answer): Answer {
  const { status = 200 } = answer;
  if (status < 400 && !operation.responses[status]) throw new Error(`${status} is not one of its replies`);
  const schema = jsonSchemaOf(operation.responses[status]);
  if (!schema || answer.json === undefined) return answer;
  const json = filled(schema, answer.json);
  const faults = faultsOf(schema, json);
  if (faults.length > 0) throw new Error(`in the reply, ${faults}`);
  return { ...answer, json };
}

/** Commits, files and merge bases come from the git repository `origin`. */
export async function fakeGitHub(origin = repository()) {
  const hub = new GitHubState(origin);
  const calls: string[] = [];
  const faults: string[] = [];
  const troubles: Trouble[] = [];
  onTestFinished(() => expect(faults).toEqual([]));

  const blobs = await serve((request, response) => {
    if (request.headers.authorization) faults.push("the token was sent to the artifacts' host");
    response.end(hub.artifacts.find(({ id }) => request.url?.startsWith(`/${id}?`))?.bytes);
  });
  const handlers = routes(hub, blobs);

  function answer({ method = "", headers }: IncomingMessage, url: URL, sent: Buffer): Answer {
    const found = findOperation(method, url.pathname);
    const handle = found && handlers[found.id];
    if (!found || !handle) throw new Error("no such operation");
    const at = { ...Object.fromEntries(url.searchParams), ...found.path };
    const body = sent.length > 0 ? JSON.parse(sent.toString()) : undefined;
    const wrong = requestFaults(found.operation, at, body);
    if (wrong.length > 0) throw new Error(`in the request, ${wrong}`);
    const token = headers.authorization?.replace("Bearer ", "") ?? "";
    const granted = hub.jobTokens.get(token);
    const user = granted ? BOT : USERS[token];
    if (!user) return refusal(401, "Bad credentials");
    if (at.owner && `${at.owner}/${at.repo}` !== REPOSITORY.full_name) return refusal(404, "Not Found");
    const allowed = granted
      ? permits(granted, found.id, method, hub.isPrivate)
      : token !== TOKENS.readOnly || method === "GET";
    if (!allowed) return refusal(403, "Resource not accessible by integration");
    const given = handle({ at, body, user, accept: headers.accept ?? "" });
    return conformed(found.operation, given.list ? paged(given, url) : given);
  }

  function troubled(call: string, work: () => Answer): Answer {
    const trouble = troubles.find(({ on, times = 1 }) => times > 0 && on.test(call));
    if (!trouble) return work();
    trouble.times = (trouble.times ?? 1) - 1;
    if (trouble.late) work();
    const headers = trouble.headers ?? (trouble.status === 429 ? { "retry-after": "0" } : undefined);
    return { ...refusal(trouble.status, trouble.message ?? "Trouble"), headers };
  }

  const api: string = await serve((request, response, sent) => {
    const url = new URL(request.url ?? "", api);
    const call = `${request.method} ${url.pathname}`;
    calls.push(call + url.search);
    try {
      const { status = 200, headers, bytes, json } = troubled(call, () => answer(request, url, sent));
      response.writeHead(status, headers).end(bytes ?? JSON.stringify(json));
    } catch (error) {
      faults.push(`${call}: ${error}`);
      response.writeHead(400).end(JSON.stringify({ message: `${error}` }));
    }
  });

  return Object.assign(hub, {
    api,
    repository: REPOSITORY.full_name,
    token: TOKENS.actions,
    /** "METHOD /path?query" of each request. */
    calls,
    fail: (trouble: Trouble) => void troubles.push({ ...trouble }),
  });
}

export type FakeGitHub = Awaited<ReturnType<typeof fakeGitHub>>;
