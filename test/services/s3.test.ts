import { beforeAll, expect, test } from "vitest";
import { objects, openAt, storeContract, texts } from "../stores/contract.js";
import { deadServer, serve } from "../support/server.js";
import { startMinio } from "./minio.js";

let minioEnv: Record<string, string>;
let stores = 0;

beforeAll(async () => {
  const { env, stop } = await startMinio("benchmarks");
  minioEnv = env;
  return stop;
});

function place(env: Record<string, string> = {}, bucket = "benchmarks") {
  return { spec: `s3://${bucket}/ci/${++stores}`, env: { ...minioEnv, ...env } };
}

storeContract("S3", () => place(), {
  "it cannot be reached": {
    make: async () => place({ AWS_ENDPOINT_URL: await deadServer() }),
    says: /cannot be reached/,
  },
  "it refuses the key": { make: () => place({ AWS_SECRET_ACCESS_KEY: "a-revoked-key" }), says: /refused the cred/ },
  "the bucket is missing": { make: () => place({}, "typo"), says: /has no bucket typo/ },
});

test("takes no web page for an empty bucket", async () => {
  const page = await serve((_, response) => response.end("<html><body>Sign in</body></html>"));
  const store = await openAt(place({ AWS_ENDPOINT_URL: page }));
  await expect(store.list("runs/")).rejects.toThrow(/not a list of objects/);
});

test("fetches again an object that is cut short", async () => {
  let requests = 0;
  const flaky = await serve((_, response) => {
    response.writeHead(200, { "content-length": "5" });
    if (++requests === 1) response.write("wh", () => response.destroy());
    else response.end("whole");
  });
  expect(await texts(await openAt(place({ AWS_ENDPOINT_URL: flaky })), ["a"])).toEqual({ a: "whole" });
});

test("reports progress", async () => {
  const steps: string[] = [];
  const store = await openAt(place(), { progress: (done, total) => steps.push(`${done}/${total}`) });
  await store.put(objects({ a: "a" }));
  await store.get(["a", "b"]);
  expect(steps).toEqual(["1/1", "1/2", "2/2"]);
});
