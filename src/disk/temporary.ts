// Temporary folders that go when the process does, even by a signal.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const folders = new Set<string>();

export function temporaryFolder(prefix: string): string {
  // Before the folder is there, so that no signal falls between the two.
  if (!process.listeners("exit").includes(removeAll)) {
    process.on("exit", removeAll);
    for (const signal of STOP_SIGNALS) process.prependListener(signal, onSignal);
  }
  const folder = mkdtempSync(resolve(tmpdir(), prefix));
  folders.add(folder);
  return folder;
}

export function removeTemporary(folder: string): void {
  // A child process that still writes there makes a try fail.
  rmSync(folder, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  folders.delete(folder);
  if (folders.size > 0) return;
  process.off("exit", removeAll);
  for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
}

function removeAll(): void {
  for (const folder of folders) {
    try {
      removeTemporary(folder);
    } catch {
      // An error here would end the process with 1, which is the gate's code.
    }
  }
}

function onSignal(signal: NodeJS.Signals): void {
  // Whoever else listens decides when the process ends, and may need the folders until then.
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  process.off(signal, onSignal);
  process.kill(process.pid, signal);
}
