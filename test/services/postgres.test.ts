import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { recordRuns } from "../../src/history/record.js";
import type { StoredRun } from "../../src/model/history.js";
import type { Query } from "../../src/stores/postgres/connection.js";
import { MIGRATIONS, migrate } from "../../src/stores/postgres/schema.js";
import { OutOfReach } from "../../src/stores/store.js";
import { objects, openAt, type Place, storeContract } from "../stores/contract.js";
import { hosted } from "../support/actions/hosted.js";
import { ENV, ROOT } from "../support/cli.js";
import { pacegateAsync, pacegateProcess } from "../support/cli-async.js";
import { blocksOf, textOf } from "../support/manual.js";
import { project, results } from "../support/project.js";
import { times } from "../support/random.js";
import { measurement } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { deadServer } from "../support/server.js";
import { gateFiles } from "../support/workflows.js";
import { freePort } from "./minio.js";
import { PASSWORD, startPostgres } from "./postgres.js";

let server: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  server = await startPostgres();
  return server.stop;
});

async function place(change: (spec: string) => string | Promise<string>, env: Record<string, string> = {}) {
  const database = await server.database();
  return { spec: await change(database.spec), env: { ...database.env, ...env } };
}

storeContract("PostgreSQL", () => server.database(), {
  "it cannot be reached": {
    make: () => place(async () => `postgres://127.0.0.1:${await freePort()}/perf`),
    says: /cannot be reached/,
  },
  "a web server has its port": {
    make: () => place(async () => `postgres://${new URL(await deadServer()).host}/perf`),
    says: /does not answer as PostgreSQL/,
  },
  "it refuses the password": { make: () => place(String, { PGPASSWORD: "revoked" }), says: /refused the credentials/ },
  "there is no password": { make: () => place(String, { PGPASSWORD: "" }), says: /needs a password/ },
  "the database is missing": { make: () => place((spec) => `${spec}typo`), says: /has no such database/ },
  "it lacks the TLS that is required": { make: () => place(String, { PGSSLMODE: "require" }), says: /not support SSL/ },
});

const MANUAL = "docs/reference/postgres.md";
const [ROLES = "", P99 = ""] = blocksOf(MANUAL, "sql");

/** A repository on main, with an empty database as its store. */
async function setUp() {
  const [database, made] = [await server.database(), project()];
  const call = (args: string[], { spec = database.spec, env = {} }: Partial<Place> = {}) =>
    pacegateAsync([...args, "--store", spec], made.dir, { ...database.env, ...env });
  const count = async (from: string) => (await database.sql(`select count(*)::int from pacegate.${from}`))[0].count;
  made.commit();
  return { ...database, made, call, count };
}

function runOf(at: number, more: Partial<StoredRun> = {}): StoredRun {
  const [commit, date] = [String(at).padStart(40, "0"), new Date().toISOString()];
  return { suite: "serve", machine: "gpu", commit, date, measurements: [measurement(at + 1)], ...more };
}

