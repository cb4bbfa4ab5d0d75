// S3 is held to the same contract in test/services.

import { join } from "node:path";
import { FakeHub } from "../support/fake-hub.js";
import { git } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { deadServer, serve } from "../support/server.js";
import { storeContract } from "./contract.js";

storeContract("folder", () => ({ spec: join(scratch(), "history") }), {
  "it is a file": { make: () => ({ spec: join(scratch({ history: "text" }), "history") }), says: /the store/ },
});

const PASSWORD = "a-password-in-the-address";

function gitAt(checkout: string, address: string) {
  git(checkout, "remote", "set-url", "origin", `${address.replace("//", `//ci:${PASSWORD}@`)}/repository.git`);
  return { spec: "git:history", env: { REMOTE_SECRET: PASSWORD } };
}

storeContract("git", () => ({ spec: "git:history" }), {
  "it cannot be reached": { make: async (checkout) => gitAt(checkout, await deadServer()), says: /the store/ },
  "it refuses the token": {
    make: async (checkout) => gitAt(checkout, await serve((_, response) => response.writeHead(403).end())),
    says: /the store/,
  },
});

async function hubWith(env: Record<string, string> = {}, spec?: string) {
  const hub = await FakeHub.start();
  return { spec: spec ?? `${hub.spec}/ci/history`, env: { ...hub.env, ...env } };
}

storeContract("Hub", () => hubWith(), {
  "it cannot be reached": { make: async () => hubWith({ HF_ENDPOINT: await deadServer() }), says: /cannot be reached/ },
  "it refuses the token": { make: () => hubWith({ HF_TOKEN: "a-revoked-token" }), says: /refused HF_TOKEN/ },
  "the dataset is missing": { make: () => hubWith({}, "hf://datasets/team/typo"), says: /dataset does not exist/ },
});
