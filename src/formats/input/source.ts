import {
  closeSync,
  createReadStream,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MAX_FILE_BYTES, MAX_LOG_BYTES } from "../../model/bounds.js";
import { decodeText } from "../../model/encoding.js";
import { codeOf, messageOf, PacegateError } from "../../model/error.js";

const CHUNK_BYTES = 64 * 1024;

function* plainChunks(path: string): Generator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    while (true) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

async function* unpackedChunks(path: string): AsyncGenerator<Buffer> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  // Errors reach the reader of the last stream.
  yield* pipeline(createReadStream(path), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

function tooLarge(file: string, limit: number): PacegateError {
  const [size, kind] = limit === MAX_LOG_BYTES ? ["8 GiB", "log or trace"] : ["256 MiB", "result file"];
  return new PacegateError(`larger than ${size}, the limit for a ${kind}. Split it into shards.`, { file });
}

function unreadable(error: unknown, file: string): PacegateError {
  if (error instanceof PacegateError) return error;
  const message = codeOf(error)?.startsWith("Z_")
    ? `the gzip data is damaged or cut short (${messageOf(error)}). Write or download the file again.`
    : `cannot be read (${messageOf(error)}). Check the path and its permissions.`;
  return new PacegateError(message, { file });
}

/** The bytes of one input, unpacked if they are gzip. They can be read more than once. */
export class Source {
  private readonly size: number;
  private readonly gzipped: boolean;

  constructor(
    /** What messages call it. */
    readonly name: string,
    private readonly path: string = name,
  ) {
    try {
      const [first] = plainChunks(path);
      this.gzipped = first?.[0] === 0x1f && first[1] === 0x8b;
      this.size = statSync(path).size;
    } catch (error) {
      throw unreadable(error, name);
    }
  }

  async *chunks(limit = MAX_LOG_BYTES): AsyncGenerator<Buffer> {
    if (this.size > limit) throw tooLarge(this.name, limit);
    let total = 0;
    try {
      for await (const chunk of this.gzipped ? unpackedChunks(this.path) : plainChunks(this.path)) {
        total += chunk.length;
        if (total > limit) throw tooLarge(this.name, limit);
        yield chunk;
      }
    } catch (error) {
      throw unreadable(error, this.name);
    }
  }

  /** The first bytes: at least `length`, if there are so many. */
  async head(length = CHUNK_BYTES): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let total = 0;
    for await (const chunk of this.chunks()) {
      chunks.push(chunk);
      total += chunk.length;
      if (total >= length) break;
    }
    return Buffer.concat(chunks);
  }

  async bytes(): Promise<Buffer> {
    if (!this.gzipped && this.size <= MAX_FILE_BYTES) return readFileSync(this.path);
    const chunks: Buffer[] = [];
    for await (const chunk of this.chunks(MAX_FILE_BYTES)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async text(): Promise<string> {
    return decodeText(await this.bytes());
  }
}

async function spool(from: AsyncIterable<Buffer>, to: string, name: string): Promise<void> {
  const descriptor = openSync(to, "w");
  let total = 0;
  try {
    for await (const chunk of from) {
      total += chunk.length;
      if (total > MAX_LOG_BYTES) throw tooLarge(name, MAX_LOG_BYTES);
      writeFileSync(descriptor, chunk);
    }
  } catch (error) {
    throw unreadable(error, name);
  } finally {
    closeSync(descriptor);
  }
}

/** Opens a file or "-". A pipe can be read only once, so it goes through a temporary file. */
export async function withSource<T>(path: string, use: (source: Source) => Promise<T>): Promise<T> {
  if (path !== "-" && statSync(path).isFile()) return use(new Source(path));
  const name = path === "-" ? "standard input" : path;
  const folder = mkdtempSync(join(tmpdir(), "pacegate-"));
  try {
    await spool(path === "-" ? process.stdin : createReadStream(path), join(folder, "input"), name);
    return await use(new Source(name, join(folder, "input")));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
