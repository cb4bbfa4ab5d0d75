// The library's signal ends a store's requests, and its waits between them.

import { expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { ENV } from "../support/cli.js";
import { awsEnv } from "../support/fake-s3.js";
import { git, repository } from "../support/git.js";
import { type Handler, serve } from "../support/server.js";

const STORES: Record<string, (origin: string) => Record<string, string>> = {
  "s3://benchmarks": awsEnv,
  "hf://datasets/team/benchmarks": (origin) => ({ HF_ENDPOINT: origin, HF_TOKEN: "token" }),
  "artifacts:history": (origin) => ({ GITHUB_API_URL: origin, GITHUB_REPOSITORY: "team/app", GITHUB_TOKEN: "token" }),
};

const SERVERS: Record<string, Handler> = {
  "never answers": () => {},
  "stops in the middle of an answer": (_, response) => response.writeHead(200).write("<"),
};

/** A project whose signal aborts soon after the server's handler calls `abort`. */
async function opened(store: string, handlerOf: (abort: () => void) => Handler) {
  const controller = new AbortController();
  const origin = await serve(handlerOf(() => setTimeout(() => controller.abort(), 50)));
  const cwd = repository({ "speed.csv": "name,ms\ngemm,100\n" });
  git(cwd, "add", ".");
  git(cwd, "commit", "-q", "-m", "start");
  const config = { store, suites: { bench: { command: "cat speed.csv" } } };
  const { signal } = controller;
  return { signal, project: await openProject({ cwd, config, signal, env: { ...ENV, ...STORES[store](origin) } }) };
}

async function expectAborted(store: string, handle: Handler) {
  const { project, signal } = await opened(store, (abort) => (...request) => {
    abort();
    handle(...request);
  });
  const error = await project.check(["speed.csv"]).catch((thrown) => thrown);
  expect(error).toBe(signal.reason);
}

for (const [behaviour, handle] of Object.entries(SERVERS)) {
  test.each(Object.keys(STORES))(`%s ${behaviour}`, (store) => expectAborted(store, handle), 15_000);
}

test.each(Object.keys(STORES).slice(1))(
  "%s asks to wait for minutes",
  (store) => expectAborted(store, (_, response) => response.writeHead(429, { "retry-after": "200" }).end()),
  15_000,
);

test("a run that is aborted while it records still returns what it measured", async () => {
  const { project } = await opened("s3://benchmarks", (abort) => (request, response) => {
    if (request.method === "PUT") return abort();
    response.end("<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>");
  });
  expect(await project.run({ record: true })).toMatchObject({
    exitCode: 130,
    run: { measurements: [{ benchmark: "gemm" }] },
    warnings: [expect.stringContaining("may not be recorded")],
  });
}, 15_000);
