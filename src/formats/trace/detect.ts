import { statSync } from "node:fs";
import type { InputOptions } from "../../model/reading.js";
import { bytesAt, onDisk, withFile } from "../input/files.js";

const KEYS = ['"schemaVersion"', '"traceEvents"', '"deviceProperties"', '"distributedInfo"'];
const HEAD_BYTES = 8192;

async function headOf(path: string, input: InputOptions): Promise<Buffer> {
  const head = withFile(path, input, (descriptor) => bytesAt(descriptor, 0, HEAD_BYTES));
  if (head[0] !== 0x1f || head[1] !== 0x8b) return head;
  const { gunzipSync, constants } = await import("node:zlib");
  return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES);
}

export function startsLikeTrace(bytes: Buffer): boolean {
  const head = bytes.subarray(0, HEAD_BYTES);
  return /^\s*\{/.test(head.toString("utf8", 0, 64)) && KEYS.filter((key) => head.includes(key)).length >= 2;
}

/** Whether a file starts like a PyTorch profiler trace. Every input is checked, so this reads only one small block. */
export async function isTrace(path: string, input: InputOptions): Promise<boolean> {
  try {
    // A pipe can be read only once, so it is not inspected.
    if (path === "-" || !statSync(onDisk(path, input)).isFile()) return false;
    return startsLikeTrace(await headOf(path, input));
  } catch {
    // The reader that opens the file next reports what is wrong with it.
    return false;
  }
}
