import { PacegateError } from "../model/error.js";

export interface Reply {
  /** Where it came from, after redirects. */
  url: URL;
  status: number;
  ok: boolean;
  headers: Headers;
  body: Uint8Array;
}

/** Its message holds no token. `transient` says that a later try may work, and that a POST may have taken effect. */
export class HttpError extends PacegateError {
  constructor(
    message: string,
    readonly transient = false,
  ) {
    super(message);
  }
}

/** Without the query, which may hold a signature. */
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

/** Counts bytes as they arrive, since Content-Length may be absent, or that of the compressed body. */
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