describe("the views", () => {
  test("answer the manual's query, without dropped runs", async () => {
    const { made, call, sql } = await setUp();
    const serve = JSON.parse(textOf("test/fixtures/formats/vllm-serve/serve.json"));
    const nights = [
      { days: 100, gpu: "NVIDIA H100", ms: 100 },
      { days: 50, gpu: "NVIDIA H100", ms: 200 },
      { days: 40, gpu: "NVIDIA A100", ms: 300 },
      { days: 30, gpu: "NVIDIA H100", ms: 400 },
      { days: 20, gpu: "NVIDIA H100", ms: 500 },
    ];
    for (const { days, gpu, ms } of nights) {
      made.commit();
      const file = (model_id: string, p99_ttft_ms: number) => JSON.stringify({ ...serve, model_id, p99_ttft_ms });
      const folder = scratch({ "a.json": file("llama-3-70b", ms), "b.json": file("qwen", 3) });
      const date = new Date(Date.now() - days * 86_400_000).toISOString();
      await call(["record", folder, "--date", date, "--env", `gpu=${gpu}`]);
    }
    const values = async () => (await sql(P99)).map(({ value }) => value);
    expect(await values()).toEqual([0.2, 0.4, 0.5]);
    await call(["history", "drop", "HEAD~1"]);
    expect(await values()).toEqual([0.2, 0.5]);
    const gpus = "select value, count(*)::int from pacegate.environments where name = 'gpu' group by 1 order by 1";
    expect((await sql(gpus)).map(({ count }) => count)).toEqual([1, 3]);
    expect(
      await sql("select from pacegate.parameters where metric = 'ttft.p99' and name = 'name' and value = 'qwen'"),
    ).toHaveLength(4);
    await call(["history", "restore", "HEAD~1"]);
    expect(await values()).toEqual([0.2, 0.4, 0.5]);

    for (const view of ["runs", "measurements", "parameters", "environments"]) {
      const columns = Object.keys((await sql(`select * from pacegate.${view} limit 1`))[0]);
      expect(textOf(MANUAL)).toContain(`| ${columns.map((name) => `\`${name}\``).join(", ")} |`);
    }
  });

  test("take text and numbers that PostgreSQL refuses, and SQL as text", async () => {
    const database = await server.database();
    const odd = "a\0b\ud800\\u0000'); drop table objects; --😀";
    const texts = { [odd]: odd };
    const measurements = [
      measurement(Number.NaN, { benchmark: odd, unit: odd, params: texts, notes: texts, failure: odd }),
      measurement(Number.POSITIVE_INFINITY, { benchmark: "x".repeat(4096) }),
      measurement(5e-324, { benchmark: "y", samples: [5e-324, 1e308] }),
    ];
    await recordRuns(await openAt(database), [runOf(1, { suite: "a\0'", environment: texts, measurements })]);
    const shown = "a\ufffdb\ufffd\\u0000'); drop table objects; --😀";
    const held = { [shown]: shown };
    expect(await database.sql("select * from pacegate.measurements order by benchmark")).toMatchObject([
      { suite: "a\ufffd'", benchmark: shown, value: null, params: held, notes: held, environment: held },
      { value: null },
      { value: 5e-324, samples: [5e-324, 1e308] },
    ]);
  });

  test("follow a suite that is renamed, and then deleted", async () => {
    const { call, sql, count } = await setUp();
    await call(["record", results({ a: 1, b: 2 })]);
    await call(["history", "rename", "default", "kernels"]);
    expect(await sql("select suite from pacegate.measurements")).toEqual([{ suite: "kernels" }, { suite: "kernels" }]);
    await call(["history", "delete", "kernels"]);
    expect(await sql("select key from pacegate.objects")).toEqual([{ key: expect.stringMatching(/^renames\/1-/) }]);
    expect(await count("measurement_rows")).toBe(0);
  });
});

describe("the schema", () => {
  test("is created once by many first writers, whose equal runs count once", async () => {
    const { sql, count, ...database } = await setUp();
    await sql(`alter database ${database.name} set default_transaction_isolation = serializable`);
    const write = async (at: number) =>
      recordRuns(await openAt(database), [runOf(at), runOf(99, { date: new Date(at).toISOString() })]);
    await Promise.all(times(16, write));
    expect([await count("pacegate_version"), await count("runs"), await count("measurements")]).toEqual([1, 17, 17]);
  });

  test("is migrated once and whole, and is then refused by this version", async () => {
    const { call, connect, count, spec } = await setUp();
    await call(["record", results(1)]);
    async function upgrade(statement: string) {
      const client = await connect();
      const query: Query = async (text, values) => (await client.query(text, values)).rows;
      try {
        await query("begin");
        await migrate(query, { location: spec, schema: "pacegate" }, [...MIGRATIONS, statement]);
        await query("commit");
      } finally {
        await client.end();
      }
    }
    await expect(upgrade("create table later (); select 1 / 0")).rejects.toThrow("division by zero");
    await Promise.all(times(4, () => upgrade("create table later ()")));
    expect([await count("later"), await count("runs")]).toEqual([0, 1]);
    for (const command of ["record", "check"]) {
      const { status, stderr } = await call([command, results(2)]);
      expect([status, stderr]).toEqual([2, expect.stringMatching(/version 2 of the schema.*Upgrade pacegate/)]);
    }
  });
});

test("`check` needs only the manual's read-only role, even before the schema exists", async () => {
  const { made, call, sql } = await setUp();
  for (const role of ["writer", "reader", "stranger"])
    await sql(`create role perf_${role} login password '${PASSWORD}'`);
  await sql("alter role perf_reader set default_transaction_read_only = on");
  const as = (role: string, ...args: string[]) => call(args, { env: { PGUSER: `perf_${role}` } });
  expect(await as("reader", "check", results(1))).toMatchObject({ status: 0 });
  expect((await as("writer", "record", results(1))).stderr).toContain("must be able to create them");
  await sql(ROLES);
  expect(await as("reader", "check", results(1))).toMatchObject({ status: 0 });
  expect(await as("writer", "record", results(1))).toMatchObject({ status: 0 });
  made.commit();
  expect(await as("reader", "check", results(10))).toMatchObject({ status: 1 });
  const refused = { status: 2, stderr: expect.stringContaining("does not allow this") };
  expect(await as("reader", "record", results(1))).toMatchObject(refused);
  expect(await as("stranger", "check", results(10))).toMatchObject(refused);
});

test("a history is copied in and out byte for byte, and gives the same verdict", async () => {
  const { made, call, spec, count } = await setUp();
  const commits = times(8, (at) => made.commit({ "a\0b": 10 + at }));
  made.call("history", "drop", commits[7]);
  made.call("history", "waive", commits[2], "--reason", "accepted");
  await (await openAt({ spec: made.store })).put(objects({ "later/thing.json": "{}" }));
  const copy = async (from: string, to: string) => (await call(["history", "copy", to], { spec: from })).stdout;
  expect(await copy(made.store, spec)).toContain("Copied 8 runs, 1 waiver and 1 other record");
  expect(await copy(made.store, spec)).toContain("Copied 0 runs from");
  expect(await count("measurements")).toBe(7);
  const back = scratch();
  await copy(spec, back);
  const all = async (folder: string) => {
    const store = await openAt({ spec: folder });
    return store.get((await store.list("")).sort());
  };
  expect(await all(back)).toEqual(await all(made.store));

  // The nearest commits fill a window of 3, and not one of 7.
  for (const window of [3, 6, 7, 100]) {
    made.config(`window: ${window}`);
    const args = ["check", results({ "a\0b": 100 }), "--json"];
    const [{ status, stdout }, inFolder] = [await call(args), made.call(...args)];
    expect([status, JSON.parse(stdout).base]).toEqual([1, inFolder.json.base]);
    expect(JSON.parse(stdout).rows).toEqual(inFolder.json.rows);
  }
});

test("a server that is killed during a write keeps no part of the run", async () => {
  const { made, call, sql, count, connect } = await setUp();
  await call(["record", results(1)]);
  made.commit();
  // The write stops at its last table, with the run's bytes and its first row written.
  const holder = await connect();
  const [{ pid }] = (await holder.query("select pg_backend_pid() as pid")).rows;
  await holder.query("begin; lock pacegate.measurement_rows");
  const recording = call(["record", results(2)]);
  const waiting = "select pid from pg_stat_activity where wait_event_type = 'Lock' and backend_xid is not null";
  const writer = await vi.waitFor(async () => (await sql(waiting))[0].pid, { timeout: 30_000 });
  await server.kill([writer, pid]);
  const ended = await recording;
  await server.start();
  expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot be reached") });
  expect([await count("objects"), await count("run_rows"), await count("measurement_rows")]).toEqual([1, 1, 1]);
  expect((await call(["record", results(2)])).stdout).toMatch(/^Recorded/);
  expect(await count("measurements")).toBe(2);
});

/** The store behind a relay, which calls `fault` in place of passing on the first reply that holds `text`. */
async function relayed({ spec, env }: Place, text: string, fault: (client: Socket) => void): Promise<Place> {
  let armed = true;
  const sockets: Socket[] = [];
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect(server.port, "127.0.0.1");
    sockets.push(client, upstream);
    for (const socket of [client, upstream]) socket.on("error", () => undefined);
    client.pipe(upstream).on("data", (reply: Buffer) => {
      if (!armed || !reply.includes(text)) return client.write(reply);
      armed = false;
      upstream.destroy();
      return fault(client);
    });
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  return { env, spec: spec.replace(`:${server.port}/`, `:${(relay.address() as AddressInfo).port}/`) };
}

test.each(["INSERT", "COMMIT"])("a connection that is cut at %s stores the run once", async (text) => {
  const { call, count, ...database } = await setUp();
  await call(["record", results(1)]);
  const cut = vi.fn((client: Socket) => client.destroy());
  expect(await call(["record", results(2)], await relayed(database, text, cut))).toMatchObject({ status: 0 });
  expect([cut.mock.calls.length, await count("objects"), await count("measurement_rows")]).toEqual([1, 2, 2]);
});

test.each([
  ["N", 1],
  ["SELECT", 6],
])("a server that falls silent at %s is exit 2", async (text, seconds) => {
  const { made, ...database } = await setUp();
  const { spec, env } = await relayed(database, text, () => undefined);
  const ended = await pacegateProcess(["check", results(1), "--store", `${spec}?connect_timeout=1`], made.dir, env);
  expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining(`no answer for ${seconds} s`) });
});

test("a job without the password finds the store out of reach, so that it can still race", async () => {
  const store = await openAt(await place(String, { PGPASSWORD: "" }));
  await expect(store.list("")).rejects.toBeInstanceOf(OutOfReach);
});

describe("a password", () => {
  test("in the address or the environment is in no output, report or log", async () => {
    const { made, spec, name } = await setUp();
    const forms = [spec.replace("//", `//postgres:${PASSWORD}@`), `${spec}?user=postgres&password=${PASSWORD}`, spec];
    for (const address of forms) {
      const out = scratch();
      const env = { DATABASE_URL: address, ...(address === spec && { PGUSER: "postgres", PGPASSWORD: PASSWORD }) };
      let shown = "";
      const call = async (status: number, ...args: string[]) => {
        const ended = await pacegateAsync(args, made.dir, env);
        expect(ended.status, ended.stderr).toBe(status);
        shown += ended.stdout + ended.stderr;
      };
      const store = ["--store", address];
      await call(0, "check", results(1), ...store, "--suite", "new", "--out", join(out, "check.md"));
      await call(0, "record", results(1), ...store);
      await call(0, "history", "--json", ...store);
      await call(0, "report", ...store, "--out", join(out, "dashboard.html"));
      await call(0, "history", "copy", address, ...store);
      await call(
        1,
        "run",
        "--record",
        "--verbose",
        ...store,
        "--",
        "sh",
        "-c",
        "env | grep -E '^(PG|DATABASE_URL|PWD)'; exit 1",
      );
      await call(2, "history", `--stor=${address}`);
      await call(2, "check", address);
      await call(2, "history", "--store", address.replace("postgres:", "postgresql+psycopg:"));
      await call(2, "history", "--store", address.replace(name, "typo"));
      for (const file of readdirSync(out)) shown += readFileSync(join(out, file), "utf8");
      expect(shown).toContain("PWD=/");
      expect(shown).toContain(spec);
      expect(shown).not.toContain(PASSWORD);
    }
  });

  test.each([
    "postgres://me:12/sesame@127.0.0.1:PORT/perf",
    "postgres://me:open@sesame/x@127.0.0.1:PORT/perf",
    "postgres://me:open#sesame@127.0.0.1:PORT/perf",
    "postgres://me:12?sesame@127.0.0.1:PORT/perf",
    "postgres://me:open%sesame@127.0.0.1:PORT/perf",
    "postgres://127.0.0.1:PORT/perf?password=open&sesame=1",
    "host=127.0.0.1 password=sesame",
  ])("that spoils the address is not shown either: %s", async (address) => {
    const ended = await pacegateAsync(["history", "--store", address.replace("PORT", `${server.port}`)], scratch());
    expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining("Write postgres://") });
    expect(ended.stderr).not.toContain("sesame");
  });

  test("may come from .pgpass, and the whole address from variables", async () => {
    const { name } = await server.database();
    const HOME = scratch({ ".pgpass": `other:*:*:*:wrong\n127.0.0.1:*:${name}:postgres:${PASSWORD}\n` });
    const env = { HOME, PGHOST: "127.0.0.1", PGPORT: `${server.port}`, PGDATABASE: name, PGUSER: "postgres" };
    const list = async () => (await openAt({ spec: "postgresql://", env })).list("");
    chmodSync(join(HOME, ".pgpass"), 0o644);
    await expect(list()).rejects.toThrow("needs a password");
    chmodSync(join(HOME, ".pgpass"), 0o600);
    expect(await list()).toEqual([]);
  });
});

