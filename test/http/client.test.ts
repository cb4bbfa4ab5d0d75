import { expect, test } from "vitest";
import { type ClientOptions, HttpClient } from "../../src/http/client.js";
import { textOf } from "../../src/http/reply.js";
import { type Handler, serve } from "../support/server.js";

const TOKEN = "plain-words";
const DATE = "Thu, 01 Jan 2026 00:00:00 GMT";
const cut: Handler = (request) => request.socket.destroy();

function answer(status: number, headers: Record<string, string> = {}, body = ""): Handler {
  return (_, response) => response.writeHead(status, headers).end(body);
}

/** A client of a server that goes through these handlers, and stays with the last. */
async function scripted(handlers: Handler[], options: Partial<ClientOptions> = {}) {
  const tokens: unknown[] = [];
  const waits: number[] = [];
  const base = await serve((request, response, body) => {
    const count = tokens.push(request.headers.authorization);
    handlers[Math.min(count, handlers.length) - 1]?.(request, response, body);
  });
  const http = new HttpClient({ base, token: TOKEN, sleep: async (wait) => void waits.push(wait), ...options });
  return { http, base, tokens, waits };
}

test("repeats a read after a 5xx, a cut connection and a cut body", async () => {
  const half: Handler = (_, response) =>
    response.writeHead(200, { "content-length": "9" }).write("ha", () => response.destroy());
  const { http } = await scripted([answer(503), cut, half, answer(200, {}, "whole")]);
  expect(textOf(await http.request("/"))).toBe("whole");
});

test("gives up after four tries, and shows no token", async () => {
  const { http, tokens } = await scripted([answer(500, {}, `bad ${TOKEN}`)]);
  expect(http.failure(await http.request("/a?signature=1")).message).toMatch(/\/a answered 500: bad \*\*\*$/);
  expect(tokens).toHaveLength(4);
});

test("never repeats a POST that may have taken effect", async () => {
  const { http, tokens } = await scripted([answer(502), cut, answer(200)]);
  expect((await http.request("/", { method: "POST", json: {} })).status).toBe(502);
  await expect(http.request("/", { method: "POST", json: {} })).rejects.toThrow(/no answer/);
  expect(tokens).toHaveLength(2);
});

test.for<[Handler, number]>([
  [answer(429, { "retry-after": "7" }), 7],
  [answer(403, { "retry-after": "Thu, 01 Jan 2026 00:00:08 GMT", date: DATE }), 8],
  [answer(403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Date.parse(DATE) / 1000 + 9}`, date: DATE }), 9],
  [answer(429, { ratelimit: '"api";r=0;t=10' }), 10],
  [answer(403, {}, "You have exceeded a secondary rate limit"), 60],
])("waits out rate limit %#, even for a POST", async ([limit, seconds]) => {
  const { http, waits } = await scripted([limit, answer(201)]);
  expect((await http.request("/", { method: "POST" })).status).toBe(201);
  expect(waits.map((wait) => Math.floor(wait / 1000))).toEqual([seconds]);
});

test("waits neither for a missing permission nor for an hour", async () => {
  const { http, waits } = await scripted([answer(403), answer(429, { "retry-after": "3600" })]);
  expect((await http.request("/")).status).toBe(403);
  await expect(http.request("/")).rejects.toThrow(/try again in 3600 s/);
  expect(waits).toEqual([]);
});

test("follows pages and redirects, and keeps the token to its own origin", async () => {
  const other = await scripted([answer(200, { link: '</3>; rel="next"' }, "2"), answer(200, {}, "3")]);
  const { http, tokens } = await scripted([
    answer(200, { link: '</9>; rel="last", </2>; rel="next"' }, "1"),
    answer(302, { location: `${other.base}/2` }),
  ]);
  const pages = [];
  for await (const page of http.pages("/1")) pages.push(textOf(page));
  expect(pages).toEqual(["1", "2", "3"]);
  expect(tokens).toEqual([`Bearer ${TOKEN}`, `Bearer ${TOKEN}`]);
  expect(other.tokens).toEqual([undefined, undefined]);
});

test.for<[Handler, Partial<ClientOptions>, RegExp]>([
  [() => {}, { timeout: 50 }, /waited 0.05 s/],
  [answer(200, {}, "x".repeat(11)), { maxBytes: 10 }, /limit of 10 bytes/],
  [answer(302, { location: "/" }), {}, /redirects more than/],
  [answer(200, { link: '</>; rel="next"' }), {}, /do not end/],
])("stops a server that would go on (%#)", async ([handler, options, says]) => {
  const { http } = await scripted([handler], options);
  await expect(async () => {
    for await (const page of http.pages("/")) expect(page.ok).toBe(true);
  }).rejects.toThrow(says);
});

test("refuses a token with a line break, without showing it", async () => {
  await expect(scripted([], { token: "half\nrest" })).rejects.toThrow(/^the token for \S+ holds a space/);
});
