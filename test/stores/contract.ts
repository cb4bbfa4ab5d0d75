import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/stores/open.js";
import type { Objects, Store, StoreOptions } from "../../src/stores/store.js";
import { ENV } from "../support/cli.js";
import { pacegateAsync, pacegateProcess } from "../support/cli-async.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";

export interface Place {
  spec: string;
  env?: Record<string, string>;
}

/** It is given a checkout of main, which has a remote `origin`. */
type MakePlace = (checkout: string) => Place | Promise<Place>;

interface Fault {
  make: MakePlace;
  says: RegExp;
}

/** Opens a store in this process, with the environment that the command would have. */
export function openAt({ spec, env }: Place, options?: Partial<StoreOptions>): Promise<Store> {
  return openStore(spec, { cwd: process.cwd(), env: { ...ENV, ...env }, ...options });
}

export function objects(texts: Record<string, string>): Objects {
  return new Map(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)]));
}

export async function texts(store: Store, keys: string[]): Promise<Record<string, string>> {
  return Object.fromEntries([...(await store.get(keys))].map(([key, bytes]) => [key, Buffer.from(bytes).toString()]));
}

function results(seconds: number): string {
  return JSON.stringify([{ name: "sort", unit: "s", value: seconds }]);
}

function enterCheckout(): string {
  const origin = scratch();
  git(origin, "init", "-q", "--bare", "-b", "main");
  const checkout = repository({ "results.json": results(1) });
  git(checkout, "commit", "-q", "--allow-empty", "-m", "first");
  git(checkout, "remote", "add", "origin", origin);
  git(checkout, "push", "-q", "origin", "main");
  const before = process.cwd();
  process.chdir(checkout);
  onTestFinished(() => process.chdir(before));
  return checkout;
}

/** What every store promises. `fresh` makes an empty store, and each fault one that cannot be used. */
export function storeContract(name: string, fresh: MakePlace, faults: Record<string, Fault>): void {
  /** Each call of the result opens the same store anew, as another job would. */
  async function opener(): Promise<() => Promise<Store>> {
    const place = await fresh(enterCheckout());
    return () => openAt(place);
  }

  describe(`the ${name} store`, () => {
    test("starts empty", async () => {
      const store = await (await opener())();
      expect(await store.list("runs/")).toEqual([]);
      expect(await texts(store, ["runs/a"])).toEqual({});
      await store.remove(["runs/a"]);
      await store.put(new Map());
      expect(await store.list("")).toEqual([]);
    });

    test("gives back the same bytes, and leaves out keys that are not there", async () => {
      const open = await opener();
      const everyByte = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
      const written = new Map([
        ["runs/a~b/1_x-Y.json.gz", gzipSync("a run")],
        ["runs/bytes", everyByte],
        ["runs/lines.txt", Buffer.from("a\r\nb\n")],
        ["runs/empty", Buffer.alloc(0)],
      ]);
      await (await open()).put(written);
      const read = await (await open()).get([...written.keys(), "runs/absent"]);
      expect(read.size).toBe(written.size);
      for (const [key, bytes] of read) expect(written.get(key)?.equals(bytes), key).toBe(true);
    });

    test("lists a folder at any depth, and not one whose name only starts alike", async () => {
      const store = await (await opener())();
      await store.put(objects({ "runs/a/1": "1", "runs/a/deep/er/2": "2", "runs/ab/3": "3", "other/4": "4" }));
      expect((await store.list("runs/a/")).sort()).toEqual(["runs/a/1", "runs/a/deep/er/2"]);
      expect(await store.list("runs/b/")).toEqual([]);
      expect(await store.list("")).toHaveLength(4);
    });

    test("lists more keys than a page holds", async () => {
      const open = await opener();
      const keys = Array.from({ length: 1005 }, (_, index) => `runs/${index}`);
      await (await open()).put(new Map(keys.map((key) => [key, Buffer.from(key)])));
      expect((await (await open()).list("runs/")).sort()).toEqual(keys.sort());
    });

    test("never overwrites", async () => {
      const open = await opener();
      await (await open()).put(objects({ "runs/a": "first" }));
      await (await open()).put(objects({ "runs/a": "second", "runs/b": "new" }));
      expect(await texts(await open(), ["runs/a", "runs/b"])).toEqual({ "runs/a": "first", "runs/b": "new" });
    });

    test("removes only what it is told to", async () => {
      const open = await opener();
      await (await open()).put(objects({ "runs/a": "a", "runs/b": "b" }));
      await (await open()).remove(["runs/a", "runs/absent"]);
      expect(await (await open()).list("runs/")).toEqual(["runs/b"]);
      expect(await texts(await open(), ["runs/a", "runs/b"])).toEqual({ "runs/b": "b" });
    });

    test("loses nothing to writers at work together, and they agree on a shared key", async () => {
      const open = await opener();
      const writers = ["a", "b", "c", "d", "e", "f"];
      const seen = await Promise.all(
        writers.map(async (writer) => {
          await (await open()).put(objects({ [`runs/${writer}`]: writer, "runs/shared": writer }));
          return (await texts(await open(), ["runs/shared"]))["runs/shared"];
        }),
      );
      expect(await (await open()).list("runs/")).toHaveLength(writers.length + 1);
      expect(new Set(seen).size).toBe(1);
      expect(writers).toContain(seen[0]);
    });

    test("serves `record` on main and `check` on a branch", async () => {
      const checkout = enterCheckout();
      const { spec, env } = await fresh(checkout);
      const run = (...args: string[]) => pacegateProcess([...args, "results.json", "--store", spec], checkout, env);
      const recorded = await run("record");
      expect(recorded.status, recorded.stderr).toBe(0);
      expect(recorded.stderr).not.toMatch(/\(node:\d+\)/);

      git(checkout, "checkout", "-q", "-b", "slower");
      git(checkout, "commit", "-q", "--allow-empty", "-m", "second");
      writeFileSync(join(checkout, "results.json"), results(3));
      const checked = await run("check", "--base", "main", "--json");
      expect(checked.status, checked.stderr).toBe(1);
      expect(JSON.parse(checked.stdout)).toMatchObject({
        base: { commit: git(checkout, "rev-parse", "main") },
        rows: [{ benchmark: "sort", baseline: 1, current: 3, verdict: "regressed" }],
      });
    });

    test.for(Object.entries(faults))("is never empty when %s: exit 2, and no token shown", async ([, fault]) => {
      const checkout = enterCheckout();
      const place = await fault.make(checkout);
      await expect(openAt(place).then((store) => store.list("runs/"))).rejects.toThrow(fault.says);
      await expect(openAt(place).then((store) => store.get(["runs/a"]))).rejects.toThrow(fault.says);

      git(checkout, "checkout", "-q", "-b", "change");
      git(checkout, "commit", "-q", "--allow-empty", "-m", "second");
      const secrets = Object.entries(place.env ?? {}).filter(([variable]) => /TOKEN|SECRET|PASSWORD/.test(variable));
      for (const command of [["record"], ["check", "--base", "main"]]) {
        const args = [...command, "results.json", "--store", place.spec];
        const { status, stdout, stderr } = await pacegateAsync(args, checkout, place.env);
        expect(status, stderr).toBe(2);
        expect(stderr).toMatch(fault.says);
        for (const [, secret] of secrets) if (secret) expect(stdout + stderr).not.toContain(secret);
      }
    });
  });
}
