import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fill, type Params, type Server } from "../model/suite.js";
import { logHeading, type ProcessOptions, readFrom, type Subprocess, startProcess, tailOf } from "./process.js";
import { invocationOf } from "./template.js";

export interface RunningServer extends Pick<Subprocess, "stop"> {
  /** How it died, if it has. */
  crash(): string | undefined;
}

/** A large model takes minutes to load. */
const DEFAULT_TIMEOUT = 600;
const POLL_MS = 100;

async function answers(url: string): Promise<boolean> {
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(2000), redirect: "manual" });
    await reply.body?.cancel();
    return reply.status < 400;
  } catch {
    return false;
  }
}

/** Whether the log has shown the text since this was called. */
function watcher(log: string, text: string): () => boolean {
  let from = statSync(log).size;
  return () => {
    const fresh = readFrom(log, from);
    from += Math.max(0, fresh.length - Buffer.byteLength(text));
    return fresh.includes(text);
  };
}

/** A server that is ready, or else why it is not. */
export async function startServer(
  server: Server,
  params: Params,
  options: ProcessOptions,
): Promise<RunningServer | string> {
  const [ready, timeout] = [fill(server.ready, params), server.timeout ?? DEFAULT_TIMEOUT];
  const isAddress = /^https?:\/\//.test(ready);
  // One left from an earlier job would be measured in this one's place.
  if (isAddress && (await answers(ready))) return `something answers at ${ready} already. Stop it, or use another port`;
  logHeading(options.log, "server");
  const isReady = isAddress ? () => answers(ready) : watcher(options.log, ready);
  const child = startProcess(invocationOf(server.command, params), { ...options, timeout: undefined });
  const describe = (what: string) => [`the server ${what}`, tailOf(options.log)].filter(Boolean).join(": ");
  let [fault, cause]: (string | undefined)[] = [];
  // One that exits with 0 may have put itself in the background.
  void child.ended.then((ending) => {
    fault = ending.fault;
  });
  for (const deadline = Date.now() + timeout * 1000; !fault && !cause; await sleep(POLL_MS)) {
    if (await isReady()) return { stop: child.stop, crash: () => fault && describe(`${fault} during the case`) };
    if (options.signal?.aborted) cause = "was interrupted";
    else if (Date.now() > deadline) cause = `was not ready in ${timeout} s`;
  }
  await child.stop();
  return describe(cause ?? `${fault} before it was ready`);
}
