import { expect, test } from "vitest";
import { FakeHub } from "../support/fake-hub.js";
import { objects, openAt, texts } from "./contract.js";

test("sends .gz files through LFS, whose storage never sees the token, and reports progress", async () => {
  const hub = await FakeHub.start();
  const steps: string[] = [];
  const store = await openAt(hub, { progress: (done, total) => steps.push(`${done}/${total}`) });
  await store.put(objects({ "a.gz": "a", "b.gz": "b" }));
  expect(await texts(store, ["a.gz", "b.gz"])).toEqual({ "a.gz": "a", "b.gz": "b" });
  expect(hub.leaked).toEqual([]);
  expect(steps).toEqual(["2/2", "1/2", "2/2"]);
});

test("keeps to the branch and folder that are named", async () => {
  const hub = await FakeHub.start();
  hub.branch = "ci/history";
  await (await openAt({ spec: `${hub.spec}@ci%2Fhistory/gpu/`, env: hub.env })).put(objects({ "runs/a": "a" }));
  expect([...hub.files.keys()]).toEqual(["gpu/runs/a"]);
  await expect((await openAt(hub)).list("runs/")).rejects.toThrow(/no branch main/);
});

test("makes one commit although its answer is lost", async () => {
  const hub = await FakeHub.start();
  hub.intercept = (request, response, answer) => {
    if (!request.url?.includes("/commit/")) return false;
    answer();
    response.writeHead(502).end();
    return true;
  };
  await (await openAt(hub)).put(objects({ a: "a" }));
  expect(hub.commits).toBe(1);
});

test("takes no other 404 for an absent file", async () => {
  const hub = await FakeHub.start();
  hub.intercept = (_, response) => Boolean(response.writeHead(404).end("Not found"));
  const store = await openAt(hub);
  await expect(store.list("runs/")).rejects.toThrow(/answered 404/);
  await expect(store.get(["runs/a"])).rejects.toThrow(/answered 404/);
});

test.for(["hf://datasets/team", "hf://datasets/team/name/../other"])("refuses %s", async (spec) => {
  const { env } = await FakeHub.start();
  await expect(async () => openAt({ spec, env })).rejects.toThrow(/hf:\/\/datasets\/OWNER\/NAME/);
});
