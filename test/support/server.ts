import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Handler = (request: IncomingMessage, response: ServerResponse, body: Buffer) => unknown;

/** The address of a server on loopback, which stops when the test ends. */
export async function serve(handle: Handler): Promise<string> {
  const server = createServer(async (request, response) => handle(request, response, await buffer(request)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that cuts every connection. */
export function deadServer(): Promise<string> {
  return serve((request) => request.socket.destroy());
}
