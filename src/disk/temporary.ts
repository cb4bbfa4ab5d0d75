// Temporary folders that are removed when the process exits, even on a signal.

import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { onExit } from "signal-exit";
import { temporaryPath } from "./sweep.js";

const paths = new Set<string>();
let stopListening: (() => void) | undefined;

export function temporaryFolder(prefix: string): string {
  const folder = temporaryPath(resolve(tmpdir()), prefix);
  // The handler comes before the folder, so that no signal can fall between them.
  stopListening ??= onExit(removeAll);
  paths.add(folder);
  mkdirSync(folder, { mode: 0o700 });
  return folder;
}

export function removeTemporary(path: string): void {
  // The retries outlast a child process that is still writing there.
  rmSync(path, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  paths.delete(path);
  if (paths.size > 0) return;
  // With a signal handler installed, Ctrl-C waits for synchronous work to end, so remove the handler early.
  stopListening?.();
  stopListening = undefined;
}

function removeAll(): void {
  for (const path of paths) {
    try {
      removeTemporary(path);
    } catch {
      // Throwing here would exit with code 1, which means that the gate failed.
    }
  }
}
