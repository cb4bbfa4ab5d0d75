import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { vi } from "vitest";
import { program } from "../support/programs.js";
import { freePort } from "./minio.js";

const NOBODY = 65534;
export const PASSWORD = "open-sesame";

/**
 * A real PostgreSQL on loopback, whose superuser is "postgres". `database()` makes an empty store, and `stop` must be called.
 * With `tls`, the server also has a certificate for 127.0.0.1, which is its own authority.
 */
export async function startPostgres({ tls = false } = {}) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "pacegate-postgres-")), await freePort()];
  const [data, certificate, key] = [join(folder, "data"), join(folder, "server.crt"), join(folder, "server.key")];
  writeFileSync(join(folder, "password"), PASSWORD);
  const settings = ["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", "fsync=off"];
  if (tls) {
    const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync(program("openssl"), [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "pipe" });
    settings.push("ssl=on", `ssl_cert_file=${certificate}`, `ssl_key_file=${key}`);
  }
  // PostgreSQL does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const name of [".", ...readdirSync(folder)]) chownSync(join(folder, name), NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
  const flags = "--username postgres --pwfile password --auth scram-sha-256 --encoding UTF8 --locale C --no-sync";
  execFileSync(program("initdb"), [data, ...flags.split(" ")], { ...options, stdio: "pipe" });

  async function connect(database = "postgres"): Promise<pg.Client> {
    const client = new pg.Client({
      host: "127.0.0.1",
      port,
      user: "postgres",
      password: PASSWORD,
      database,
      ssl: false,
    });
    await client.on("error", () => undefined).connect();
    return client;
  }
  async function sql(text: string, database?: string) {
    const client = await connect(database);
    return (await client.query(text).finally(() => client.end())).rows;
  }

  let server: ChildProcess | undefined;
  const isRunning = () => server?.exitCode === null && server.signalCode === null;
  async function start(): Promise<void> {
    const args = ["-D", data, ...settings.flatMap((setting) => ["-c", setting])];
    const ready = () => {
      // After a kill, the server refuses to start until all of its old processes have gone.
      if (!isRunning()) server = spawn(program("postgres"), args, { ...options, stdio: "ignore" });
      return sql("select");
    };
    await vi.waitFor(ready, { timeout: 45_000, interval: 100 });
  }
  async function end(signal: NodeJS.Signals, others: number[] = []): Promise<void> {
    if (!server || !isRunning()) return;
    const ended = once(server, "exit");
    server.kill(signal);
    for (const pid of others) process.kill(pid, signal);
    await ended;
  }
  async function stop(): Promise<void> {
    await end("SIGQUIT");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  await start().catch(async (error) => {
    await stop();
    throw error;
  });

  let databases = 0;
  /** `spec` is for --store, and `env` holds the credentials. */
  async function database() {
    const name = `perf${++databases}`;
    await sql(`create database ${name}`);
    return {
      name,
      spec: `postgres://127.0.0.1:${port}/${name}`,
      env: { PGUSER: "postgres", PGPASSWORD: PASSWORD },
      sql: (text: string) => sql(text, name),
      connect: () => connect(name),
    };
  }
  /** `kill` ends the server and those of its processes that are named, with no warning. `start` brings it back. */
  return { port, certificate, database, start, stop, kill: (backends: number[]) => end("SIGKILL", backends) };
}
