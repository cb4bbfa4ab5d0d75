import { beforeAll } from "vitest";
import { storeContract } from "../stores/contract.js";
import { deadServer } from "../support/server.js";
import { freePort } from "./minio.js";
import { startPostgres } from "./postgres.js";

let server: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  server = await startPostgres();
  return server.stop;
});

async function place(change: (spec: string) => string | Promise<string>, env: Record<string, string> = {}) {
  const database = await server.database();
  return { spec: await change(database.spec), env: { ...database.env, ...env } };
}

storeContract("PostgreSQL", () => server.database(), {
  "it is out of reach": {
    make: () => place(async () => `postgres://127.0.0.1:${await freePort()}/perf`),
    says: /out of reach/,
  },
  "a web server has its port": {
    make: () => place(async () => `postgres://${new URL(await deadServer()).host}/perf`),
    says: /does not answer as PostgreSQL/,
  },
  "it refuses the password": { make: () => place(String, { PGPASSWORD: "revoked" }), says: /refused the credentials/ },
  "there is no password": { make: () => place(String, { PGPASSWORD: "" }), says: /needs a password/ },
  "the database is missing": { make: () => place((spec) => `${spec}typo`), says: /has no such database/ },
  "it lacks the TLS that is required": { make: () => place(String, { PGSSLMODE: "require" }), says: /not support SSL/ },
});
