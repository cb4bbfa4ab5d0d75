// release.mjs OWNER/REPO FOLDER: packs the npm package into FOLDER, and tags the built action. It pushes nothing.
// Run it after a build, in a checkout of the commit to release.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { manifests } from "./built-action.mjs";

const [repository = "", folder] = process.argv.slice(2);
if (!/^[\w.-]+\/[\w.-]+$/.test(repository) || !folder) {
  console.error("usage: node scripts/release.mjs OWNER/REPO FOLDER");
  process.exit(2);
}
const root = fileURLToPath(new URL("..", import.meta.url));
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "pacegate-release-"));
const tree = join(scratch, "tree");

/** Works on a tree and an index of its own, so that the checkout stays as it is. */
function git(...args) {
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: tree };
  return execFileSync("git", args, { env, encoding: "utf8" }).trim();
}

function commit(message, ...parents) {
  git("add", "--all", "--force");
  return git("commit-tree", git("write-tree"), "-m", message, ...parents.flatMap((parent) => ["-p", parent]));
}

try {
  mkdirSync(folder, { recursive: true });
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", resolve(folder)];
  execFileSync("npm", pack, { cwd: root, stdio: "inherit" });

  // A published action can name its folder `run` only by a full address. The bundle is therefore committed first, and
  // the action points at that commit, so that whoever pins the action pins all of it.
  cpSync(join(root, "dist/action"), tree, { recursive: true });
  const bundle = commit(`Build pacegate ${version} from ${git("rev-parse", "HEAD")}`);
  for (const [name, text] of Object.entries(manifests(`${repository}/run@${bundle}`)))
    writeFileSync(join(tree, name), text);
  const action = commit(`The action of pacegate ${version}`, bundle);
  git("tag", `action-v${version}`, action);
  git("tag", "--force", `v${version.split(".")[0]}`, action);
  console.log(`uses: ${repository}@${action}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
