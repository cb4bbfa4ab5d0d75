// Reads integer tensors from a safetensors file: the header's length in 8 bytes, the JSON header, then the data.
// Every size in the header is checked against the file's size before anything is allocated.

import { fstatSync, readSync } from "node:fs";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import { plural, quoted } from "../../model/text/words.js";
import { bytesAt, withFile } from "../input/files.js";
import { asArray, asObject, isCount, isObject, tryParseJson } from "../input/json.js";

/** The limit that the safetensors format sets. */
const MAX_HEADER_BYTES = 100e6;
const WINDOW_BYTES = 2 ** 20;
const RETRY_ADVICE = "Copy the file again, or record the run again.";

interface IntegerType {
  bytes: number;
  get(view: DataView, at: number): number;
}

// 64 bits are read in halves, since a BigInt for each count is several times slower.
const TYPES = new Map<unknown, IntegerType>([
  ["I8", { bytes: 1, get: (view, at) => view.getInt8(at) }],
  ["U8", { bytes: 1, get: (view, at) => view.getUint8(at) }],
  ["I16", { bytes: 2, get: (view, at) => view.getInt16(at, true) }],
  ["U16", { bytes: 2, get: (view, at) => view.getUint16(at, true) }],
  ["I32", { bytes: 4, get: (view, at) => view.getInt32(at, true) }],
  ["U32", { bytes: 4, get: (view, at) => view.getUint32(at, true) }],
  ["I64", { bytes: 8, get: (view, at) => view.getUint32(at, true) + view.getInt32(at + 4, true) * 2 ** 32 }],
  ["U64", { bytes: 8, get: (view, at) => view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32 }],
]);

export interface Tensor {
  name: string;
  type: IntegerType;
  length: number;
  /** Offsets in bytes, from the start of the file. */
  start: number;
  end: number;
}

export interface Header {
  text: string;
  /** Sorted by their offset in the file. */
  tensors: Tensor[];
}

const damaged = (fault: string, file: string) => new PacegateError(`${fault}. ${RETRY_ADVICE}`, { file });

function headerBytes(descriptor: number, size: number, file: string): Buffer {
  if (size < 10) throw damaged(`the file is cut short: it has ${plural(size, "byte")}`, file);
  const start = bytesAt(descriptor, 0, 9);
  if (start.toString("latin1") === "version h") {
    throw new PacegateError("this is a Git LFS pointer, not the file itself. Run `git lfs pull`.", { file });
  }
  if (start.toString("latin1", 8) !== "{") throw damaged("this is not a safetensors file", file);
  const length = Number(start.readBigUInt64LE(0));
  const claim = `the header claims ${plural(length, "byte")}`;
  if (length > size - 8)
    throw damaged(`${claim}, but the file has ${plural(size, "byte")}: it is cut or damaged`, file);
  if (length > MAX_HEADER_BYTES || !/[}\s]/.test(bytesAt(descriptor, 7 + length, 1).toString("latin1"))) {
    throw damaged(`${claim}, but does not end there`, file);
  }
  return bytesAt(descriptor, 8, length);
}

function tensorOf(name: string, entry: unknown, dataStart: number, file: string): Tensor {
  const { dtype, shape, data_offsets } = asObject(entry);
  const [from, to] = asArray(data_offsets);
  if (typeof dtype !== "string" || !Array.isArray(shape) || !shape.every(isCount) || !isCount(from) || !isCount(to)) {
    throw damaged(`the header gives the tensor ${quoted(name)} no valid type, shape and offsets`, file);
  }
  const type = TYPES.get(dtype);
  if (!type) {
    throw new PacegateError(`the tensor ${quoted(name)} is ${quoted(dtype)}. Save counts as integers.`, { file });
  }
  const length = shape.reduce((product, extent) => product * extent, 1);
  if (length * type.bytes !== to - from) {
    const claim = `${plural(length, "value")} of ${dtype} in ${plural(to - from, "byte")}`;
    throw damaged(`the header claims that the tensor ${quoted(name)} has ${claim}`, file);
  }
  return { name, type, length, start: dataStart + from, end: dataStart + to };
}

function tensorsIn(text: string, dataStart: number, file: string): Tensor[] {
  const header = tryParseJson(text);
  if (!isObject(header)) throw damaged("the header is not JSON, or not of the length that it claims", file);
  const tensors = Object.keys(header)
    .filter((name) => name !== "__metadata__")
    .map((name) => tensorOf(name, header[name], dataStart, file))
    .sort((a, b) => a.start - b.start);
  const misplaced = tensors.find(({ start }, at) => start !== (tensors[at - 1]?.end ?? dataStart));
  if (misplaced)
    throw damaged(`the header's offsets overlap or leave a hole at the tensor ${quoted(misplaced.name)}`, file);
  return tensors;
}

/** `like` is another file's header. The files of one run mostly have identical headers, which are parsed only once. */
export function readHeader(file: string, input: InputOptions, like?: Header): Header {
  return withFile(file, input, (descriptor) => {
    const { size } = fstatSync(descriptor);
    const bytes = headerBytes(descriptor, size, file);
    const [text, dataStart] = [bytes.toString(), 8 + bytes.length];
    const header = text === like?.text ? like : { text, tensors: tensorsIn(text, dataStart, file) };
    const end = header.tensors.at(-1)?.end ?? dataStart;
    if (end === size) return header;
    const fault = end > size ? "the file is cut short" : "the file is too long";
    throw damaged(`${fault}: its header needs ${plural(end, "byte")}, and it has ${plural(size, "byte")}`, file);
  });
}

/** Returns whether none of the values is negative. */
function addValues({ type, length }: Tensor, view: DataView, from: number, totals: Float64Array, to: number): boolean {
  const { bytes, get } = type;
  for (let at = 0; at < length; at++) {
    const value = get(view, from + at * bytes);
    if (value < 0) return false;
    totals[to + at] = (totals[to + at] as number) + value;
  }
  return true;
}

/** Adds each tensor's counts to `totals`, from the index given with it. The file is read through one small buffer. */
export function addTensors(file: string, placed: [Tensor, number][], totals: Float64Array, input: InputOptions): void {
  const capacity = placed.reduce((most, [{ start, end }]) => Math.max(most, end - start), WINDOW_BYTES);
  const view = new DataView(new ArrayBuffer(capacity));
  withFile(file, input, (descriptor) => {
    let [start, end] = [0, 0];
    for (const [tensor, place] of placed) {
      if (tensor.end > end)
        [start, end] = [tensor.start, tensor.start + readSync(descriptor, view, 0, capacity, tensor.start)];
      if (tensor.end > end) throw damaged("the file was cut short while it was read", file);
      if (!addValues(tensor, view, tensor.start - start, totals, place)) {
        const fault = `the tensor ${quoted(tensor.name)} has a negative count. Count in a wider type, such as int64.`;
        throw new PacegateError(fault, { file });
      }
    }
  });
}
