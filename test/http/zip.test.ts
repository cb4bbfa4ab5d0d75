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

test.each([0, 6] as const)("reads files packed at level %i, and leaves folders out", (level) => {
  const files = { "a/résumé.json": "{}", empty: "", long: Array.from({ length: 50_000 }, (_, n) => n).join() };
  expect(texts(unzip(zipOf({ "a/": "", ...files }, level), LIMITS))).toEqual(files);
});

test("reads a zip that was streamed, as an uploaded artifact is", () => {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const file = new ZipDeflate("results.csv");
  zip.add(file);
  file.push(strToU8("name,ms\n"), true);
  zip.end();
  expect(texts(unzip(Buffer.concat(chunks), LIMITS))).toEqual({ "results.csv": "name,ms\n" });
});

test("tells a zip, even an empty one, from other bytes", () => {
  expect([zipOf({ a: "1" }), zipOf({}), strToU8("PKG,ms"), strToU8("")].map(isZip)).toEqual([true, true, false, false]);
});

test("bounds the wanted files together, and only those", () => {
  const zip = zipOf({ a: "123", b: "456", log: "x".repeat(9999) });
  const wanted = (path: string) => path !== "log";
  expect(texts(unzip(zip, { mostBytes: 6, mostFiles: 2, wanted }))).toEqual({ a: "123", b: "456" });
  expect(() => unzip(zip, { mostBytes: 5, mostFiles: 2, wanted })).toThrow("more than 5 bytes");
  expect(() => unzip(zip, { mostBytes: 6, mostFiles: 1, wanted })).toThrow("more than 1 file");
});

test("refuses a bomb, whether or not its header admits to it", () => {
  const bomb = zipOf({ bomb: "0".repeat(2 ** 24) });
  expect(() => unzip(bomb, LIMITS)).toThrow("more than 1,048,576 bytes");
  bomb.writeUInt32LE(10, directoryOf(bomb) + 24);
  expect(() => unzip(bomb, LIMITS)).toThrow("not of the size that its header gives");
});

test("refuses a changed byte, a name that comes twice, and an encrypted file", () => {
  const edited = (from: string, to: string) =>
    Buffer.from(zipOf({ one: "100", two: "200" }, 0).toString("latin1").replaceAll(from, to), "latin1");
  expect(() => unzip(edited("100", "101"), LIMITS)).toThrow("checksum");
  expect(() => unzip(edited("two", "one"), LIMITS)).toThrow("twice");
  const locked = zipOf({ a: "1" });
  locked.writeUInt16LE(1, directoryOf(locked) + 8);
  expect(() => unzip(locked, LIMITS)).toThrow("encrypted");
});

test("a zip that is cut anywhere is a clear error", () => {
  const zip = zipOf({ a: "first", b: "second" });
  for (let length = 0; length < zip.length - 2; length++) {
    expect(() => unzip(zip.subarray(0, length), LIMITS)).toThrow(PacegateError);
  }
});
