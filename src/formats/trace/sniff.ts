import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { InputOptions } from "../../model/options.js";
import { onDisk } from "../input/files.js";

const KEYS = ['"schemaVersion"', '"traceEvents"', '"deviceProperties"', '"distributedInfo"'];
const HEAD_BYTES = 8192;

async function headOf(path: string): Promise<Buffer> {
  const buffer = Buffer.allocUnsafe(HEAD_BYTES);
  const descriptor = openSync(path, "r");
  let head: Buffer;
  try {
    head = buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
  if (head[0] !== 0x1f || head[1] !== 0x8b) return head;
  const { gunzipSync, constants } = await import("node:zlib");
  return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES);
}

/** Whether a file starts as a PyTorch profiler trace does. Every input is asked, so this reads one small block. */
export async function isTrace(path: string, input: InputOptions): Promise<boolean> {
  try {
    // What is read from a pipe is gone.
    if (path === "-" || !statSync(onDisk(path, input)).isFile()) return false;
    const head = await headOf(onDisk(path, input));
    return /^\s*\{/.test(head.toString("utf8", 0, 64)) && KEYS.filter((key) => head.includes(key)).length >= 2;
  } catch {
    // Whoever reads the file next reports what is wrong with it.
    return false;
  }
}
