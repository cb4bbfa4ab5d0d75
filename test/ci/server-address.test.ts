import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { withJobToken } from "../../src/ci/credentials.js";
import { scratch } from "../support/scratch.js";

test.each(["https://gitea.example.test", "https://gitea.example.test/"])(
  "git finds the job's token for %s",
  (server) => {
    const env = withJobToken({
      PATH: process.env.PATH,
      GITHUB_SERVER_URL: server,
      GITHUB_REPOSITORY: "acme/app",
      GITHUB_TOKEN: "sesame",
    });
    const args = ["config", "--get-urlmatch", "http.extraheader", "https://gitea.example.test/acme/app"];
    expect(execFileSync("git", args, { cwd: scratch(), env, encoding: "utf8" })).toContain(
      btoa("x-access-token:sesame"),
    );
  },
);
