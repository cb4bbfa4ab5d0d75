// The tables and views of a PostgreSQL store, and how they come to be. docs/reference/postgres.md describes the views.

import { storeError } from "../store.js";
import type { Address } from "./address.js";
import type { Query } from "./connection.js";

/**
 * Each entry makes the next version of the schema. Add to the list, and never edit an entry that has been released.
 * A read-only role cannot migrate, so `objects`, which is all that pacegate reads, must keep its two columns.
 */
export const MIGRATIONS = [
  `create table pacegate_version (version integer primary key, date timestamptz not null default now());

  create table objects (key text collate "C" primary key, bytes bytea not null);
  -- Runs are compressed already.
  alter table objects alter bytes set storage external;

  create table run_rows (
    number bigint generated always as identity primary key,
    key text collate "C" not null unique references objects on delete cascade,
    drop_marker text collate "C" not null,
    id text not null,
    suite text not null,
    machine text not null,
    commit text not null,
    date timestamptz not null,
    shard text,
    environment jsonb not null
  );
  create index on run_rows (id);
  create index on run_rows (date);
  create index on run_rows (suite, machine, date);

  create table measurement_rows (
    run bigint not null references run_rows on delete cascade,
    value double precision,
    side boolean not null,
    benchmark text not null,
    metric text not null,
    unit text not null,
    better text not null,
    failure text,
    params jsonb,
    notes jsonb,
    samples double precision[]
  );
  create index on measurement_rows (run);

  -- Two writers may store the same results at once. The copies count once, and if either is dropped, both are.
  create view kept_rows as
    select * from run_rows r
    where not exists (select from run_rows twin join objects o on o.key = twin.drop_marker where twin.id = r.id)
      and not exists (select from run_rows twin where twin.id = r.id and twin.number < r.number);

  create view runs as select id as run, suite, machine, commit, date, shard, environment from kept_rows;

  create view measurements as
    select r.id as run, r.suite, r.machine, r.commit, r.date, m.benchmark, m.metric, m.value, m.unit, m.better,
      m.failure, m.side, m.samples, coalesce(m.params, '{}') as params, coalesce(m.notes, '{}') as notes, r.environment
    from kept_rows r join measurement_rows m on m.run = r.number;

  create view parameters as
    select run, benchmark, metric, p.key as name, p.value from measurements, jsonb_each_text(params) p;

  create view environments as select run, e.key as name, e.value from runs, jsonb_each_text(environment) e;`,
];

type Place = Pick<Address, "location" | "schema">;

/** 0 if nothing has been written yet. Every role can read the catalogue, so a lack of rights never looks like that. */
export async function versionOf(query: Query, { location, schema }: Place, known = MIGRATIONS.length): Promise<number> {
  const tables = await query(
    "select from pg_catalog.pg_tables where schemaname = $1 and tablename = 'pacegate_version'",
    [schema],
  );
  if (tables.length === 0) return 0;
  const [row] = await query<{ version: number }>(`select max(version) as version from "${schema}".pacegate_version`);
  if (!row?.version)
    throw storeError(location, `has no version in ${schema}.pacegate_version. Restore it from a copy.`);
  if (row.version <= known) return row.version;
  throw storeError(
    location,
    `has version ${row.version} of the schema, and this pacegate knows ${known}. Upgrade pacegate.`,
  );
}

/** Creates the schema, or brings it up to date. Call it in a transaction, so that it happens whole or not at all. */
export async function migrate(query: Query, place: Place, migrations = MIGRATIONS): Promise<void> {
  const { schema } = place;
  if ((await versionOf(query, place, migrations.length)) === migrations.length) return;
  // Of several first writers, one does the work. The others wait here, and then find it done.
  await query("select pg_advisory_xact_lock(hashtext('pacegate'), hashtext($1))", [schema]);
  const version = await versionOf(query, place, migrations.length);
  // `if not exists` would need the right to create schemas, even where an administrator has made this one.
  const schemas = await query("select from pg_catalog.pg_namespace where nspname = $1", [schema]);
  if (schemas.length === 0) await query(`create schema "${schema}"`);
  await query(`set local search_path = "${schema}"`);
  for (const [at, statements] of migrations.entries()) {
    if (at < version) continue;
    await query(statements);
    await query("insert into pacegate_version (version) values ($1)", [at + 1]);
  }
}
