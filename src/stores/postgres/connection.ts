// One connection to PostgreSQL, made when it is needed and made again when it is lost.

import { Socket } from "node:net";
import pg from "pg";
import { backoff, sleep } from "../../http/waiting.js";
import { codeOf, messageOf, PacegateError } from "../../model/error.js";
import { newQueue, outOfReach, storeError } from "../store.js";
import type { Address } from "./address.js";

const MAX_ATTEMPTS = 3;
/** A statement may be silent for this many times the address's `connect_timeout`. */
const PATIENCE = 6;
/** Benchmarks may run for hours between two uses, and a firewall would drop the connection without a word. */
const IDLE_MILLISECONDS = 5000;
/** The SQLSTATEs of a lost connection, a deadlock, too many clients, and a server that is stopping or starting. */
const TRANSIENT_STATE = /^(08...|40001|40P01|53300|57P0[1235])$/;
const NETWORK_FAULT = /^E(CONN\w+|PIPE|TIMEDOUT|NOTFOUND|NOENT|AI_AGAIN|HOST\w+|NET\w+|ADDRNOTAVAIL)$/;

export type Query = <Row = unknown>(text: string, values?: unknown[]) => Promise<Row[]>;

class Silence extends Error {}

function isTransient(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return TRANSIENT_STATE.test(error.code ?? "");
  return NETWORK_FAULT.test(codeOf(error) ?? "") || /Connection terminated|not queryable/.test(messageOf(error));
}

function explained(error: unknown, { location, password, schema }: Address): Error {
  if (error instanceof PacegateError) return error;
  const [code = "", said] = [codeOf(error), messageOf(error) || codeOf(error) || ""];
  // A server or a pooler may repeat what it was sent.
  const cause = password ? said.replaceAll(password, "***") : said;
  if (error instanceof Silence || isTransient(error))
    return outOfReach(location, `cannot be reached (${cause}). Check the address and the server, and try again.`);
  if (said.includes("error establishing an SSL connection"))
    return outOfReach(location, "does not answer as PostgreSQL does. Check the port, and the server's log.");
  if (code.startsWith("28"))
    return storeError(location, `refused the credentials (${cause}). Check PGUSER, PGPASSWORD and sslmode.`);
  if (code === "3D000") return storeError(location, `has no such database (${cause}). Create it, or check the name.`);
  if (code === "42501" || code === "25006") {
    return storeError(
      location,
      `does not allow this (${cause}). To read, a role needs USAGE on the schema ${schema} and SELECT on its tables. ` +
        "To write, it also needs INSERT and DELETE, and the first writer must be able to create them.",
    );
  }
  const advice = /SSL|TLS|certificate/i.test(`${code} ${cause}`) ? "sslmode and sslrootcert" : "the server's log";
  return storeError(location, `failed (${cause}). Check ${advice}.`);
}

class Session {
  readonly socket = new Socket();
  private readonly client: pg.Client;
  private ended = false;
  private bound = false;

  constructor(
    private readonly address: Address,
    ssl: Address["transports"][number],
  ) {
    const { host, port, database, user, options, applicationName } = address;
    this.client = new pg.Client({
      ...{ host, port, database, user, options, ssl },
      application_name: applicationName,
      enableChannelBinding: true,
      password: () => this.password(),
      stream: () => this.socket,
    });
    // The statement that is under way gets the error too.
    this.client.on("error", () => this.end());
  }

  get isOpen(): boolean {
    return !this.ended;
  }

  readonly query: Query = async (text, values) => (await this.client.query(text, values)).rows;

  async open(): Promise<void> {
    this.client.connection.prependListener("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
      this.bound = Boolean(this.client.ssl) && mechanisms.includes("SCRAM-SHA-256-PLUS");
    });
    this.allowSilence(this.address.connectTimeout);
    await this.client.connect();
    this.checkBinding();
  }

  private checkBinding(): void {
    if (this.bound || !this.address.requiresBinding) return;
    throw storeError(this.address.location, "offers no channel binding, which channel_binding=require asks for.");
  }

  private password(): string {
    const { location, password } = this.address;
    this.checkBinding();
    if (password === undefined) throw outOfReach(location, "needs a password, and there is none. Set PGPASSWORD.");
    return password;
  }

  allowSilence(seconds: number): void {
    this.onSilence(seconds * 1000, () => this.socket.destroy(new Silence(`it gave no answer for ${seconds} s`)));
    this.socket.ref();
  }

  /** An idle connection does not keep the process alive, and soon ends. */
  rest(): void {
    this.onSilence(IDLE_MILLISECONDS, () => this.end());
    this.socket.unref();
  }

  private onSilence(milliseconds: number, action: () => void): void {
    this.socket.removeAllListeners("timeout").setTimeout(milliseconds, action);
  }

  /** Says goodbye, but does not wait for a server that may never answer. */
  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.client.end().catch(() => undefined);
    setImmediate(() => this.socket.destroy());
  }
}

export class Connection {
  private session?: Session;
  private readonly enqueue = newQueue();

  constructor(
    private readonly address: Address,
    private readonly signal?: AbortSignal,
  ) {}

  /** Gives `work` the connection to itself. It starts again if the connection is lost, so it must be safe to repeat. */
  use<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.enqueue(() => this.withRetries(work));
  }

  /** A failure ends the connection, and the server then rolls back. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.use(async (query) => {
      // The timeout frees the locks of a writer whose machine has vanished.
      await query("begin isolation level read committed; set local idle_in_transaction_session_timeout = '60s'");
      const result = await work(query);
      await query("commit");
      return result;
    });
  }

  close(): void {
    this.session?.end();
  }

  private async withRetries<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const abort = () => this.session?.socket.destroy();
    for (let attempt = 1; ; attempt++) {
      this.signal?.throwIfAborted();
      this.signal?.addEventListener("abort", abort);
      try {
        const session = this.session?.isOpen ? this.session : await this.connect(this.address.transports);
        session.allowSilence(PATIENCE * this.address.connectTimeout);
        const result = await work(session.query);
        session.rest();
        return result;
      } catch (error) {
        this.close();
        this.signal?.throwIfAborted();
        if (attempt === MAX_ATTEMPTS || !isTransient(error)) throw explained(error, this.address);
      } finally {
        this.signal?.removeEventListener("abort", abort);
      }
      await sleep(backoff(attempt), this.signal);
    }
  }

  private async connect([transport = false, ...others]: Address["transports"]): Promise<Session> {
    const session = new Session(this.address, transport);
    this.session = session;
    try {
      await session.open();
      return session;
    } catch (error) {
      session.end();
      // The server has no TLS, or its pg_hba.conf has no line for this way in.
      const declined = /does not support SSL|pg_hba\.conf/.test(messageOf(error));
      if (declined && others.length > 0) return this.connect(others);
      throw error;
    }
  }
}
