import { isAscii, isUtf8, transcode } from "node:buffer";

/** PowerShell and Excel write UTF-16, with or without a byte-order mark. */
export function utf16Of(head: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  const [a, b, c, d] = head;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}

/** UTF-8, but Windows-1252 for each line that is not: one stray byte must not garble every `µs`. */
export function decodeBytes(bytes: Uint8Array): string {
  // TextDecoder takes a few times as long, and for ASCII twice the memory.
  if (isAscii(bytes)) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  if (isUtf8(bytes))
    return transcode(bytes, "utf8", "utf16le")
      .toString("utf16le")
      .replace(/^\ufeff/, "");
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
