import { expect, test } from "vitest";
import { decodeText } from "../../src/model/text/encoding.js";

const TEXT = "name,µs\ncafé,12\n";

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a byte-order mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["UTF-16LE with no byte-order mark", Buffer.from(TEXT, "utf16le")],
  ["UTF-16BE with no byte-order mark", Buffer.from(TEXT, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(TEXT, "latin1")],
  ["UTF-8 with a stray byte", Buffer.concat([Buffer.from("\ufeffname,µs\n"), Buffer.from("café,12\n", "latin1")])],
])("reads %s", (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test("reads the characters in which Windows-1252 differs from Latin-1", () => {
  expect(decodeText(Uint8Array.of(0x80, 0x96, 0x92))).toBe("€–’");
});
