import { PacegateError } from "../model/error.js";

export interface Reply {
  /** The final address, after redirects. */
  url: URL;
  status: number;
  ok: boolean;
  headers: Headers;
  body: Uint8Array;
}

/** The message has no token. `transient` means that a retry may work, and that a POST may have taken effect. */
export class HttpError extends PacegateError {
  constructor(
    message: string,
    readonly transient = false,
    /** The cause in a few words that name no address, such as ECONNREFUSED. */
    readonly brief?: string,
  ) {
    super(message);
  }
}

/** Formats an address for messages. It omits the query, which may hold a signature. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export function textOf(reply: Reply): string {
  return new TextDecoder().decode(reply.body);
}

export function jsonOf(reply: Reply): unknown {
  try {
    return JSON.parse(textOf(reply));
  } catch {
    throw new HttpError(`${shown(reply.url)} did not answer with JSON; check the address, and any proxy`);
  }
}

export function nextPage(reply: Reply): URL | undefined {
  const target = /<([^<>]*)>[^<]*?;\s*rel="?next\b/.exec(reply.headers.get("link") ?? "")?.[1];
  return target === undefined ? undefined : new URL(target, reply.url);
}

/** Enforces `maxBytes` as the body arrives, since Content-Length may be absent or give the compressed size. */
export async function readReply(url: URL, response: Response, maxBytes: number): Promise<Reply> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new HttpError(`${shown(url)} sent more than the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return { url, status: response.status, ok: response.ok, headers: response.headers, body: Buffer.concat(chunks) };
}
