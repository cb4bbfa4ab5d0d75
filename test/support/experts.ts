import { times } from "./random.js";

/** A safetensors file. `edit` may falsify the header. */
export function safetensors(tensors: Record<string, number[]>, dtype = "I64", edit = (header: string) => header) {
  const bytes = Number(dtype.replace(/\D/g, "")) / 8;
  const encoded = (value: number) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer, 0, bytes);
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { length }]) => {
    end += length * bytes;
    return [name, { dtype, shape: [length], data_offsets: [end - length * bytes, end] }];
  });
  const header = Buffer.from(edit(JSON.stringify({ __metadata__: { format: "pt" }, ...Object.fromEntries(entries) })));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, ...Object.values(tensors).flat().map(encoded)]);
}

/** The files of TensorRT-LLM's folder, in which every rank counted the same. */
export function statistics(folder: string, tensors: Record<string, number[]>, { ranks = 2, dtype = "I64" } = {}) {
  const meta = { num_experts: Object.values(tensors)[0]?.length, num_experts_per_token: 2 };
  return Object.fromEntries([
    [`${folder}/meta_info.json`, JSON.stringify(meta)],
    ...times(ranks, (rank) => [`${folder}/rank${rank}.safetensors`, safetensors(tensors, dtype)]),
  ]) as Record<string, string | Buffer>;
}