test("sslmode means what it does to psql", async () => {
  const secure = await startPostgres({ tls: true });
  onTestFinished(secure.stop);
  const { spec, env, sql } = await secure.database();
  async function usesTls(query: string, host = "127.0.0.1") {
    const name = `try${Math.random()}`;
    const store = await openAt({ spec: `${spec}?${query}&host=${host}`, env: { ...env, PGAPPNAME: name } });
    await store.list("");
    const rows = await sql(
      `select ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = '${name}'`,
    );
    await store.close?.();
    return rows[0].ssl;
  }
  const trusted = `sslrootcert=${secure.certificate}`;
  for (const query of ["sslmode=disable", "sslmode=allow"]) expect(await usesTls(query), query).toBe(false);
  for (const query of ["", "sslmode=require&channel_binding=require", `sslmode=verify-full&${trusted}`])
    expect(await usesTls(query), query).toBe(true);
  expect(await usesTls(`sslmode=verify-ca&${trusted}`, "localhost")).toBe(true);
  await expect(usesTls(`sslmode=verify-full&${trusted}`, "localhost")).rejects.toThrow("does not match");
  await expect(usesTls("sslmode=verify-full")).rejects.toThrow(/self.signed/);
  await expect(usesTls("sslmode=disable&channel_binding=require")).rejects.toThrow("no channel binding");
  await expect(usesTls("sslmode=on")).rejects.toThrow("needs an sslmode");
});

