import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Params } from "../model/names.js";
import { type Case, type CommandLine, fill, placeholdersIn, type Server } from "../model/suite.js";
import { readFrom } from "./files.js";
import { logHeading, type ProcessOptions, type Subprocess, startProcess, withTail } from "./process.js";
import { scriptsOf } from "./scripts.js";
import { cwdOf, invocationOf, variableFor } from "./template.js";

export interface RunningServer extends Pick<Subprocess, "stop"> {
  /** How it died, if it has. */
  crash(): string | undefined;
  /** Whether it can take another case. */
  isUp(): Promise<boolean>;
}

/** A large model takes minutes to load. */
const DEFAULT_TIMEOUT = 600;
const POLL_MS = 100;

/**
 * The parameters that only the client uses. One that nothing names may be read from its variable by anything, and so
 * counts as the server's.
 */
export function clientParams(one: Case, root: string): string[] {
  const { suite, params } = one;
  const { server, command, setup, teardown, cwd = ".", env = {}, matrix } = suite;
  if (!server || server.restart) return [];
  const namedBy = (program: CommandLine, others: (CommandLine | undefined)[]) => {
    const placeholders = [program, ...others].flatMap(placeholdersIn);
    const text = [program, ...others, ...scriptsOf(program, params, cwdOf(one, root))].join("\n");
    return (name: string) => placeholders.includes(name) || text.includes(variableFor(name));
  };
  const ofClient = namedBy(command, []);
  const ofServer = namedBy(server.command, [server.ready, setup, teardown, cwd, Object.values(env)]);
  const varies = (name: string) =>
    typeof matrix === "string" ||
    (Array.isArray(matrix) ? matrix.some((other) => other[name] !== params[name]) : matrix?.[name]?.length !== 1);
  return Object.keys(params).filter((name) => varies(name) && ofClient(name) && !ofServer(name));
}

/** Cases with the same key can share one server. */
export function serverKey(one: Case, root: string): string {
  if (!one.suite.server || one.suite.server.restart) return one.name;
  const client = clientParams(one, root);
  const own = Object.entries(one.params).filter(([name]) => !client.includes(name));
  return JSON.stringify([one.suiteName, own.sort()]);
}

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
  const describe = (what: string) => withTail(`the server ${what}`, options.log);
  let [fault, cause]: (string | undefined)[] = [];
  // One that exits with 0 may have put itself in the background.
  void child.ended.then((ending) => {
    fault = ending.fault;
  });
  for (const deadline = Date.now() + timeout * 1000; !fault && !cause; await sleep(POLL_MS)) {
    if (await isReady()) {
      return {
        stop: child.stop,
        crash: () => fault && describe(`${fault} during the case`),
        isUp: async () => (!isAddress || (await answers(ready))) && !fault,
      };
    }
    if (options.signal?.aborted) cause = "was interrupted";
    else if (Date.now() > deadline) cause = `was not ready in ${timeout} s`;
  }
  await child.stop();
  return describe(cause ?? `${fault} before it was ready`);
}
