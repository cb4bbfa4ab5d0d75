import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import { MAX_FILE_BYTES, MAX_GZIP_RATIO, MAX_LOG_BYTES } from "../../model/size-limits.js";
import { decodeText } from "../../model/text/encoding.js";
import { onDisk } from "./files.js";

const CHUNK_BYTES = 64 * 1024;
const TAIL_BYTES = 8 * 1024;
const PAUSE_BYTES = 256 * CHUNK_BYTES;
/** The highest compression ratio that deflate can reach. */
const DEFLATE_RATIO = 1032;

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

async function* unpackedChunks(path: string, file: string): AsyncGenerator<Buffer> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let total = 0;
  // The callback can be empty: `pipeline` passes errors on to whoever reads the last stream.
  for await (const chunk of pipeline(createReadStream(path), gunzip, () => {})) {
    total += chunk.length;
    // Without this check, a gzip bomb would be read as a log up to the limit of 8 GiB.
    if (total > MAX_FILE_BYTES && total > MAX_GZIP_RATIO * gunzip.bytesWritten) {
      const cause = `unpacks to more than 256 MiB and ${MAX_GZIP_RATIO} times its size, the limit for gzip data`;
      throw new PacegateError(`${cause}. If it is a real log or trace, unpack it first.`, { file });
    }
    yield chunk;
  }
}

function tooLarge(file: string, limit: number): PacegateError {
  const [size, kind] = limit === MAX_LOG_BYTES ? ["8 GiB", "log or trace"] : ["256 MiB", "result file"];
  return new PacegateError(`larger than ${size}, the limit for a ${kind}. Split it into shards.`, { file });
}

function unreadable(error: unknown, file: string, path = file): PacegateError {
  if (error instanceof PacegateError) return error;
  const message = codeOf(error)?.startsWith("Z_")
    ? `the gzip data is damaged or cut short (${messageOf(error)}). Write or download the file again.`
    : `cannot be read (${messageOf(error).replace(path, () => file)}). Check the path and its permissions.`;
  return new PacegateError(message, { file });
}

/** The bytes of one input, unpacked if they are gzip. They can be read more than once. */
export class Source {
  private readonly size: number;
  private readonly gzipped: boolean;
  private large?: Promise<boolean>;
  /** The last two chunks, once they have been reached. */
  private last?: Buffer[];
  /** When the file was last written, in milliseconds. */
  readonly written: number;

  constructor(
    /** The name to use in messages. */
    readonly name: string,
    private readonly path: string,
  ) {
    try {
      const [first] = plainChunks(path);
      this.gzipped = first?.[0] === 0x1f && first[1] === 0x8b;
      ({ size: this.size, mtimeMs: this.written } = statSync(path));
    } catch (error) {
      throw unreadable(error, name, path);
    }
  }

  async *chunks(): AsyncGenerator<Buffer> {
    if (this.size > MAX_LOG_BYTES) throw tooLarge(this.name, MAX_LOG_BYTES);
    let total = 0;
    let last: Buffer[] = [];
    try {
      for await (const chunk of this.gzipped ? unpackedChunks(this.path, this.name) : plainChunks(this.path)) {
        total += chunk.length;
        if (total > MAX_LOG_BYTES) throw tooLarge(this.name, MAX_LOG_BYTES);
        // Plain files are read synchronously, so yield to the event loop now and then to let signal handlers run.
        if (total % PAUSE_BYTES === 0) await new Promise((resolve) => setImmediate(resolve));
        last = [...last.slice(-1), chunk];
        yield chunk;
      }
      this.last = last;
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

  /** The last few thousand bytes as text, if the input has been streamed to its end, as every log is. */
  tail(): string {
    return decodeText(Buffer.concat(this.last ?? []).subarray(-TAIL_BYTES));
  }

  /** Whether it exceeds the limit for a result file, and so can only be streamed. The check holds nothing in memory. */
  isLarge(): Promise<boolean> {
    this.large ??= this.measure();
    return this.large;
  }

  private async measure(): Promise<boolean> {
    if (!this.gzipped || this.size * DEFLATE_RATIO <= MAX_FILE_BYTES) return this.size > MAX_FILE_BYTES;
    let total = 0;
    for await (const chunk of this.chunks()) {
      total += chunk.length;
      if (total > MAX_FILE_BYTES) return true;
    }
    return false;
  }

  async refuseIfLarge(): Promise<void> {
    if (await this.isLarge()) throw tooLarge(this.name, MAX_FILE_BYTES);
  }

  async bytes(): Promise<Buffer> {
    await this.refuseIfLarge();
    return this.gzipped ? this.head(Number.POSITIVE_INFINITY) : readFileSync(this.path);
  }

  async text(): Promise<string> {
    return decodeText(await this.bytes());
  }
}

async function spool(from: AsyncIterable<Uint8Array>, to: string, name: string): Promise<void> {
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
export async function withSource<T>(
  path: string,
  use: (source: Source) => Promise<T>,
  input: InputOptions = {},
): Promise<T> {
  input.signal?.throwIfAborted();
  const file = onDisk(path, input);
  if (path !== "-" && statSync(file).isFile()) return use(new Source(path, file));
  const name = path === "-" ? "standard input" : path;
  const { removeTemporary, temporaryFolder } = await import("../../disk/temporary.js");
  const folder = temporaryFolder("pacegate-");
  try {
    await spool(path === "-" ? (input.stdin ?? process.stdin) : createReadStream(file), join(folder, "input"), name);
    return await use(new Source(name, join(folder, "input")));
  } finally {
    removeTemporary(folder);
  }
}
