import { expect, test } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { awsEnv, fakeS3 } from "../support/fake-s3.js";
import { project, results } from "../support/project.js";

test("a server without conditional writes stores each run once", async () => {
  const [{ dir, commit }, { origin, objects }] = [project(), await fakeS3({ conditional: false })];
  commit();
  for (const said of ["Recorded", "Already recorded"]) {
    const ended = await pacegateAsync(["record", results(100), "--store", "s3://benchmarks"], dir, awsEnv(origin));
    expect([ended.status, ended.stdout + ended.stderr, objects.size]).toEqual([0, expect.stringContaining(said), 1]);
  }
});
