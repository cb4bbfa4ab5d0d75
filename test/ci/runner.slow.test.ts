// The tests' own runner of workflows. A story proves little unless the runner refuses what GitHub refuses.

import { expect, test } from "vitest";
import { stringify } from "yaml";
import { hosted } from "../support/actions/hosted.js";
import { scratch } from "../support/scratch.js";

/** An expression. */
const x = (source: string) => `\${{ ${source} }}`;
const CHECKOUT = { uses: "actions/checkout@v6" };

/** Calls the API with the job's token, and prints the reply's status. */
const CALL = `const [method, path, body] = process.argv.slice(2);
  const { GITHUB_API_URL, TOKEN } = process.env;
  fetch(GITHUB_API_URL + "/repos/acme/app/" + path, { method, body, headers: { authorization: "Bearer " + TOKEN } })
    .then((reply) => console.log("status", reply.status));`;

function call(method: string, path: string, body?: object) {
  const env = { CALL, TOKEN: x("github.token") };
  return { env, run: `echo "$CALL" | node - ${method} "${path}" ${body ? `'${JSON.stringify(body)}'` : ""}` };
}

const job = (steps: object[], more: object = {}) => ({ "runs-on": "ubuntu-latest", ...more, steps });
const workflow = (name: string, on: unknown, jobs: object, more: object = {}) => ({
  [`.github/workflows/${name}.yml`]: stringify({ name, on, ...more, jobs }, { aliasDuplicateObjects: false }),
});
const action = (runs: object, more: object = {}) => stringify({ name: "a", description: "a", ...more, runs });

test("a job's token does only what its permissions allow, and a fork's only reads", async () => {
  const post = call("POST", "statuses/$GITHUB_SHA", { state: "success", context: "posted" });
  const push = { run: "git push origin HEAD:refs/heads/pushed" };
  const jobs = {
    blind: job([CHECKOUT]),
    reader: job([CHECKOUT, post, push], { permissions: { contents: "read" } }),
    writer: job([CHECKOUT, post, push], { permissions: { contents: "write", statuses: "write" } }),
    forgetful: job([{ ...CHECKOUT, with: { "persist-credentials": false } }, { run: "git fetch origin" }], {
      permissions: { contents: "read" },
    }),
  };
  const hub = await hosted({
    files: workflow("w", { push: { branches: ["main"] }, pull_request: null }, jobs, { permissions: {} }),
  });
  const [run] = await hub.pushToMain();
  expect(run.results, run.log).toEqual({
    blind: "failure",
    reader: "failure",
    writer: "success",
    forgetful: "failure",
  });
  expect(run.job("reader").log).toContain("status 403");
  expect([hub.status(hub.main(), "posted"), hub.status(hub.main(), "reader")]).toEqual(["success", "failure"]);

  const { runs } = await hub.openPull({ fork: true });
  expect(runs[0].job("writer")).toMatchObject({ result: "failure", log: expect.stringContaining("status 403") });
});

test.each([
  ["an unknown key", job([{ run: "true", shel: "bash" }]), /Unexpected value 'shel'/],
  ["a context that is not there", job([{ run: "true" }], { if: "secrets.A" }), /Unrecognized named-value: 'secrets'/],
  ["a need that is not there", job([{ run: "true" }], { needs: "b" }), /is not valid/],
  ["an unmapped action", job([{ uses: "some/action@v1" }]), /maps no folder/],
  ["an action for Node 20", job([CHECKOUT, { uses: "./old" }]), /declares node20/],
])("%s is refused", async (_, a, message) => {
  const files = { ...workflow("w", "push", { a }), "old/action.yml": action({ using: "node20", main: "a.js" }) };
  await expect((await hosted({ files })).pushToMain()).rejects.toThrow(message);
});

test("outputs pass through JavaScript and composite actions into a matrix", async () => {
  const tools = scratch({
    "list/action.yml": action(
      { using: "node24", main: "main.cjs" },
      { inputs: { last: { default: x("github.ref_name") } } },
    ),
    "list/main.cjs": `const { GITHUB_OUTPUT, INPUT_LAST, ACTIONS_RUNTIME_TOKEN } = process.env;
      const list = JSON.stringify([Boolean(ACTIONS_RUNTIME_TOKEN), INPUT_LAST], null, 1);
      require("fs").appendFileSync(GITHUB_OUTPUT, "list<<END\\n" + list + "\\nEND\\n");`,
  });
  const composite = { using: "composite", steps: [{ id: "inner", uses: "acme/tools/list@v1" }] };
  const jobs = {
    a: job([CHECKOUT, { id: "s", uses: "./outer" }], { outputs: { list: x("steps.s.outputs.list") } }),
    b: job(
      [
        {
          run: `echo "ITEM=${x("matrix.item")}$ACTIONS_RUNTIME_TOKEN" >>"$GITHUB_ENV"; false`,
          "continue-on-error": true,
        },
        { run: 'echo "$ITEM" | tee item >>"$GITHUB_STEP_SUMMARY"' },
        { uses: "actions/upload-artifact@v7", with: { name: "same", path: "item" } },
      ],
      { needs: "a", strategy: { matrix: { item: x("fromJSON(needs.a.outputs.list)") } } },
    ),
    c: job([{ run: "true" }], { needs: "b" }),
  };
  const outer = action(composite, { outputs: { list: { description: "a", value: x("steps.inner.outputs.list") } } });
  const files = { ...workflow("w", "push", jobs), "outer/action.yml": outer };
  const [run] = await (await hosted({ files, actions: { "acme/tools@v1": tools } })).pushToMain();
  expect(
    run.jobs.map(({ name, result, summary }) => [name, result, summary]),
    run.log,
  ).toEqual([
    ["a", "success", ""],
    ["b (true)", "success", "true\n"],
    ["b (main)", "failure", "main\n"],
    ["c", "skipped", ""],
  ]);
  expect(run.job("b (main)").log).toContain("already exists");
});

