// Millions of rows would take hours through the API, so rows that the server made are copied by SQL.
import { fireIdFloor } from '../../src/domain/ids.ts'
import { runSql } from '../../test/support/postgres.ts'
import { call, confirmed, createJobs, type JobVersion } from './api.ts'
import type { Cronfire } from './cronfire.ts'
import { range } from './numbers.ts'
import { startReceiver } from './receiver.ts'
import type { Scope } from './scope.ts'
import { untilCount } from './time.ts'

const HOUR = 3_600_000
const ROOMY = encodeURIComponent('-c work_mem=256MB -c maintenance_work_mem=1GB')

type Run = (text: string, parameters?: unknown[]) => Promise<Record<string, string>[]>

export const onPostgres =
  (url: string): Run =>
  (text, parameters) =>
    runSql(`${url}?options=${ROOMY}`, text, parameters)

/** Inserts the rows that `from` calls `original`, with the columns in `changes` set to those expressions. */
export async function copyRows(
  sql: Run,
  table: string,
  changes: Record<string, string>,
  from: string,
  values: unknown[],
) {
  const columns = await sql(
    'SELECT column_name AS name FROM information_schema.columns WHERE table_name = $1 ORDER BY ordinal_position',
    [table],
  )
  const copied = columns.map(({ name }) => changes[String(name)] ?? `original."${name}"`)
  // Building an index afterwards is several times quicker than keeping it up.
  const indexes = await sql(
    `SELECT indexrelid::regclass AS name, pg_get_indexdef(indexrelid) AS definition
     FROM pg_index WHERE indrelid = $1::regclass AND NOT indisunique`,
    [`"${table}"`],
  )
  for (const { name } of indexes) await sql(`DROP INDEX ${name}`)
  await sql(`INSERT INTO "${table}" SELECT ${copied} FROM ${from}`, values)
  await sql(`VACUUM ANALYZE "${table}"`)
  await Promise.all(indexes.map(({ definition }) => sql(String(definition))))
}

/** Makes `times` as many jobs of those in the database. */
export async function multiplyJobs(sql: Run, times: number) {
  // Four random characters give way to the copy's number. Where they happen to be that number, the unused 0001 stands in.
  const mark = (column: string) => `coalesce(nullif(lpad(copy::text, 4, '0'), substr("${column}", 15, 4)), '0001')`
  const newId = (column: string) => `left("${column}", 14) || ${mark(column)} || right("${column}", 12)`
  const copy = (table: string, changes: Record<string, string>) =>
    copyRows(sql, table, changes, `"${table}" original, generate_series(2, $1) copy`, [times])
  await copy('CronJob', { id: newId('id'), lineageId: newId('lineageId'), name: `name || '-' || copy` })
  await copy('Lineage', { lineageId: newId('lineageId'), currentJobId: newId('currentJobId') })
  await sql('CHECKPOINT')
}

/** Has the server make a success, a failure, a timeout and a manual success, and returns their jobs' ids. */
export async function makeModelFires(scope: Scope, server: Cronfire) {
  const origin = (await startReceiver(scope)).origin()
  const job = (path: string, everySeconds: number) => ({
    name: `model ${path}`,
    schedule: { interval: { everySeconds } },
    maxRuns: 1,
    target: { webhook: { url: origin + path, timeoutSeconds: 1 } },
  })
  const ids = await createJobs(server, [job('/ok', 1), job('/missing', 1), job('/silent', 1), job('/manual', 86_400)])
  const manual = await call<JobVersion>(server, 'query($id: ID!) { cronJob(id: $id) { id version } }', { id: ids[3] })
  await confirmed(server, 'runCronJobNow', manual)
  await untilCount('model fires ended', ids.length, async () => {
    const ended = await call<{ nodes: unknown[] }>(server, '{ fires(filter: { status: [FINISHED] }) { nodes { id } } }')
    return ended.nodes.length
  })
  return ids
}

/** Gives all jobs but the models an hourly history: 2% failures, 0.5% timeouts, 0.5% manual, and successes. */
export async function seedFires({ postgres: { url } }: Cronfire, modelJobIds: string[], perJob: number) {
  const times = range(perJob).map((index) => new Date(new Date().setUTCMinutes(0, 0, 0) - (perJob + 1 - index) * HOUR))
  const moved = ['scheduledFor', 'dueAt', 'createdAt', 'startedAt', 'deliveredAt', 'finishedAt']
  await copyRows(
    onPostgres(url),
    'Fire',
    {
      id: `hour.prefix || right(job."lineageId", 16)`,
      cronJobId: 'job."currentJobId"',
      lineageId: 'job."lineageId"',
      ...Object.fromEntries(moved.map((name) => [name, `hour.at + (original."${name}" - original."scheduledFor")`])),
    },
    `unnest($1::text[], $2::timestamptz[]) hour(prefix, at)
     CROSS JOIN LATERAL (
       SELECT "lineageId", "currentJobId", hashtext("lineageId" || hour.prefix) & 1023 AS lot
       FROM "Lineage" WHERE "currentJobId" <> ALL($3)
     ) job
     JOIN "Fire" original ON original."cronJobId" =
       ($3::text[])[CASE WHEN lot < 20 THEN 2 WHEN lot < 25 THEN 3 WHEN lot < 30 THEN 4 ELSE 1 END]`,
    [times.map(fireIdFloor), times, modelJobIds],
  )
  const counts = 'UPDATE "Lineage" SET "fireCount" = $1, "runCount" = $1 WHERE "currentJobId" <> ALL($2)'
  await runSql(url, counts, [perJob, modelJobIds])
  await runSql(url, 'VACUUM ANALYZE "CronJob", "Lineage"')
  await runSql(url, 'CHECKPOINT')
}
