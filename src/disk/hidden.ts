import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Keeps a folder out of `git status`, if it exists and has no .gitignore of its own. */
export function hideFromGit(folder: string): void {
  const file = join(folder, ".gitignore");
  if (existsSync(folder) && !existsSync(file)) writeFileSync(file, "*\n");
}
