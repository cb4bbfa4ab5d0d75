import { strToU8, Zip, ZipDeflate, zipSync } from "fflate";
import { expect, test } from "vitest";
import { isZip, unzip } from "../../src/http/zip.js";
import { PacegateError } from "../../src/model/error.js";

const LIMITS = { mostBytes: 2 ** 20, mostFiles: 10 };
const zipOf = (files: Record<string, string>, level: 0 | 6 = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])), { level }),
  );
const texts = (files: Map<string, Uint8Array>) =>
  Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
const directoryOf = (zip: Buffer) => zip.indexOf("PK\x01\x02");

test.each([0, 6] as const)("reads files packed at level %i, and leaves folders out", async (level) => {
  const files = { "a/résumé.json": "{}", empty: "", long: Array.from({ length: 50_000 }, (_, n) => n).join() };
  expect(texts(await unzip(zipOf({ "a/": "", ...files }, level), LIMITS))).toEqual(files);
});

test("reads a zip that was streamed, as an uploaded artifact is", async () => {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const file = new ZipDeflate("results.csv");
  zip.add(file);
  file.push(strToU8("name,ms\n"), true);
  zip.end();
  expect(texts(await unzip(Buffer.concat(chunks), LIMITS))).toEqual({ "results.csv": "name,ms\n" });
});

test("tells a zip, even an empty one, from other bytes", () => {
  expect([zipOf({ a: "1" }), zipOf({}), strToU8("PKG,ms"), strToU8("")].map(isZip)).toEqual([true, true, false, false]);
});

test("bounds the wanted files together, and only those", async () => {
  const zip = zipOf({ a: "123", b: "456", log: "x".repeat(9999) });
  const wanted = (path: string) => path !== "log";
  expect(texts(await unzip(zip, { mostBytes: 6, mostFiles: 2, wanted }))).toEqual({ a: "123", b: "456" });
  await expect(unzip(zip, { mostBytes: 5, mostFiles: 2, wanted })).rejects.toThrow("more than 5 bytes");
  await expect(unzip(zip, { mostBytes: 6, mostFiles: 1, wanted })).rejects.toThrow("more than 1 file");
});

test("refuses a bomb, whether or not its header admits to it", async () => {
  const bomb = zipOf({ bomb: "0".repeat(2 ** 24) });
  await expect(unzip(bomb, LIMITS)).rejects.toThrow("more than 1,048,576 bytes");
  bomb.writeUInt32LE(10, directoryOf(bomb) + 24);
  await expect(unzip(bomb, LIMITS)).rejects.toThrow(/damaged: too many bytes/);
  bomb.writeUInt32LE(0, directoryOf(bomb) + 24);
  await expect(unzip(bomb, LIMITS)).rejects.toThrow(/damaged: too many bytes/);
});

test.each([0, 6] as const)("refuses a file packed at level %i that is not of its declared size", async (level) => {
  for (const size of [2, 4]) {
    const zip = zipOf({ a: "123" }, level);
    zip.writeUInt32LE(size, directoryOf(zip) + 24);
    await expect(unzip(zip, LIMITS)).rejects.toThrow("the zip is damaged");
  }
});

test("reads names as UTF-8 even if the zip does not say so, and leaves odd paths to the caller", async () => {
  const files = { "résumé.json": "1", "../up": "2", "a\\b": "3" };
  const zip = zipOf(files);
  zip.writeUInt16LE(0, directoryOf(zip) + 8);
  expect(texts(await unzip(zip, LIMITS))).toEqual(files);
});

test("refuses a changed byte, a name that comes twice, and an encrypted file", async () => {
  const edited = (from: string, to: string) =>
    Buffer.from(zipOf({ one: "100", two: "200" }, 0).toString("latin1").replaceAll(from, to), "latin1");
  await expect(unzip(edited("100", "101"), LIMITS)).rejects.toThrow("checksum");
  await expect(unzip(edited("two", "one"), LIMITS)).rejects.toThrow("twice");
  const locked = zipOf({ a: "1" });
  locked.writeUInt16LE(1, directoryOf(locked) + 8);
  await expect(unzip(locked, LIMITS)).rejects.toThrow("encrypted");
});

test("a zip that is cut anywhere is a clear error", async () => {
  const zip = zipOf({ a: "first", b: "second" });
  for (let length = 0; length < zip.length - 2; length++) {
    await expect(unzip(zip.subarray(0, length), LIMITS)).rejects.toThrow(PacegateError);
  }
});
