// The files of a project, as far as finding its harness needs them.

import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Git } from "../git/git.js";

const FOREIGN = /(^|\/)(node_modules|vendor|third[_-]?party|external|testdata|fixtures|\.?venv)\//;
const MOST_BYTES = 2 ** 20;

export class ProjectFiles {
  private constructor(
    private readonly root: string,
    private readonly files: string[],
  ) {}

  static async open(git: Git): Promise<ProjectFiles> {
    const listing = await git.output(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    const depth = (path: string) => path.split("/").length;
    const files = listing.split("\0").filter((path) => path && !FOREIGN.test(path));
    return new ProjectFiles(
      git.cwd,
      files.toSorted((a, b) => depth(a) - depth(b)),
    );
  }

  /** Empty for what is absent, huge or no file. */
  text(path: string): string {
    const stats = statSync(join(this.root, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MOST_BYTES ? readFileSync(join(this.root, path), "utf8") : "";
  }

  has(folder: string, name: string): boolean {
    return this.files.includes(posix.join(folder, name));
  }

  /** The shallowest file with such a path and such text. */
  find(path: RegExp, text: RegExp): string | undefined {
    return this.files.find((file) => path.test(file) && text.test(this.text(file)));
  }

  /** The folders above a file that hold one of these manifests, outermost first. */
  around(file: string, ...manifests: string[]): string[] {
    const folders = file.split("/").map((_, at, parts) => parts.slice(0, at).join("/") || ".");
    return folders.filter((folder) => manifests.some((name) => this.has(folder, name)));
  }
}
