import { only, type Sql } from '../../src/db/db.ts'

/** Moves the database's clock, and with it every node's, by `ms`. It keeps running. */
export async function shiftClock(sql: Pick<Sql, 'query'>, ms: number) {
  const rows = await sql.query<{ offset: number }>(
    `SELECT coalesce(substring(prosrc FROM '(-?\\d+) ms'), '0')::float8 AS offset FROM pg_proc WHERE proname = 'cronfire_now'`,
  )
  await sql.query(`CREATE OR REPLACE FUNCTION cronfire_now() RETURNS timestamptz LANGUAGE sql VOLATILE
    AS $$ SELECT clock_timestamp() + interval '${Math.ceil(only(rows).offset + ms)} ms' $$`)
}
