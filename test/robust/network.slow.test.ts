import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { FakeHub } from "../support/fake-hub.js";
import { project, results } from "../support/project.js";

const FAULTS: Record<string, (response: ServerResponse) => unknown> = {
  "a cut connection": (response) => response.destroy(),
  "a cut body": (response) => response.writeHead(200, { "content-length": 99 }).write("[", () => response.destroy()),
  "a cut body of no stated length": (response) => response.socket?.end("HTTP/1.0 200 OK\r\n\r\n["),
  "429": (response) => response.writeHead(429, { "retry-after": "0" }).end(),
  "500": (response) => response.writeHead(500).end(),
};

test.each(Object.entries(FAULTS))("%s that lasts is no pass, and loses nothing", async (_, fault) => {
  const [hub, { dir, commit }] = [await FakeHub.start(), project()];
  const call = (...args: string[]) => pacegateAsync([...args, "--store", hub.spec], dir, hub.env);
  commit();
  expect((await call("record", results(100))).status).toBe(0);
  const stored = new Map(hub.files);
  commit();
  // The store can be listed, which must not make it seem empty.
  hub.intercept = (request, response) => {
    const hit = /\/(resolve|commit)\//.test(request.url ?? "");
    if (hit) fault(response);
    return hit;
  };
  const ends = await Promise.all([call("check", results(100), "--base", "HEAD~"), call("record", results(101))]);
  for (const end of ends) expect(end).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(/^error/) });
  expect(ends[0].stderr).not.toContain("damaged");
  expect(hub.files).toEqual(stored);
});
