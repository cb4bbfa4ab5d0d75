import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openGitStore } from "../../src/stores/git/store.js";
import { git, repository } from "../support/git.js";
import { gitOverHttp } from "../support/git-http.js";
import { scratch } from "../support/scratch.js";

const start = process.cwd();
const PASSWORD = "open/sesame";
const LOGIN = `Basic ${btoa(`bot:${PASSWORD}`)}`;
const objects = (...keys: string[]) => new Map(keys.map((key) => [key, new TextEncoder().encode(key)]));
const open = (spec: string) => openGitStore(spec, { cwd: process.cwd(), env: process.env });
let temporary = "";

beforeEach(() => {
  temporary = scratch({ config: "" });
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(temporary, "config"));
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  vi.stubEnv("no_proxy", "127.0.0.1");
  vi.stubEnv("TMPDIR", temporary);
  process.chdir(repository());
});

afterEach(() => {
  process.chdir(start);
  vi.unstubAllEnvs();
});

/** git's own HTTP server behind a login. `failWith` may answer a request with an error instead. */
async function host(failWith: (url: string) => number | undefined = () => undefined) {
  const { origin, address } = await gitOverHttp((url, login) => (login === LOGIN ? failWith(url) : 401));
  const withLogin = address.replace("//", `//bot:${encodeURIComponent(PASSWORD)}@`);
  return { origin, url: `${address}/`, spec: `git:data@${withLogin}/` };
}

test.each(["--local", "--global"])("sends the header of a conditional include in %s settings", async (scope) => {
  const { url } = await host();
  const config = join(scratch({ config: `[http "${url}"]\nextraheader = Authorization: ${LOGIN}\n` }), "config");
  const file = scope === "--local" ? ".git/config" : join(temporary, "config");
  git(".", "config", "--file", file, `includeIf.gitdir:${process.cwd()}/.git.path`, config);
  git(".", "remote", "add", "origin", url);
  await (await open("git:data")).put(objects("a"));
  expect(await (await open("git:data")).get(["a"])).toEqual(objects("a"));
});

test("sends a global header once", async () => {
  const { url } = await host();
  git(".", "config", "--file", join(temporary, "config"), "http.extraheader", `Authorization: ${LOGIN}`);
  expect(await (await open(`git:data@${url}`)).list("")).toEqual([]);
});

test("a password in the URL is used, and is neither shown nor saved", async () => {
  const { spec } = await host();
  git(".", "config", "credential.helper", `store --file ${join(temporary, "saved")}`);
  const store = await open(spec);
  await store.put(objects("a"));
  const paths = readdirSync(temporary, { recursive: true, encoding: "utf8" }).map((path) => join(temporary, path));
  const texts = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
  expect([store.location, ...texts].filter((text) => text.includes("sesame"))).toEqual([]);
  const refused = (await open(spec.replace("sesame", "barley"))).list("");
  await expect(refused).rejects.toThrow("refused access");
  await expect(refused).rejects.not.toThrow("barley");
});

test("a token that cannot write is tried once", async () => {
  let pushes = 0;
  const { spec } = await host((url) => (url.includes("receive-pack") && ++pushes ? 403 : undefined));
  await expect((await open(spec)).put(objects("a"))).rejects.toThrow("contents: write");
  expect(pushes).toBe(1);
});

test("outlasts a server's error on a fetch and on a push", async () => {
  const seen = new Set<string>();
  const { origin, spec } = await host((url) => (!seen.has(url) && seen.add(url) ? 503 : undefined));
  await (await open(spec)).put(objects("a"));
  expect(git(origin, "show", "data:pacegate/a")).toBe("a");
});

test("downloads no file that was not asked for", async () => {
  const { origin, spec } = await host();
  await (await open(spec)).put(objects("a", "b"));
  const earlier = readdirSync(temporary);
  const store = await open(spec);
  await store.put(objects("c"));
  expect(await store.get(["a", "c"])).toEqual(objects("a", "c"));
  const [copy = ""] = readdirSync(temporary).filter((name) => !earlier.includes(name));
  const held = git(join(temporary, copy), "cat-file", "--batch-all-objects", "--batch-check");
  expect(["a", "b"].map((key) => held.includes(git(origin, "rev-parse", `data:pacegate/${key}`)))).toEqual([
    true,
    false,
  ]);
});
