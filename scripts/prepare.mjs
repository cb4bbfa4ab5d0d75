// npm's `prepare` step: builds dist/ in a checkout, or in the clone that npm makes to install from a git URL.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const { env } = process;
const isRoot = (path) => path !== undefined && existsSync(path) && realpathSync(path) === root;

/**
 * To install from a git URL, npm runs `npm install` in a temporary clone, and that command inherits `--global`. So it
 * fetches no build tools, and replaces the folder that npm is about to fill with a link to the clone. The package would
 * be unpacked through that link, and deleted with the clone. This puts the empty folder back.
 */
function undoGlobalLink() {
  const modules = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installed = join(env.npm_config_global_prefix ?? "", modules, env.npm_package_name);
  if (!isRoot(installed)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

function installBuildTools() {
  // These flags undo the settings that this command would inherit from the one that the user typed.
  const here = ["--global=false", "--location=project", `--prefix=${root}`, "--include=dev", "--dry-run=false"];
  const args = [env.npm_execpath, "ci", ...here, "--ignore-scripts", "--no-audit", "--no-fund"];
  // `npm pack` prints the tarball's name on standard output, so nothing else may go there.
  execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
}

// npm sets this variable for the install in its clone. It runs `prepare` once more when it packs the clone.
if (env._PACOTE_NO_PREPARE_ && isRoot(env.INIT_CWD)) undoGlobalLink();
else {
  if (!existsSync(join(root, "node_modules/rolldown"))) installBuildTools();
  await import("./build.mjs");
}
