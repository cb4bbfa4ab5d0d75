// Reads a `postgres://` address and the PG* variables, as psql does.

import { readFileSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { join, resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { messageOf, PacegateError } from "../../model/error.js";
import type { Variables, Workspace } from "../../model/workspace.js";
import { storeError } from "../store.js";

const ADDRESS =
  /^postgres(?:ql)?:\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?(?:\[([\da-fA-F:.]+)\]|([^:/?#@,]*))(?::(\d*))?(?:\/([^/?#@]*))?(?:\?([^#]*))?$/;
const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const DEFAULT_SCHEMA = "pacegate";

/** The parameters of an address, each with the variable that stands in for it. All but `schema` are libpq's. */
const PARAMETERS = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  passfile: "PGPASSFILE",
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: "",
  channel_binding: "PGCHANNELBINDING",
  connect_timeout: "PGCONNECT_TIMEOUT",
  application_name: "PGAPPNAME",
  options: "PGOPTIONS",
  schema: "",
};
type Parameters = Partial<Record<keyof typeof PARAMETERS, string>>;

export interface Address {
  /** For messages. It is put together from the other fields, and holds neither user nor password. */
  location: string;
  host: string;
  port: number;
  database: string;
  user: string;
  password?: string;
  schema: string;
  /** The ways to connect, in the order to try them. False is without TLS. */
  transports: (ConnectionOptions | false)[];
  /** The password may be proved only in a way that is bound to the TLS channel. */
  requiresBinding: boolean;
  /** In seconds. */
  connectTimeout: number;
  applicationName: string;
  options?: string;
}

/** Quotes nothing of the address: where a password is not escaped, any part might be a piece of it. */
function malformed(cause: string): PacegateError {
  return new PacegateError(
    `the PostgreSQL store's address ${cause}. Write postgres://USER@HOST:PORT/DATABASE?NAME=VALUE, and put the ` +
      "password in PGPASSWORD, or percent-encode it.",
  );
}

function decoded(text = ""): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw malformed("has a % that starts no escape");
  }
}

function parametersOf(address: string, env: Variables): Parameters {
  const parts = ADDRESS.exec(address);
  if (!parts) throw malformed("cannot be read");
  const [, user, password, ipv6, host = ipv6, port, dbname, query = ""] = parts;
  const written: Record<string, string | undefined> = { user, password, host, port, dbname };
  for (const pair of query.split("&").filter(Boolean)) {
    const [, name = "", value] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (!Object.hasOwn(PARAMETERS, name))
      throw malformed(`has a parameter that is none of ${Object.keys(PARAMETERS).join(", ")}`);
    written[name] = value;
  }
  return Object.fromEntries(
    Object.entries(PARAMETERS).map(([name, variable]) => [name, decoded(written[name]) || env[variable] || undefined]),
  );
}

/** Like libpq, this ignores a file that is missing, or that others can read. */
function passwordInFile(path: string, wanted: string[]): string | undefined {
  try {
    if (process.platform !== "win32" && statSync(path).mode & 0o077) return undefined;
    const plain = (field = "") => field.replace(/\\(.)/g, "$1");
    const lines = readFileSync(path, "utf8").split(/\r?\n/);
    const entry = lines
      .map((line) => [...`${line}:`.matchAll(/((?:\\.|[^\\:])*):/g)].map(([, field]) => field))
      .find((fields) => wanted.every((value, at) => fields[at] === "*" || plain(fields[at]) === value));
    return plain(entry?.[4]) || undefined;
  } catch {
    return undefined;
  }
}

function transportsOf(given: Parameters, location: string, cwd: string): Address["transports"] {
  const system = given.sslrootcert === "system";
  const { sslmode: mode = system ? "verify-full" : "prefer" } = given;
  if (!SSL_MODES.includes(mode)) throw storeError(location, `needs an sslmode that is one of ${SSL_MODES.join(", ")}.`);
  if (mode === "disable" || given.host?.startsWith("/")) return [false];
  const file = (name: "sslrootcert" | "sslcert" | "sslkey") => {
    try {
      return given[name] === undefined ? undefined : readFileSync(resolve(cwd, given[name]));
    } catch (error) {
      throw storeError(location, `cannot read its ${name} (${messageOf(error)}). Check the path.`);
    }
  };
  const ca = system ? undefined : file("sslrootcert");
  // Anyone can get a certificate from a public authority, so with those the host's name must be checked too.
  const checksName = mode === "verify-full" || !ca;
  const tls: ConnectionOptions = {
    ca,
    cert: file("sslcert"),
    key: file("sslkey"),
    passphrase: given.sslpassword,
    rejectUnauthorized: mode.startsWith("verify") || given.sslrootcert !== undefined,
    ...(!checksName && { checkServerIdentity: () => undefined }),
  };
  return mode === "allow" ? [false, tls] : mode === "prefer" ? [tls, false] : [tls];
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a number that has no account.
    return "postgres";
  }
}

export function parseAddress(address: string, { cwd, env }: Workspace): Address {
  const given = parametersOf(address, env);
  const { host = "localhost", port = "5432", user = accountName(), schema = DEFAULT_SCHEMA } = given;
  const { dbname: database = user, connect_timeout: timeout = "10" } = given;
  if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65535) throw malformed("needs a port from 1 to 65535");
  if (!/^\d{1,5}$/.test(timeout)) throw malformed("needs a connect_timeout in whole seconds");
  if (!/^[a-z_][a-z\d_]{0,62}$/.test(schema)) throw malformed("needs a schema in small letters, digits and _");
  const server = host.includes(":") ? `[${host}]` : encodeURIComponent(host);
  const path = `${encodeURIComponent(database)}${schema === DEFAULT_SCHEMA ? "" : `?schema=${schema}`}`;
  const location = `postgres://${server}${given.port ? `:${port}` : ""}/${path}`;
  const ownFile =
    process.platform === "win32"
      ? join(env.APPDATA ?? "", "postgresql", "pgpass.conf")
      : join(env.HOME ?? "", ".pgpass");
  return {
    location,
    host,
    port: Number(port),
    database,
    user,
    password: given.password ?? passwordInFile(resolve(cwd, given.passfile ?? ownFile), [host, port, database, user]),
    schema,
    transports: transportsOf(given, location, cwd),
    requiresBinding: given.channel_binding === "require",
    connectTimeout: Number(timeout),
    applicationName: given.application_name ?? "pacegate",
    options: given.options,
  };
}
