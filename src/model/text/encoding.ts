// Bytes to text, by Node's TextDecoder. No detection library picks the encoding: chardet and jschardet take a small
// Windows-1252 table for ISO-8859-2, which turns `µs` into `ľs`, and one stray byte makes them misread all of a UTF-8 file.

import { isUtf8 } from "node:buffer";

/** Detects UTF-16, which PowerShell and Excel write, by a byte-order mark or by a zero in every other byte. */
export function utf16Of(head: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  const [a, b, c, d] = head;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}

/**
 * Decodes UTF-8, and reads each line that is not valid UTF-8 as Windows-1252.
 * Choosing one encoding for the whole file would let one stray byte garble every `µs`.
 */
export function decodeBytes(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  // Halving at a line end finds a few bad lines in a large file far sooner than testing every line.
  const middle = bytes.length >> 1;
  const cut = bytes.lastIndexOf(0x0a, middle - 1) + 1 || bytes.indexOf(0x0a, middle) + 1;
  if (cut > 0 && cut < bytes.length) return decodeBytes(bytes.subarray(0, cut)) + decodeBytes(bytes.subarray(cut));
  // Without `stream`, some versions of Node decode this as Latin-1.
  return new TextDecoder("windows-1252").decode(bytes, { stream: true });
}

/** A whole file as text: any common encoding, no byte-order mark, and `\n` for every kind of line end. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Of(bytes);
  const text = utf16 ? new TextDecoder(utf16).decode(bytes) : decodeBytes(bytes);
  return text.includes("\r") ? text.replace(/\r\r\n|\r\n?/g, "\n") : text;
}