test("git distrusts the checkout in a container, and an Enterprise host takes no artifact", async () => {
  const jobs = {
    contained: job([CHECKOUT, { run: "git status" }], { container: "debian" }),
    upload: job([{ run: "touch a" }, { uses: "actions/upload-artifact@v7", with: { path: "a" } }]),
    named: job([CHECKOUT, { run: 'git fetch "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"' }]),
  };
  const hub = await hosted({ files: workflow("w", "push", jobs), enterprise: true });
  const [run] = await hub.pushToMain();
  expect(run.job("contained").log).toContain("dubious ownership");
  expect(run.results, run.log).toEqual({ contained: "failure", upload: "failure", named: "success" });
});

test("secrets are withheld from forks and Dependabot, and an environment's from other branches", async () => {
  const show = [{ run: `echo "[${x("secrets.KEY")}]"` }];
  const files = workflow("w", "pull_request", { plain: job(show), guarded: job(show, { environment: "store" }) });
  const hub = await hosted({ files, secrets: { KEY: "key" }, environments: { store: { branches: ["main"] } } });
  const seen = [];
  for (const options of [{}, { fork: true }, { actor: "dependabot[bot]" }]) {
    const [run] = (await hub.openPull(options)).runs;
    seen.push(/^\[.*/m.exec(run.job("plain").log)?.[0]);
    expect(run.results.guarded).toBe("failure");
  }
  expect(seen).toEqual(["[key]", "[]", "[]"]);
});

test("a cancelled run goes on with the jobs that ask for it, and the API runs it again", async () => {
  const ok = [{ run: "true" }];
  const jobs = { a: job(ok), b: job(ok, { needs: "a" }), c: job(ok, { needs: "b", if: "cancelled()" }) };
  const retry = [
    call("POST", `actions/runs/${x("github.event.workflow_run.id")}/rerun`),
    call("POST", "actions/workflows/asked.yml/dispatches", { ref: "main" }),
  ];
  const after = job(retry, {
    if: "github.event.workflow_run.conclusion == 'cancelled'",
    permissions: { actions: "write" },
  });
  const files = {
    ...workflow("w", "push", jobs),
    ...workflow("after", { workflow_run: { workflows: ["w"], types: ["completed"] } }, { after }),
    ...workflow("asked", { workflow_dispatch: null, schedule: [{ cron: "0 3 * * *" }] }, { a: job(ok) }),
  };
  const hub = await hosted({ files });
  hub.cancelAt("a");
  const runs = await hub.pushToMain();
  expect(runs.map(({ name, attempt, results }) => [name, attempt, results])).toEqual([
    ["w", 1, { a: "cancelled", b: "cancelled", c: "success" }],
    ["after", 1, { after: "success" }],
    ["w", 2, { a: "success", b: "success", c: "skipped" }],
    ["after", 1, { after: "skipped" }],
    ["asked", 1, { a: "success" }],
  ]);
  expect(await hub.schedule()).toMatchObject([{ name: "asked", event: "schedule" }]);
});

test("only the failed jobs run again, if that is asked", async () => {
  const jobs = { a: job([{ run: "true" }]), b: job([{ run: 'test "$GITHUB_RUN_ATTEMPT" = 2' }], { needs: "a" }) };
  const hub = await hosted({ files: workflow("w", "push", jobs) });
  const [first] = await hub.pushToMain();
  const [second] = await hub.rerun(first, { failedOnly: true });
  expect([first.conclusion, second.conclusion]).toEqual(["failure", "success"]);
  expect(second.job("a")).toBe(first.job("a"));
});

test("a pull request is tested as a merge, and in the queue on top of the entry ahead", async () => {
  const list = job([CHECKOUT, { run: 'echo *.txt >"$GITHUB_STEP_SUMMARY"' }]);
  const on = { pull_request: null, merge_group: null, push: { branches: ["main"] } };
  const hub = await hosted({ files: workflow("w", on, { list }) });
  const seen = (runs: { jobs: { summary: string }[] }[]) => runs.map(({ jobs }) => jobs[0].summary.trim());
  const a = await hub.openPull({ files: { "a.txt": "" } });
  await hub.pushToMain({ "main.txt": "" });
  expect(seen(await a.push({}, "Say why\n\nReason: none"))).toEqual(["a.txt main.txt"]);
  expect(await a.label("ignored")).toEqual([]);
  const b = await hub.openPull({ files: { "b.txt": "" } });
  const start = hub.main();
  await a.enqueue("squash");
  expect(seen(await b.enqueue())).toEqual(["a.txt b.txt main.txt"]);
  expect(seen(await b.merge())).toEqual(["a.txt b.txt main.txt"]);

  const headers = { authorization: `Bearer ${hub.token}` };
  const reply = await fetch(`${hub.api}/repos/acme/app/compare/${start}...main^?per_page=1`, { headers });
  expect(await reply.json()).toMatchObject({
    commits: [{ commit: { message: expect.stringContaining("Reason: none") } }],
  });
});
