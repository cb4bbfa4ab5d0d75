import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { hosted } from "../support/actions/hosted.js";
import { pacegate } from "../support/cli.js";
import { repository } from "../support/git.js";
import { fakeChat } from "../support/nights.js";
import { gateFiles, initialised, workflowsIn } from "../support/workflows.js";

const BENCH = {
  "bench.sh": 'test -z "$PACEGATE_WEBHOOK$GITHUB_TOKEN" && echo name,ms && echo "render,$(cat ms)"',
  ms: "100",
};
const SUITE = "suites:\n  bench: { command: sh bench.sh, results: stdout, paired: never }\n";

test("the workflow that init writes opens an issue from an artifacts: store, and bisects it", async () => {
  const chat = await fakeChat();
  const files = { ...BENCH, ...gateFiles({ "pacegate.yml": `store: artifacts:history\n${SUITE}` }, "--triage") };
  const hub = await hosted({ files, secrets: { PACEGATE_WEBHOOK: chat.address } });
  for (let night = 0; night < 8; night++) await hub.pushToMain();
  const pull = await hub.openPull({ files: { ms: "130" } });
  await pull.merge("squash");
  for (let night = 0; night < 3; night++) await hub.pushToMain();

  const [run] = await hub.schedule("17 6 * * *");
  expect(run.conclusion, run.log).toBe("success");
  expect(hub.issues).toMatchObject([{ body: expect.stringMatching(/first slow commit.*came with #1\./s) }]);
  expect(chat.texts).toHaveLength(2);
}, 400_000);

test("each machine bisects on its own runner, and every webhook gets its secret", () => {
  const config = `${SUITE}ci: { runners: { h100: gpu, cpu: plain } }\ntriage: { rules: [{ webhook: PACEGATE_WEBHOOK_GPU }] }\n`;
  const { jobs } = parse(workflowsIn(initialised({ "pacegate.yml": config }, "--triage"))["pacegate-triage.yml"]);
  const placed = Object.values(jobs).map((job) => [job["runs-on"], job.steps.at(-1).with.machine]);
  expect(placed).toEqual([
    ["ubuntu-latest", undefined],
    [["gpu"], "h100"],
    [["plain"], "cpu"],
  ]);
  expect(Object.keys(jobs.triage.steps.at(-1).env)).toEqual(["PACEGATE_WEBHOOK", "PACEGATE_WEBHOOK_GPU"]);
});

test("on GitLab it is a job of scheduled pipelines, and needs a store", () => {
  expect(pacegate(["init", "--gitlab", "--triage"], repository()).stderr).toContain("Name a store");
  const folder = initialised({}, "--gitlab", "--triage", "--store", "s3://perf/runs");
  expect(parse(readFileSync(join(folder, ".gitlab/pacegate-triage.yml"), "utf8"))["pacegate-triage"]).toMatchObject({
    rules: [{ if: expect.stringContaining('"schedule"') }],
    script: ["node .gitlab/pacegate/pacegate.mjs triage --budget 30m"],
  });
});
