// A proxy on loopback that breaks one request of a command, and a sweep that has it break each in turn.

import { once } from "node:events";
import { request as forward, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { scratch } from "./scratch.js";
import { serve } from "./server.js";

interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer;
}

/** The request takes effect only if `pass` is called. */
type Fault = (response: ServerResponse, pass: () => Promise<Answer>) => unknown;

const half = (body: Buffer) => body.subarray(0, body.length >> 1);

const FAULTS = {
  "a cut connection": (response) => response.destroy(),
  "a lost answer": (response, pass) => pass().then(() => response.destroy()),
  "429": (response) => response.writeHead(429, { "retry-after": "0" }).end(),
  async "a cut body"(response, pass) {
    const { status, headers, body } = await pass();
    response.writeHead(status, { ...headers, "content-length": body.length || 1 }).flushHeaders();
    response.write(half(body), () => response.socket?.end());
  },
  "500": (response) => response.writeHead(500).end(),
  "500 after the work": (response, pass) => pass().then(() => response.writeHead(500).end()),
  // As behind an HTTP/1.0 proxy, where a cut looks like the end.
  async "a cut body of no stated length"(response, pass) {
    const { status, headers, body } = await pass();
    response.useChunkedEncodingByDefault = false;
    response.writeHead(status, { ...headers, connection: "close" }).end(half(body));
  },
} satisfies Record<string, Fault>;

export interface Trial {
  /** Matched against what `requests` lists. */
  on: string | RegExp;
  /** How many such requests pass first. */
  after?: number;
  fault: keyof typeof FAULTS;
  /** Every repeat of the request fails too. */
  lasting: boolean;
}

const NAMES = Object.keys(FAULTS) as Trial["fault"][];

/** `git push` then waits for itself, until the store's limit of 300 s. */
const deadlocksGit = (on: string, fault: string) => on === "POST /git-receive-pack" && fault.endsWith("stated length");

function everyTrial(sorted: string[]): Trial[] {
  return sorted.flatMap((on, at) =>
    NAMES.filter((fault) => !deadlocksGit(on, fault)).flatMap((fault) =>
      [false, true].map((lasting) => ({ on, after: at - sorted.indexOf(on), fault, lasting })),
    ),
  );
}

function trialsInTurn(requests: string[]): Trial[] {
  return [...new Set(requests)].map((on, at) => ({
    on,
    fault: NAMES[at % NAMES.length] ?? "500",
    lasting: at % 2 === 0,
  }));
}

/** Whether a retry is owed: the fault passes, and HTTP shows that it is one. */
export function mendable(trial?: Trial): boolean {
  return !trial?.lasting && trial?.fault !== "a cut body of no stated length";
}

/** Shortens the waits between tries, and none of the time limits. */
const HURRY = `
const short = (ms) => (ms <= 8000 ? ms / 100 : ms);
const [promises, { setTimeout: later }] = [require("node:timers/promises"), globalThis];
const { setTimeout: sleep } = promises;
promises.setTimeout = (ms, ...rest) => sleep(short(ms), ...rest);
globalThis.setTimeout = (call, ms, ...rest) => later(call, rest.length > 0 ? ms : short(ms), ...rest);`;

export class FaultyNetwork {
  /** "METHOD /path?query", with git's command and without what differs from run to run. */
  requests: string[] = [];
  /** For the command. */
  readonly env = { no_proxy: "127.0.0.1", NODE_OPTIONS: `--require ${join(scratch({ "h.cjs": HURRY }), "h.cjs")}` };
  #trial?: Trial;

  /** The address that stands for the server at `origin`. The hosts that it redirects to are behind the proxy too. */
  before(origin: string): Promise<string> {
    return serve(async (request, response, sent) => {
      const pass = () => this.#pass(origin, request, sent);
      const fault = this.#faultFor(request, sent);
      if (fault) return FAULTS[fault](response, pass);
      const { status, headers, body } = await pass();
      return response.writeHead(status, headers).end(body);
    });
  }

  arm(trial?: Trial): void {
    [this.#trial, this.requests] = [trial, []];
  }

  /**
   * Calls `attempt` on a sound network, and then with a fault at each different request that fits `usually`.
   * With EVERY_FAULT set, it tries each fault at each request, both passing and lasting, which takes minutes.
   */
  async sweep(attempt: (trial?: Trial) => Promise<void>, usually = /^/): Promise<void> {
    this.arm();
    await attempt();
    const made = this.requests.toSorted();
    const trials = process.env.EVERY_FAULT ? everyTrial(made) : trialsInTurn(made.filter((one) => usually.test(one)));
    expect(trials).not.toEqual([]);
    for (const trial of trials) {
      this.arm(trial);
      await attempt(trial);
    }
  }

  #faultFor({ method, url = "" }: IncomingMessage, sent: Buffer): Trial["fault"] | undefined {
    const command = /^\w{4}command=([a-z-]*[a-z])/.exec(sent.toString("latin1", 0, 30))?.[1] ?? "";
    const call = `${method} ${url.replace(/-\w+-\w+\.json\.gz|(?<=(comments|check-runs)\/)\d+/, "")} ${command}`.trim();
    this.requests.push(call);
    const { on, after = 0, fault, lasting } = this.#trial ?? {};
    const fits = (one: string) => (on instanceof RegExp ? on.test(one) : one === on);
    const earlier = this.requests.filter(fits).length - 1;
    return fits(call) && (earlier === after || (lasting && earlier > after)) ? fault : undefined;
  }

  async #pass(origin: string, { method, url, headers: asked }: IncomingMessage, sent: Buffer): Promise<Answer> {
    const [reply] = await once(forward(origin + url, { method, headers: asked, agent: false }).end(sent), "response");
    const { connection: _c, "transfer-encoding": _t, "content-length": _l, ...headers } = reply.headers;
    const body = await buffer(reply);
    if (headers.location) {
      const { origin: other, pathname, search } = new URL(headers.location);
      headers.location = (await this.before(other)) + pathname + search;
    }
    return { status: reply.statusCode, headers, body };
  }
}
