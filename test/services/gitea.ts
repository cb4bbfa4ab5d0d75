import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { program } from "../support/programs.js";
import { freePort } from "./minio.js";

const NOBODY = 65534;

const settings = (folder: string, port: number) => `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback with the user "acme", which stops when the test ends. */
export async function startGitea() {
  const [gitea, port] = [program("gitea"), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), "pacegate-gitea-"));
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(folder, port));
  // Gitea does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, USER: "git" } };
  const run = (line: string) =>
    execFileSync(gitea, ["--config", config, ...line.split(" ")], { ...options, encoding: "utf8" }).trim();
  run("migrate");
  run("admin user create --username acme --email acme@example.test --random-password --must-change-password=false");
  const token = run("admin user generate-access-token --username acme --scopes all --raw");
  const server = spawn(gitea, ["--config", config, "web"], { ...options, stdio: "ignore" });
  const ended = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  const url = `http://127.0.0.1:${port}`;
  async function call(
    path: string,
    json?: object,
    headers: Record<string, string> = { authorization: `token ${token}` },
  ) {
    const reply = await fetch(`${url}/api/${path}`, {
      method: json ? "POST" : "GET",
      headers: { "content-type": "application/json", ...headers },
      body: json && JSON.stringify(json),
    });
    const text = await reply.text();
    expect(reply.ok, `${path}: ${text}`).toBe(true);
    return JSON.parse(text || "null");
  }
  await vi.waitFor(() => call("v1/user"), { timeout: 45_000, interval: 200 });

  /** Registers a runner. The result waits for its next job, and gives that job's `github` context and own token. */
  async function runner(repository: string) {
    const service = "actions/runner.v1.RunnerService";
    const { token: invitation } = await call(`v1/repos/${repository}/actions/runners/registration-token`, {});
    const { runner } = await call(`${service}/Register`, { name: "test", token: invitation, labels: ["test"] }, {});
    const headers = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
    const next = async () => (await call(`${service}/FetchTask`, {}, headers)).task.context;
    return () => vi.waitFor(next, { timeout: 45_000, interval: 200 });
  }
  return { url, token, call, runner };
}
