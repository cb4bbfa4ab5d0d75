import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openGitStore } from "../../src/stores/git/store.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const bytes = (text: string) => new TextEncoder().encode(text);
const objects = (...keys: string[]) => new Map(keys.map((key) => [key, bytes(`content of ${key}`)]));
const filesOn = (folder: string, branch = "data") => git(folder, "ls-tree", "-r", "--name-only", branch).split("\n");

beforeEach(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(scratch({ config: "" }), "config"));
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  vi.stubEnv("TMPDIR", scratch());
});

afterEach(() => {
  vi.unstubAllEnvs();
});

function open(folder: string, spec = "git:data") {
  return openGitStore(spec, { cwd: folder, env: process.env });
}

function committed() {
  const folder = repository({ "index.html": "home", "docs/a.html": "a" });
  git(folder, "add", ".");
  git(folder, "commit", "-qm", "Start");
  return folder;
}

function project(remote = "origin") {
  const [origin, folder] = [scratch(), committed()];
  git(origin, "init", "-q", "--bare", "-b", "main");
  git(folder, "remote", "add", remote, origin);
  return { origin, folder };
}

function contentsOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path));
  return paths.filter((path) => statSync(path).isFile()).map((path) => [path, readFileSync(path, "latin1")]);
}

test("creates an orphan branch, and makes no commit for what is already there", async () => {
  const { origin, folder } = project();
  const store = await open(folder);
  expect(await store.list("runs/")).toEqual([]);
  await store.put(objects("runs/a", "runs/b"));
  await store.put(objects("runs/a"));
  await store.remove(["runs/absent"]);
  expect(git(origin, "log", "--format=%s", "data")).toBe("Add to the benchmark history [skip ci]");
  expect(filesOn(origin)).toEqual(["pacegate/runs/a", "pacegate/runs/b"]);
  expect(await (await open(folder)).get(["runs/b", "runs/c"])).toEqual(objects("runs/b"));
});

test("keeps the other files of gh-pages, and replaces a published page", async () => {
  const { origin, folder } = project();
  git(folder, "push", "-q", "origin", "main:gh-pages");
  const store = await open(folder, "git:gh-pages");
  await store.put(objects("a", "b"));
  await store.remove(["b"]);
  for (const text of ["new", "new"]) await store.publish?.("docs/a.html", bytes(text));
  for (const path of ["docs", "index.html/a", "../a", "/a", ".git/config"]) {
    await expect(store.publish?.(path, bytes(""))).rejects.toThrow("cannot hold");
  }
  expect(filesOn(origin, "gh-pages")).toEqual(["docs/a.html", "index.html", "pacegate/a"]);
  expect(git(origin, "show", "gh-pages:docs/a.html")).toBe("new");
  expect(git(origin, "rev-list", "--count", "gh-pages")).toBe("4");
});

test("changes no byte of the user's repository, whatever its settings and variables", async () => {
  const { origin, folder } = project("upstream");
  git(folder, "remote", "set-url", "upstream", `../${basename(origin)}`);
  const hooks = scratch();
  writeFileSync(join(hooks, "pre-push"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const config = `[core]\nhooksPath = ${hooks}\n[commit]\ngpgSign\n[push]\ngpgSign\n[user]\nuseConfigOnly\n`;
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(scratch({ config }), "config"));
  vi.stubEnv("GIT_INDEX_FILE", join(folder, ".git/index"));
  const before = contentsOf(folder);
  await (await open(join(folder, "docs"))).put(objects("a"));
  vi.stubEnv("GIT_DIR", ".git");
  await (await open(folder)).put(objects("b"));
  expect(await (await open(folder)).get(["a", "b"])).toEqual(objects("a", "b"));
  expect(contentsOf(folder)).toEqual(before);
});

test("with no remote it uses a local branch, unless that is checked out", async () => {
  const folder = committed();
  await (await open(join(folder, "docs"))).put(objects("a"));
  expect(filesOn(folder)).toEqual(["pacegate/a"]);
  git(folder, "config", "receive.denyCurrentBranch", "updateInstead");
  await expect((await open(folder, "git:main")).put(objects("a"))).rejects.toThrow("checked out");
  git(folder, "worktree", "add", "-q", scratch(), "data");
  await expect((await open(folder)).put(objects("b"))).rejects.toThrow("checked out");
});

test("reaches another repository by name, or by URL from outside any repository", async () => {
  const { origin, folder } = project("results");
  git(folder, "remote", "add", "other", scratch());
  await expect(open(folder)).rejects.toThrow("git:data@results");
  await (await open(folder, "git:data@results")).put(objects("a"));
  expect(await (await open(scratch(), `git:data@file://${origin}`)).list("")).toEqual(["a"]);
  await expect(open(scratch())).rejects.toThrow("needs a git repository");
});

test.each(["git:", "git:a..b", "git:data@", "git:a:b"])("refuses %s", async (spec) => {
  await expect(open(repository(), spec)).rejects.toThrow("is not valid");
});

test("a remote out of reach is not an empty store", async () => {
  const store = await open(scratch(), "git:data@./gone");
  await expect(store.list("")).rejects.toThrow("cannot be reached");
});

test("twelve writers at once all succeed", async () => {
  const { origin, folder } = project();
  const keys = Array.from({ length: 12 }, (_, i) => `runs/${i}`);
  await Promise.all(keys.map(async (key) => (await open(folder)).put(objects(key))));
  expect(filesOn(origin)).toEqual(keys.map((key) => `pacegate/${key}`).sort());
});

test("a protected branch is tried once", async () => {
  const { origin, folder } = project();
  writeFileSync(join(origin, "hooks/pre-receive"), "#!/bin/sh\necho try >> tries\nexit 1\n", { mode: 0o755 });
  await expect((await open(folder)).put(objects("a"))).rejects.toThrow("not protected");
  expect(readFileSync(join(origin, "tries"), "utf8")).toBe("try\n");
});

test("gives up on a branch that stays locked", async () => {
  const { origin, folder } = project();
  writeFileSync(join(origin, "refs/heads/data.lock"), "");
  await expect((await open(folder)).put(objects("a"))).rejects.toThrow(/could not be written.*lock/);
});
