// A store in PostgreSQL. It keeps each object's bytes, which are what pacegate reads, and each run as rows for SQL.

import { chunksOf } from "../../model/group.js";
import type { Objects, RunRow, Store, StoreOptions } from "../store.js";
import { type Address, parseAddress } from "./address.js";
import { Connection, type Query } from "./connection.js";
import { migrate, versionOf } from "./schema.js";

/** These keep each statement short, so that a long silence means a server in trouble. */
const [KEYS_READ, KEYS_REMOVED, ROWS_WRITTEN] = [200, 20, 10_000];

/** JSON that PostgreSQL takes. It refuses NUL and half of a surrogate pair, which become U+FFFD. */
function jsonb(value: unknown): string {
  return JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f]..)/g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

class PostgresStore implements Store {
  readonly location: string;
  private readonly schema: string;
  private readonly connection: Connection;
  private exists = false;

  constructor(
    private readonly address: Address,
    private readonly options: StoreOptions,
  ) {
    this.location = address.location;
    this.schema = `"${address.schema}"`;
    this.connection = new Connection(address, options.signal);
  }

  list(folder: string): Promise<string[]> {
    return this.listPrefixes([folder]);
  }

  async listPrefixes(prefixes: string[]): Promise<string[]> {
    // Keys are ASCII, and sort by byte. `offset 0` makes the planner look each range up in the index.
    const rows = await this.onceCreated<{ key: string }>(
      `select key from unnest($1::text[]) prefix, lateral (
        select key from ${this.schema}.objects where key >= prefix and key < prefix || chr(127) offset 0
      ) found`,
      prefixes,
    );
    return rows.map(({ key }) => key);
  }

  async get(keys: string[]): Promise<Objects> {
    const objects: Objects = new Map();
    let done = 0;
    for (const chunk of chunksOf(keys, KEYS_READ)) {
      const statement = `select key, bytes from ${this.schema}.objects where key = any($1)`;
      for (const { key, bytes } of await this.onceCreated<{ key: string; bytes: Buffer }>(statement, chunk))
        objects.set(key, bytes);
      done += chunk.length;
      this.options.progress?.(done, keys.length);
    }
    return objects;
  }

  async put(objects: Objects, rowOf?: (key: string, bytes: Uint8Array) => RunRow | undefined): Promise<void> {
    if (objects.size === 0) return;
    await this.connection.transaction((query) => migrate(query, this.address));
    let done = 0;
    for (const [key, bytes] of objects) {
      const row = rowOf?.(key, bytes);
      await this.connection.transaction(async (query) => {
        const statement = `insert into ${this.schema}.objects values ($1, $2) on conflict do nothing returning key`;
        const added = await query(statement, [key, bytes]);
        if (row && added.length > 0) await this.insertRun(query, key, row);
      });
      this.options.progress?.(++done, objects.size);
    }
  }

  async remove(keys: string[]): Promise<void> {
    for (const chunk of chunksOf(keys, KEYS_REMOVED))
      await this.onceCreated(`delete from ${this.schema}.objects where key = any($1)`, chunk);
  }

  async close(): Promise<void> {
    this.connection.close();
  }

  /** Runs a statement, unless nothing has been written yet. Only `put` creates the schema, so a reader needs no rights. */
  private onceCreated<Row>(statement: string, keys: string[]): Promise<Row[]> {
    return this.connection.use(async (query) => {
      this.exists ||= (await versionOf(query, this.address)) > 0;
      return this.exists ? query<Row>(statement, [keys]) : [];
    });
  }

  private async insertRun(query: Query, key: string, { id, dropMarker, time, run }: RunRow): Promise<void> {
    const { suite, machine, commit, environment = {}, measurements } = run;
    const shard = run.shard && `${run.shard.index}/${run.shard.count}`;
    const [added] = await query<{ number: string }>(
      `insert into ${this.schema}.run_rows (key, drop_marker, id, date, suite, machine, commit, shard, environment)
      select $1, $2, $3, to_timestamp($4), r.*
      from jsonb_to_record($5) r (suite text, machine text, commit text, shard text, environment jsonb)
      returning number`,
      [key, dropMarker, id, time / 1000, jsonb({ suite, machine, commit, shard, environment })],
    );
    for (const chunk of chunksOf(measurements, ROWS_WRITTEN)) {
      const rows = chunk.map((one) => ({ ...one, run: added?.number, side: Boolean(one.side) }));
      await query(
        `insert into ${this.schema}.measurement_rows
        select * from jsonb_populate_recordset(null::${this.schema}.measurement_rows, $1)`,
        [jsonb(rows)],
      );
    }
  }
}

export function openPostgresStore(address: string, options: StoreOptions): Store {
  return new PostgresStore(parseAddress(address, options), options);
}
