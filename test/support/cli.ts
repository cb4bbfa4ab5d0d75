import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { expect } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** No CI host's variables to steer the command, and no git identity, as on a fresh runner. */
export const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(CI$|CI_|GITHUB_|GH_|GIT_|AWS_|HF_|NODE_EXTRA)/.test(name)),
  ),
  GIT_CONFIG_GLOBAL: fileURLToPath(new URL("gitconfig", import.meta.url)),
  AWS_EC2_METADATA_DISABLED: "true",
  // Races keep their trees here. Those of repositories that are gone are removed by the next race.
  XDG_CACHE_HOME: join(tmpdir(), "pacegate-test-cache"),
};

/** Only a process that is started with these variables obeys them. */
export const needsOwnProcess = (env: object) => "NODE_OPTIONS" in env || "TMPDIR" in env;

function startWorker() {
  const [{ port1, port2 }, finished] = [new MessageChannel(), new Int32Array(new SharedArrayBuffer(4))];
  const options = {
    workerData: { pacegate: { port: port2, finished } },
    transferList: [port2],
    env: ENV,
    execArgv: [],
  };
  new Worker(new URL("in-process.mjs", import.meta.url), options).unref();
  return (call: object) => {
    Atomics.store(finished, 0, 0);
    port1.postMessage(call);
    expect(Atomics.wait(finished, 0, 0, 120_000), "the command did not end").not.toBe("timed-out");
    return receiveMessageOnPort(port1)?.message;
  };
}

let inWorker: ReturnType<typeof startWorker> | undefined;

/** Runs the built command, and holds it to printing no stack trace. */
export function pacegate(args: string[], cwd: string, { input = "" as string | Uint8Array, env: added = {} } = {}) {
  const env = { ...ENV, ...added };
  inWorker ??= startWorker();
  const { status, stdout, stderr } = needsOwnProcess(added)
    ? spawnSync(process.execPath, [CLI, ...args], { cwd, input, env, encoding: "utf8", maxBuffer: 2 ** 28 })
    : inWorker({ args, cwd, env, input });
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
  return {
    status,
    stdout,
    stderr,
    get json() {
      expect(stdout, stderr).toMatch(/^\{/);
      return JSON.parse(stdout);
    },
  };
}
