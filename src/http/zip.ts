// Reads a zip from anyone: in memory, and bounded by what really comes out of it.

import { crc32 } from "node:zlib";
import { Inflate } from "fflate";
import { messageOf, PacegateError } from "../model/error.js";
import { grouped, quoted } from "../model/words.js";

export interface UnzipOptions {
  /** Of all the wanted files together, once inflated. */
  mostBytes: number;
  /** Only wanted files count. */
  mostFiles: number;
  wanted?(path: string): boolean;
}

interface Entry {
  path: string;
  method: number;
  encrypted: boolean;
  crc: number;
  size: number;
  packed: number;
  offset: number;
}

const FILE = Buffer.from("PK\x03\x04");
const ENTRY = Buffer.from("PK\x01\x02");
const END = Buffer.from("PK\x05\x06");
const END64_LOCATOR = Buffer.from("PK\x06\x07");
const SEE_ZIP64 = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];
/** Deflate shrinks by 1,032 to 1 at best, so a step gives about 4 MB at most. */
const STEP = 4096;

const startsWith = (bytes: Uint8Array, mark: Buffer, at = 0) => at >= 0 && mark.equals(bytes.subarray(at, at + 4));

export function isZip(bytes: Uint8Array): boolean {
  return startsWith(bytes, FILE) || startsWith(bytes, END);
}

/** The files by their paths, which are the sender's words: check one before it names anything on a disk. */
export function unzip(bytes: Uint8Array, { mostBytes, mostFiles, wanted }: UnzipOptions): Map<string, Uint8Array> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const files = new Map<string, Uint8Array>();
  let [size, packed] = [0, 0];
  try {
    for (const entry of entriesOf(zip)) {
      if (entry.path.endsWith("/") || (wanted && !wanted(entry.path))) continue;
      size += entry.size;
      packed += entry.packed;
      if (files.size >= mostFiles) throw new PacegateError(`the zip holds more than ${grouped(mostFiles)} files`);
      if (size > mostBytes) throw new PacegateError(`the zip holds more than ${grouped(mostBytes)} bytes`);
      if (packed > zip.length) throw new Error("its files overlap, or are cut short");
      if (files.has(entry.path)) throw new Error(`it holds ${quoted(entry.path)} twice`);
      files.set(entry.path, contentOf(zip, entry));
    }
  } catch (error) {
    if (error instanceof PacegateError) throw error;
    throw new PacegateError(
      `the zip is damaged: ${error instanceof RangeError ? "it is cut short" : messageOf(error)}`,
    );
  }
  return files;
}

/** From the directory at the end, since a zip that was streamed has no sizes before its files. */
function* entriesOf(zip: Buffer): Generator<Entry> {
  const end = zip.lastIndexOf(END);
  if (end < 0) throw new Error("it has no directory");
  let [count, at] = [zip.readUInt16LE(end + 10), zip.readUInt32LE(end + 16)];
  if (startsWith(zip, END64_LOCATOR, end - 20)) {
    const end64 = Number(zip.readBigUInt64LE(end - 12));
    [count, at] = [Number(zip.readBigUInt64LE(end64 + 32)), Number(zip.readBigUInt64LE(end64 + 48))];
  }
  for (; count > 0; count--) {
    if (!startsWith(zip, ENTRY, at)) throw new Error("its directory is broken");
    const extraStart = at + 46 + zip.readUInt16LE(at + 28);
    const extraEnd = extraStart + zip.readUInt16LE(at + 30);
    const wide = zip64Numbers(zip.subarray(extraStart, extraEnd));
    const [size = 0, packed = 0, offset = 0] = [24, 20, 42]
      .map((field) => zip.readUInt32LE(at + field))
      .map((value) => (value === SEE_ZIP64 ? (wide.shift() ?? value) : value));
    yield {
      path: zip.toString("utf8", at + 46, extraStart),
      method: zip.readUInt16LE(at + 10),
      encrypted: (zip.readUInt16LE(at + 8) & 1) === 1,
      crc: zip.readUInt32LE(at + 16),
      size,
      packed,
      offset,
    };
    at = extraEnd + zip.readUInt16LE(at + 32);
  }
}

function zip64Numbers(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    const length = Math.min(extra.readUInt16LE(at + 2) >> 3, 3);
    return Array.from({ length }, (_, index) => Number(extra.readBigUInt64LE(at + 4 + 8 * index)));
  }
  return [];
}

function contentOf(zip: Buffer, { path, method, encrypted, crc, size, packed, offset }: Entry): Uint8Array {
  if (encrypted || (method !== STORED && method !== DEFLATED)) {
    throw new PacegateError(`${quoted(path)} in the zip is encrypted, or packed by another method than deflate`);
  }
  const start = offset + 30 + zip.readUInt16LE(offset + 26) + zip.readUInt16LE(offset + 28);
  const data = zip.subarray(start, start + packed);
  const content = method === STORED ? data : inflated(data, size);
  if (content?.length !== size) throw new Error(`${quoted(path)} is not of the size that its header gives`);
  if (crc32(content) !== crc) throw new Error(`${quoted(path)} fails its checksum`);
  return content;
}

/** Undefined as soon as more than `size` bytes have come out. */
function inflated(data: Uint8Array, size: number): Uint8Array | undefined {
  const chunks: Uint8Array[] = [];
  let length = 0;
  const stream = new Inflate((chunk) => {
    length += chunk.length;
    chunks.push(chunk);
  });
  for (let at = 0; at < data.length; at += STEP) {
    stream.push(data.subarray(at, at + STEP), at + STEP >= data.length);
    if (length > size) return undefined;
  }
  return Buffer.concat(chunks);
}
