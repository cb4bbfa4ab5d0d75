#!/usr/bin/env node
// dist/cli.js: the only place where the command line meets the process.

import { fstatSync, writeSync } from "node:fs";
import { codeOf } from "../model/error.js";
import { runCommand } from "./program.js";

/** A stream's error is handled where it is written to. Left unhandled, it would end the process with 1, the gate's code. */
function quiet(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listenerCount("error") > 0 ? stream : stream.on("error", () => {});
}

/** `process.stdout` loads the network stack for a pipe, which is slow, so it is used only once the pipe is full. */
async function write(bytes: Uint8Array): Promise<void> {
  let written = 0;
  try {
    // A terminal on Windows needs the stream, which converts the text.
    while (process.platform !== "win32" && written < bytes.length) written += writeSync(1, bytes, written);
  } catch (error) {
    if (codeOf(error) !== "EAGAIN") throw error;
  }
  if (written === bytes.length) return;
  await new Promise<void>((resolve, reject) => {
    quiet(process.stdout).write(bytes.subarray(written), (error) => (error ? reject(error) : resolve()));
  });
}

const exitCode = runCommand(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  write,
  writeError: (text) => void quiet(process.stderr).write(text),
  isTerminal: () => (process.platform === "win32" || fstatSync(1).isCharacterDevice()) && Boolean(process.stdout.isTTY),
  errorColumns: () => (process.stderr.isTTY ? process.stderr.columns || 80 : undefined),
  onInterrupt(handler) {
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, handler);
  },
});
void exitCode.then((code) => {
  process.exitCode = code;
});
