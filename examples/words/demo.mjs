// Copies this project to a temporary git repository, slows it down on a branch, and races the branch against main.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const BEFORE = ["return [...new Set(words)];"];
const AFTER = ["const isFirst = (word, at) => words.indexOf(word) === at;", "return words.filter(isFirst);"];
const RACE = ["run", "--against", "main"];

const here = dirname(fileURLToPath(import.meta.url));
const cli = join(here, "../../dist/cli.js");
if (!existsSync(cli)) throw new Error("pacegate is not built. Run `npm ci` first.");

const temporary = mkdtempSync(join(tmpdir(), "pacegate-demo-"));
const cwd = join(temporary, "words");
const env = {
  // Your own git settings, such as hooks and signing, and a CI host's variables are not meant for this repository.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(GIT|CI$|CI_)/.test(name))),
  GIT_CONFIG_GLOBAL: join(temporary, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
  XDG_CACHE_HOME: join(temporary, "cache"),
};
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", ...args], {
    cwd,
    env,
    stdio: "pipe",
  });

try {
  for (const name of ["words.mjs", "bench.mjs", "pacegate.yml"]) cpSync(join(here, name), join(cwd, name));
  git("init", "--initial-branch", "main");
  git("add", ".");
  git("commit", "--message", "Index the words of a text");

  git("switch", "--create", "simplify");
  const source = join(cwd, "words.mjs");
  writeFileSync(source, readFileSync(source, "utf8").replace(BEFORE.join("\n  "), AFTER.join("\n  ")));
  git("commit", "--all", "--message", "Find unique words without a Set");

  const diff = [...BEFORE.map((line) => `- ${line}`), ...AFTER.map((line) => `+ ${line}`)];
  console.log(["A branch changes words.mjs:", ...diff, "", `$ pacegate ${RACE.join(" ")}`].join("\n"));
  const { status } = spawnSync(process.execPath, [cli, ...RACE], { cwd, env, stdio: "inherit" });
  console.log(`\npacegate exited with ${status}.`);
  // Red is what the demo sets out to show, so anything else is its failure.
  process.exitCode = status === 1 ? 0 : 1;
} finally {
  rmSync(temporary, { recursive: true, force: true });
}
