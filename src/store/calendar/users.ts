// The jobs that use a calendar, and the bookkeeping of bringing them up to date with it.
import type { Sql, Transaction } from '../../db/db.ts'
import type { Calendar } from '../../domain/model.ts'

/** For the live jobs `j` that use the calendar whose id is `id`, in the words of their index. */
export const usesCalendar = (id: string): string =>
  `j."except" IS NOT NULL AND j."endedAt" IS NULL
   AND j."except" @> jsonb_build_object('calendarIds', jsonb_build_array(${id}::text))`

export async function nameSomeUsers(tx: Transaction, id: string, limit: number): Promise<string[]> {
  // Their index can be read in no other way.
  await tx.query('SET LOCAL enable_bitmapscan = on')
  const text = `SELECT name FROM "CronJob" j WHERE ${usesCalendar('$1')} LIMIT $2`
  return (await tx.query<{ name: string }>(text, [id, limit])).map(({ name }) => name)
}

/** Their lineages, read as one row, which spares the event loop an object for each. */
export async function findUsers(sql: Sql, id: string): Promise<string[]> {
  const [row] = await sql.query<{ ids: string | null }>(
    `SELECT string_agg("lineageId", ' ' ORDER BY "lineageId") AS ids FROM "CronJob" j WHERE ${usesCalendar('$1')}`,
    [id],
  )
  return row?.ids?.split(' ') ?? []
}

export type Revision = Pick<Calendar, 'id' | 'revision'>

export function findChangedCalendars(sql: Sql, limit: number): Promise<Revision[]> {
  const text = 'SELECT id, revision FROM "Calendar" WHERE "changedSince" IS NOT NULL ORDER BY "changedSince" LIMIT $1'
  return sql.query(text, [limit])
}

/** Every job has been brought up to this revision. A later one is still to be done. */
export async function noteSettled(sql: Sql, { id, revision }: Revision): Promise<void> {
  await sql.query('UPDATE "Calendar" SET "changedSince" = NULL WHERE id = $1 AND revision = $2', [id, revision])
}

/** Newer data may have moved a holiday, which is as good as a save. */
export async function adoptHolidayData(sql: Sql, version: string): Promise<void> {
  await sql.query(
    `UPDATE "Calendar" SET ("holidayData", "updatedById", "updatedAt", "changedSince", revision)
       = ($1, NULL, cronfire_now(), coalesce("changedSince", cronfire_now()), revision + 1)
     WHERE "holidayData" <> $1`,
    [version],
  )
}

export async function findHolidayRegions(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ code: string }>(
    `SELECT DISTINCT json_array_elements_text(blocks->'holidays') AS code FROM "Calendar" WHERE "holidayData" IS NOT NULL`,
  )
  return rows.map(({ code }) => code)
}
