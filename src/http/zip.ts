// Unpacks an untrusted zip in memory, with limits on the size and number of its files.

import { crc32 } from "node:zlib";
import { fromBufferPromise } from "yauzl";
import { messageOf, PacegateError } from "../model/error.js";
import { grouped, quoted } from "../model/text/words.js";

interface UnzipOptions {
  /** The limit on the total unpacked size of the wanted files. */
  mostBytes: number;
  /** The limit on the number of wanted files. */
  mostFiles: number;
  wanted?(path: string): boolean;
}

export function isZip(bytes: Uint8Array): boolean {
  return ["PK\x03\x04", "PK\x05\x06"].includes(String.fromCharCode(...bytes.subarray(0, 4)));
}

/** Returns the files by path. The sender chose the paths, so check one before using it on a disk. */
export async function unzip(
  bytes: Uint8Array,
  { mostBytes, mostFiles, wanted }: UnzipOptions,
): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  let [size, packed] = [0, 0];
  try {
    // Decode names as UTF-8 here. yauzl assumes code page 437 unless a flag is set, which many zips omit.
    const zip = await fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
      decodeStrings: false,
    });
    for await (const entry of zip.eachEntry()) {
      const path = entry.fileNameRaw.toString();
      if (path.endsWith("/") || (wanted && !wanted(path))) continue;
      // The declared size can be trusted: yauzl fails as soon as a file inflates past it.
      size += entry.uncompressedSize;
      packed += entry.compressedSize;
      if (files.size >= mostFiles) throw new PacegateError(`the zip holds more than ${grouped(mostFiles)} files`);
      if (size > mostBytes) throw new PacegateError(`the zip holds more than ${grouped(mostBytes)} bytes`);
      if (packed > bytes.length) throw new Error("its files overlap, or are cut short");
      if (files.has(path)) throw new Error(`it holds ${quoted(path)} twice`);
      if (!entry.canDecodeFileData())
        throw new PacegateError(`${quoted(path)} in the zip is encrypted, or packed by another method than deflate`);
      const content = Buffer.concat(await (await zip.openReadStreamPromise(entry)).toArray());
      if (crc32(content) !== entry.crc32) throw new Error(`${quoted(path)} fails its checksum`);
      files.set(path, content);
    }
  } catch (error) {
    throw error instanceof PacegateError ? error : new PacegateError(`the zip is damaged: ${messageOf(error)}`);
  }
  return files;
}
