import { LRUCache } from 'lru-cache'
import { only, type Sql, type Transaction } from '../../db/db.ts'
import {
  type Blocker,
  type Blocks,
  type CalendarHead,
  compileCalendar,
  type LoadedCalendar,
} from '../../domain/calendar/calendar.ts'
import type { Calendar, Job } from '../../domain/model.ts'
import { ownedBy } from '../scope.ts'
import { byId, distinct, Params } from '../tables.ts'

const HEAD = 'id, name, "tenantId", revision, "changedSince", "updatedAt", "updatedById"'

/** In dates and periods. */
const MOST_KEPT = 500_000

/** A revision never changes, so it is compiled once. */
const compiled = new LRUCache<string, Blocker>({ maxSize: MOST_KEPT })

const keyOf = ({ id, revision, updatedAt }: CalendarHead) => `${id} ${revision} ${+updatedAt}`

const sizeOf = ({ dates, periods, events }: Blocks) =>
  [dates, periods, ...Object.values(events ?? {})].reduce((sum, { length }) => sum + length, 20)

/**
 * With `hold`, no save or deletion of these calendars commits before this transaction has ended. So once a save has
 * returned, nothing that went by the old calendar is still to come.
 */
export async function loadCalendars(sql: Sql, ids: readonly string[], hold = false): Promise<LoadedCalendar[]> {
  if (ids.length === 0) return []
  const select = (columns: string) => `SELECT ${columns} FROM "Calendar" WHERE id = ANY($1)`
  const loaded: LoadedCalendar[] = []
  const unknown: string[] = []
  for (const head of await sql.query<CalendarHead>(select(HEAD) + (hold ? ' FOR KEY SHARE' : ''), [ids])) {
    const blocker = compiled.get(keyOf(head))
    if (blocker) loaded.push({ ...head, ...blocker })
    else unknown.push(head.id)
  }
  if (unknown.length === 0) return loaded
  for (const { blocks, ...head } of await sql.query<CalendarHead & { blocks: Blocks }>(select(`${HEAD}, blocks`), [
    unknown,
  ])) {
    const blocker = await compileCalendar(blocks)
    compiled.set(keyOf(head), blocker, { size: sizeOf(blocks) })
    loaded.push({ ...head, ...blocker })
  }
  return loaded
}

/** Gives each job its `calendars`. Jobs without any cost no statement. */
export async function attachCalendars(
  sql: Sql,
  jobs: Pick<Job, 'except' | 'calendars'>[],
  hold = false,
): Promise<void> {
  const users = jobs.filter(({ except }) => except)
  if (users.length === 0) return
  const calendars = byId(await loadCalendars(sql, distinct(users.flatMap(({ except }) => except?.calendarIds)), hold))
  for (const job of users) job.calendars = job.except?.calendarIds.flatMap((id) => calendars.get(id) ?? [])
}

export async function findCalendarByName(
  sql: Sql,
  tenantId: string | null,
  name: string,
): Promise<Calendar | undefined> {
  const params = new Params()
  const text = `SELECT * FROM "Calendar" WHERE ${ownedBy(tenantId, params)} AND key = ${params.add(name.toLowerCase())}`
  return (await sql.query<Calendar>(text, params.values))[0]
}

export async function countCalendars(sql: Sql, tenantId: string | null): Promise<number> {
  const params = new Params()
  const text = `SELECT count(*)::int FROM "Calendar" WHERE ${ownedBy(tenantId, params)}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}

export async function insertCalendar(tx: Transaction, calendar: Calendar): Promise<void> {
  tx.hints.add('calendars')
  await tx.query('INSERT INTO "Calendar" SELECT * FROM json_populate_record(NULL::"Calendar", $1)', [
    JSON.stringify(calendar),
  ])
}

/** A save that blocks the same time as before makes no revision, and so disturbs no job. */
export async function replaceCalendar(tx: Transaction, id: string, calendar: Calendar): Promise<Calendar | undefined> {
  const { name, ics, blocks, holidayData, updatedById } = calendar
  const revised = await tx.query(
    `UPDATE "Calendar" SET (blocks, "holidayData", "updatedById", "updatedAt", "changedSince", revision)
       = ($2::text::json, $3, $4, $5, coalesce("changedSince", $5), revision + 1)
     WHERE id = $1 AND blocks::text <> $2::text RETURNING id`,
    [id, JSON.stringify(blocks), holidayData, updatedById, tx.now],
  )
  if (revised.length > 0) tx.hints.add('calendars')
  const text = 'UPDATE "Calendar" SET (name, ics) = ($2, $3) WHERE id = $1 RETURNING *'
  return (await tx.query<Calendar>(text, [id, name, ics]))[0]
}

export async function removeCalendar(tx: Transaction, id: string): Promise<Calendar | undefined> {
  return (await tx.query<Calendar>('DELETE FROM "Calendar" WHERE id = $1 RETURNING *', [id]))[0]
}