test("the built action records with no packages beside it", async () => {
  const { made, spec, env } = await setUp();
  const action = join(scratch(), "pacegate.mjs");
  writeFileSync(action, readFileSync(join(ROOT, "dist/action/pacegate.mjs")));
  const args = [action, "record", results(1), "--store", spec];
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: made.dir,
    env: { ...ENV, ...env },
    encoding: "utf8",
  });
  expect([stdout, stderr]).toEqual([expect.stringMatching(/^Recorded/), ""]);
});

test("in the workflow that `init` writes, the credentials reach the store, and not the benchmarks", async () => {
  const { spec, count } = await setUp();
  const secrets = (access: string) => ({
    [`PACEGATE_${access}_PGUSER`]: "postgres",
    [`PACEGATE_${access}_PGPASSWORD`]: PASSWORD,
  });
  const config = `store: ${spec}\nsuites:\n  bench: { command: sh bench.sh, results: stdout, paired: always }\n`;
  const bench = 'test -z "$PGUSER$PGPASSWORD" || exit 1\necho name,ms; echo "render,$(cat ms)"';
  const hub = await hosted({
    files: { "bench.sh": bench, ms: "100", ...gateFiles({ "pacegate.yml": config }) },
    secrets: secrets("READ"),
    environments: { "pacegate-record": { secrets: secrets("WRITE"), branches: ["main"] } },
  });
  expect(await hub.pushToMain()).toMatchObject([{ conclusion: "success" }]);
  const pull = await hub.openPull({ files: { ms: "200" } });
  expect(pull.runs).toMatchObject([{ conclusion: "failure" }]);
  expect(pull.comments()[0]).toContain("1 regressed");
  expect(JSON.stringify([pull.comments(), pull.runs.map(({ log }) => log)])).not.toContain(PASSWORD);
  expect(await count("runs")).toBe(1);
});
