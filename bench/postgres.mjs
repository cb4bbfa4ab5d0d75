// postgres.mjs [SMALL LARGE]: `check` against PostgreSQL stores of one and ten million measurements. It needs .ci/tools.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e6, 1e7];
const MOST_RATIO = 1.3;
const WINDOW = 100;
const NOBODY = 65534;
/** The ways in which a store grows. */
const SHAPES = [
  { name: "more commits of 1,000 series", series: 1000 },
  { name: "more commits of 100 series", series: 100 },
  { name: "more suites of 1,000 series", series: 1000, commits: WINDOW },
];

async function startServer() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const folder = mkdtempSync(join(tmpdir(), "pacegate-postgres-"));
  // PostgreSQL does not run as root.
  const options = { cwd: folder, stdio: "ignore", ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (options.uid) chownSync(folder, NOBODY, NOBODY);
  const program = (name) => fileURLToPath(new URL(`../.tools/postgres/bin/${name}`, import.meta.url));
  execFileSync(program("initdb"), "data -U bench -A trust -E UTF8 --locale C --no-sync".split(" "), options);
  const settings = `-D data -h 127.0.0.1 -p ${port} -F -c unix_socket_directories= -c autovacuum=off`;
  const server = spawn(program("postgres"), settings.split(" "), options);
  async function stop() {
    server.kill("SIGQUIT");
    await once(server, "exit");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  const address = `postgres://bench@127.0.0.1:${port}/postgres`;
  for (;;) {
    if (server.exitCode !== null) throw new Error("PostgreSQL did not start");
    const client = new pg.Client(address).on("error", () => undefined);
    const connected = await client.connect().catch(() => sleep(100));
    if (connected) return { address, client, stop };
  }
}

let seed = 1;
function benches(count) {
  return times(count, (at) => {
    seed = (seed * 48271) % 2147483647;
    return { name: `moe_gemm/token=${at}`, value: (40 + at) * (1 + seed / 2147483647 / 25), unit: "us" };
  });
}

/** A repository with that many commits before its head, and those commits, oldest first. */
function repository(name, count) {
  const cwd = join(scratch, name);
  const git = (args, input) => execFileSync("git", args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 28 });
  execFileSync("git", ["init", "-q", "-b", "main", cwd]);
  const commit = (at) => `commit refs/heads/main\ncommitter bench <bench@example.test> ${1.7e9 + at} +0000\ndata 0\n`;
  git(["fast-import", "--quiet"], times(count + 1, commit).join("\n"));
  return { cwd, commits: git(["rev-list", "--reverse", "HEAD^"]).trim().split("\n") };
}

/** pacegate stores the newest runs itself. SQL copies one of them, bytes and rows, to make the rest, which is far quicker. */
async function prepare({ address, client }, { series, commits: count }, size, schema) {
  const runs = size / series;
  const { cwd, commits } = repository(schema, count ?? runs);
  const store = `${address}?schema=${schema}`;
  const entries = commits.slice(-WINDOW).map((id, at) => ({
    commit: { id, message: "", url: `https://example.test/commit/${id}` },
    date: 1.7e12 + at * 1000,
    tool: "customSmallerIsBetter",
    benches: benches(series),
  }));
  const history = save("data.js", `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Benchmark: entries } })}`);
  timeNode([CLI, "import", history, "--store", store], { cwd });

  const copies = times(runs - WINDOW, (at) => ({
    suite: count ? `suite-${Math.floor(at / count)}` : "default",
    commit: commits[at % commits.length],
    id: at.toString(16).padStart(16, "0"),
  }));
  await client.query(`set search_path = ${schema}; set session_replication_role = replica`);
  await client.query("alter table measurement_rows set unlogged");
  await client.query(
    `with copies as (
      select *, format('runs/%s/default/%s/%s-1-%s.json.gz', suite, left(commit, 2), commit, id) as key
      from json_to_recordset($1) copy (suite text, commit text, id text)
    ), bytes as (
      insert into objects select key, (select bytes from objects limit 1) from copies
    ), added as (
      insert into run_rows (key, drop_marker, id, suite, machine, commit, date, environment)
      select key, replace(key, '.json.gz', '.dropped'), id, suite, 'default', commit, to_timestamp(0), '{}' from copies
      returning number
    ), model as materialized (select * from measurement_rows where run = 1)
    insert into measurement_rows (run, value, side, benchmark, metric, unit, better, params)
    select number, value, side, benchmark, metric, unit, better, params from added, model`,
    [JSON.stringify(copies)],
  );
  await client.query("analyze objects, run_rows, measurement_rows");
  const [{ stored }] = (await client.query("select count(*)::int as stored from measurements")).rows;
  if (stored !== size) throw new Error(`the store holds ${stored} measurements, and not ${size}`);
  const results = save(`${schema}.json`, JSON.stringify(benches(series)));
  return () => timeNode([CLI, "check", results, "--store", store, "--require-baseline"], { cwd }).seconds;
}

const server = await startServer();
const measurements = [];
try {
  for (const [at, shape] of SHAPES.entries()) {
    const [small, large] = [`small${at}`, `large${at}`];
    const checks = [await prepare(server, shape, SIZES[0], small), await prepare(server, shape, SIZES[1], large)];
    const rounds = times(15, () => checks.map((check) => check()));
    const ratios = rounds.map(([before, after]) => after / before);
    const benchmark = `check postgres, ${shape.name}`;
    measurements.push(
      ...SIZES.map((size, which) => {
        const samples = rounds.map((round) => round[which]);
        return { benchmark: `${benchmark}, ${size} stored`, metric: "time", unit: "s", samples };
      }),
      { benchmark, metric: "over the smaller store", unit: "x", better: "lower", samples: ratios },
    );
    if (ratios.toSorted((a, b) => a - b)[ratios.length >> 1] > MOST_RATIO) process.exitCode = 1;
    await server.client.query(`drop schema ${small}, ${large} cascade`);
  }
} finally {
  await server.stop();
}
report(measurements);
