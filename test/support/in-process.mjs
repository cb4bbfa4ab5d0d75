// Runs the built command without starting a process, which takes most of the time of a small command.

import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { workerData } from "node:worker_threads";

export async function runInProcess({ args, cwd, env, input = "" }) {
  // `require` keeps Vitest from transforming the bundle.
  const { runCommand } = createRequire(import.meta.url)("../../dist/program.js");
  const [written, complaints] = [[], []];
  const status = await runCommand(args, {
    cwd,
    env,
    stdin: Readable.from([Buffer.from(input)]),
    write: async (bytes) => void written.push(bytes),
    writeError: (text) => void complaints.push(text),
  });
  return { status, stdout: Buffer.concat(written).toString(), stderr: complaints.join("") };
}

// As a worker, this serves a test that blocks until the command has ended.
const { port, finished } = workerData?.pacegate ?? {};
port?.on("message", async (call) => {
  port.postMessage(await runInProcess(call).catch((error) => ({ stderr: String(error.stack) })));
  Atomics.store(finished, 0, 1);
  Atomics.notify(finished, 0);
});
