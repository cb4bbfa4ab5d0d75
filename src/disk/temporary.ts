// Temporary folders that are removed when the process exits, even on a signal.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { onExit } from "signal-exit";

const folders = new Set<string>();
let stopListening: (() => void) | undefined;

export function temporaryFolder(prefix: string): string {
  // Listen first, so that no signal can end the process between making the folder and listening.
  stopListening ??= onExit(removeAll);
  const folder = mkdtempSync(resolve(tmpdir(), prefix));
  folders.add(folder);
  return folder;
}

export function removeTemporary(folder: string): void {
  // The retries outlast a child process that is still writing there.
  rmSync(folder, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  folders.delete(folder);
  if (folders.size > 0) return;
  // With a signal handler installed, Ctrl-C waits for synchronous work to end, so remove the handler early.
  stopListening?.();
  stopListening = undefined;
}

function removeAll(): void {
  for (const folder of folders) {
    try {
      removeTemporary(folder);
    } catch {
      // Throwing here would exit with code 1, which means that the gate failed.
    }
  }
}
