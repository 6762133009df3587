import { randomBytes } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { readBackup } from '../../../src/backup/format.ts'
import { restoreBackup } from '../../../src/backup/restore.ts'
import { fromDatabase, fromServer, saveBackup } from '../../../src/backup/save.ts'
import { migrationsDirectory, readMigrations, tablesOf } from '../../../src/db/migrate.ts'
import { openBackend } from '../../../src/db/open-database.ts'
import { listenInSlack, startPagerDuty } from '../../support/alerts.ts'
import { eventually, HOUR, MINUTE, until } from '../../support/api.ts'
import { scratchDirectory } from '../../support/database.ts'
import { outcomeOf } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishedRun, letPass, newAgent, runNow, runOf, saveWorkflow } from '../../support/runs.ts'
import { startServer, testDatabase } from '../../support/server.ts'
import { call, newMonitor, urlOf } from '../calls/support.ts'
import { append, chunksOf, logOf } from '../logs/support.ts'
import { get } from './support.ts'

const scratchFile = () => join(scratchDirectory(), 'backup.gz')

async function backUp(server) {
  const file = scratchFile()
  await saveBackup(file, fromServer(new URL('/backup', server.url), `Bearer ${server.token}`))
  return file
}

/** Unmigrated, of this project's kind. */
async function emptyDatabase() {
  const database = await testDatabase()
  const location = database.databaseUrl ?? database.dataDir
  const { pool, close } = await openBackend(location)
  await pool.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public').finally(close)
  return { ...database, location }
}

async function rowsIn(file) {
  const tables = {}
  for await (const { table, rows } of readBackup(file)) tables[table] = [...(tables[table] ?? []), ...rows].sort()
  return tables
}

const rewritten = (file, change) => gzipSync(change(gunzipSync(readFileSync(file)).toString()))

test('a restored copy has every row, token, secret and cursor, but no node, and waits to be resumed', async () => {
  const original = await startServer()
  const viewer = await original.principal('VIEWER')
  const cursor = await original.eventCursor()
  const text = 'quote " back\\slash, (parens)\n\u2028 {NULL} 🔥'
  const job = await original.createJob({ labels: ['NULL', 'a,b'], target: { message: { conversationId: 'c', text } } })
  const { calendar } = await original.mutate('saveCalendar', { name: 'off', dates: ['2040-01-01'] }, 'calendar { id }')
  const schedule = { cron: { expression: '0 9 * * *', startAt: '2040-01-01T00:00:00Z' } }
  const resting = await original.createJob({ schedule, except: { calendarIds: [calendar.id] } })
  await original.mutate('skipNextOccurrence', { id: resting.id })
  await original.advance(HOUR)
  const [fire] = await eventually(async () => {
    const fires = await original.fires(job.id)
    expect(fires).toMatchObject([{ status: 'FINISHED' }])
    return fires
  })
  const file = await backUp(original)
  const database = await emptyDatabase()
  await restoreBackup(file, database.location)

  const again = scratchFile()
  await saveBackup(again, fromDatabase(database.location))
  const [{ Cluster: _, ...before }, { Cluster: __, ...after }] = [await rowsIn(file), await rowsIn(again)]
  expect(after).toEqual(before)
  expect(Object.keys(before)).toEqual(expect.arrayContaining(['CronJob', 'Event', 'Fire', 'Message', 'Principal']))
  expect(before).not.toHaveProperty('Node')

  const copy = await startServer({ database })
  expect((await copy.job(resting.id, 'nextOccurrences')).nextOccurrences[0]).toBe('2040-01-03T09:00:00.000Z')
  const facts = '{ webhookSigningSecret messages(conversationId: "c") { nodes { text } } }'
  expect(await copy.query(facts)).toEqual(await original.query(facts))
  expect(await copy.as(viewer.token).query('{ scheduler { suspended nodes } }')).toEqual({
    scheduler: { suspended: true, nodes: 1 },
  })
  const { events } = copy.subscribe(`subscription { fireStatusChanged(after: "${cursor}") { to fire { id } } }`)
  await eventually(() => expect(events.at(-1)).toEqual({ to: 'FINISHED', fire: { id: fire.id } }))
  expect(copy.logs).toContainEqual(expect.objectContaining({ msg: expect.stringContaining('scheduler resume') }))
})

test('a copy has the logs and the steps of an open run, and both go on in it', async () => {
  const original = await startServer()
  const agent = await newAgent(original)
  const { target } = agent
  const steps = { left: target, right: { target, after: [] }, last: { target, after: ['left', 'right'] } }
  const job = await original.createJob({ target: { workflow: { workflowId: await saveWorkflow(original, steps) } } })
  const fire = await runNow(original, job)
  const [done, open] = await agent.claim({ limit: 2 })
  await append(agent, done, 'a\t"b" \\N 🔥\n')
  await agent.report(done, 'SUCCESS', { output: { rows: 3 } })
  await append(agent, open, 'before\n', { offset: 0 })
  const [chunks, run] = [await chunksOf(original, job.id), await runOf(original, fire)]
  const database = await emptyDatabase()
  await restoreBackup(await backUp(original), database.location)

  const copy = await startServer({ database })
  expect([await chunksOf(copy, job.id), await runOf(copy, fire)]).toEqual([chunks, run])
  await copy.mutate('setSchedulerSuspended', { suspended: false })
  const worker = copy.as(agent.token)
  const report = ({ claimToken }) => worker.mutate('recordRunResult', { claimToken, status: 'SUCCESS' })
  await append(worker, open, 'before\nafter\n', { offset: 0 })
  expect(await logOf(copy, job.id, `after: "${chunks.at(-1).cursor}"`)).toBe('after\n')
  await report(open)
  const asked = { workerName: 'w', startFingerprint: 'f', waitSeconds: 20 }
  const [last] = (await worker.mutate('claimFires', asked, 'claims { claimToken step { steps } }')).claims
  expect(last.step.steps[done.step.name]).toEqual({ output: { rows: 3 } })
  await report(last)
  expect((await finishedRun(copy, fire)).status).toBe('SUCCEEDED')
})

test('a delivery under way at the backup is repeated by the copy, under the same id, once it is resumed', async () => {
  const receiver = await startReceiver(() => {})
  const original = await startServer()
  await original.createJob({ target: { webhook: { url: receiver.url } } })
  await original.advance(HOUR)
  await until(() => receiver.requests.length === 1)
  const database = await emptyDatabase()
  const file = await backUp(original)
  await original.stop()
  await restoreBackup(file, database.location)

  const copy = await startServer({ database })
  await copy.advance(3 * HOUR)
  await until(async () => (await copy.sql('SELECT FROM "Task" WHERE "leasedTo" IS NULL')).length === 1)
  expect([receiver.requests.length, (await copy.sql('SELECT FROM "Fire"')).length]).toEqual([1, 1])
  await copy.mutate('setSchedulerSuspended', { suspended: false })
  await until(() => receiver.requests.length > 1)
  expect(receiver.requests[1].headers['webhook-id']).toBe(receiver.requests[0].headers['webhook-id'])
})

test('a restored copy keeps ping URLs, incidents and mutes, tells nothing twice and blames no monitor', {
  tags: 'long',
}, async () => {
  const original = await startServer()
  const [heard, pager] = [await listenInSlack(original), await startPagerDuty()]
  await original.mutate('saveChannel', pager.channel)
  const [loud, muted] = [await newMonitor(original), await newMonitor(original, { name: 'muted', labels: ['db'] })]
  await original.mutate('mute', { label: 'db', until: original.inMs(24 * HOUR), reason: 'Moving' })
  await loud.at(400)
  expect([await heard(), pager.alerts.size]).toEqual([[expect.stringMatching(/^job is failing/)], 1])
  await original.mutate('acknowledgeIncident', (await original.job(loud.id, 'incident { id }')).incident)
  await heard()
  const facts = `{ incidents { nodes { id losses ending acknowledgedAt } } mutes { nodes { label until reason } } }`
  const [before, path] = [await original.query(facts), new URL(await urlOf(original, loud)).pathname]
  const [database, file] = [await emptyDatabase(), await backUp(original)]
  const backedUpAt = +original.now()
  await original.stop()
  await restoreBackup(file, database.location)

  const copy = await startServer({ database })
  await copy.advance(backedUpAt + HOUR - +copy.now())
  await copy.mutate('setSchedulerSuspended', { suspended: false })
  await until(async () => (await copy.fires(muted.id)).length === 2)
  await letPass(copy, 10 * MINUTE)
  expect((await copy.fires(muted.id)).map(outcomeOf)).toEqual(['TIMEOUT TIMEOUT', 'SKIPPED MISSED'])
  expect(await copy.query(facts)).toEqual(before)
  expect(await call(copy.url + path)).toBe(200)
  expect(await heard(copy)).toEqual([expect.stringMatching(/^job has recovered[^\n]*\n[^\n]*$/)])
  expect(pager.events.map(({ event_action }) => event_action)).toEqual(['trigger', 'acknowledge', 'resolve'])
})

test('a copy goes on with the tries, the line of a pool and the callback that were open at the backup', {
  tags: 'long',
}, async () => {
  const receiver = await startReceiver((_, response) => response.writeHead(202).end())
  const original = await startServer()
  const agent = await newAgent(original)
  await original.mutate('savePool', { name: 'db', maxRunning: 1 })
  const start = async (target) => {
    const policy = { pool: 'db', maxAttempts: 2 }
    return runNow(original, await original.createJob({ target, policy }))
  }
  const flaky = await start(agent.target)
  const first = await until(async () => (await agent.claim())[0])
  await agent.report(first, 'FAILED', { output: 'first', retryAfterSeconds: 60 })
  const long = await start({ webhook: { url: receiver.url, callback: true } })
  await until(async () => (await original.fire(long.id)).delivery.status === 'DELIVERED')
  const [database, file] = [await emptyDatabase(), await backUp(original)]
  const path = new URL(receiver.requests[0].headers['cronfire-callback-url']).pathname
  await original.stop()
  await restoreBackup(file, database.location)

  const copy = await startServer({ database })
  await copy.mutate('setSchedulerSuspended', { suspended: false })
  await letPass(copy, 2 * MINUTE)
  const worker = copy.as(agent.token)
  const claim = async () =>
    (await worker.mutate('claimFires', { workerName: 'w', startFingerprint: 'f' }, 'claims { claimToken }')).claims[0]
  expect(await claim()).toBeUndefined()
  expect(await copy.query('{ pools { running waiting } }')).toEqual({ pools: [{ running: 1, waiting: 1 }] })
  await fetch(new URL(path, copy.url), { method: 'POST', body: 'done' })
  await worker.mutate('recordRunResult', { ...(await until(claim)), status: 'SUCCESS' })
  const triesOf = async ({ id }) => (await copy.fire(id, 'attempts { status output }')).attempts
  expect([await triesOf(long), await triesOf(flaky), receiver.requests.length]).toEqual([
    [{ status: 'SUCCESS', output: 'done' }],
    [
      { status: 'FAILED', output: 'first' },
      { status: 'SUCCESS', output: null },
    ],
    1,
  ])
})

test('a backup is of one instant, is for admins, and a reader that stalls holds up nothing', {
  tags: 'long',
}, async () => {
  const server = await startServer()
  const big = () => ({ target: { message: { conversationId: 'c', text: randomBytes(70_000).toString('base64') } } })
  for (let made = 0; made < 3; made++) {
    const job = () => ({ name: 'big', schedule: { interval: { everySeconds: 3600 } }, ...big() })
    await server.mutate('createCronJobs', { jobs: Array.from({ length: 70 }, job) })
  }
  const editor = await server.principal('EDITOR')
  expect([(await get(server, '/backup', editor.token)).status, (await get(server, '/backup', '')).status]).toEqual([
    403, 401,
  ])

  const stalled = await get(server, '/backup')
  expect(Number(stalled.headers.get('content-length'))).toBeGreaterThan(10_000_000)
  let isSaved = false
  const saving = backUp(server).finally(() => (isSaved = true))
  while (!isSaved) await server.createJob()
  await stalled.body.cancel()

  const { CronJob, Lineage, AuditEntry } = await rowsIn(await saving)
  expect(CronJob.length).toBeGreaterThanOrEqual(210)
  expect([Lineage.length, AuditEntry.length]).toEqual([CronJob.length, CronJob.length])
})

test('a file that is cut short, damaged, foreign or too new is refused before the target is touched', async () => {
  const server = await startServer()
  await server.createJob({ name: 'secret' })
  const good = await backUp(server)
  const bytes = readFileSync(good)
  const flipped = (at) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte))
  const cases = [
    [bytes.subarray(0, bytes.length / 2), 'is cut short'],
    [bytes.subarray(0, -1), 'is cut short'],
    [Buffer.alloc(0), /is cut short|is damaged/],
    [flipped(bytes.length - 100), /is cut short|is damaged/],
    [flipped(bytes.length - 6), 'is damaged'],
    [rewritten(good, (text) => text.replace(/^.*secret.*\n/m, '')), 'is damaged'],
    [rewritten(good, (text) => text.replace(/^"(.*secret)/m, '$1')), /is damaged, and cannot be restored.$/],
    [gunzipSync(bytes), 'is not a cronfire backup'],
    [gzipSync('-- PostgreSQL database dump\n'), 'is not a cronfire backup'],
    [rewritten(good, (text) => text.replace('"version":1', '"version":2')), 'from a newer cronfire'],
    [rewritten(good, (text) => text.replace('}]}', '},{"name":"9_next","checksum":""}]}')), 'needs migration 9_next'],
  ]
  const target = join(scratchDirectory(), 'target')
  for (const [content, message] of cases) {
    const file = scratchFile()
    writeFileSync(file, content)
    await expect(restoreBackup(file, target)).rejects.toThrow(message)
  }
  await expect(restoreBackup(scratchFile(), target)).rejects.toThrow('Cannot read')
  expect(existsSync(target)).toBe(false)
})

test('a restore that fails midway leaves the target empty, a later release migrates on, and a used target is refused', async () => {
  const server = await startServer()
  await server.createJob({ name: 'old' })
  const file = await backUp(server)
  const { location } = await emptyDatabase()
  const unfit = scratchFile()
  writeFileSync(
    unfit,
    rewritten(file, (text) => text.replace(',ADMIN,', ',KING,')),
  )
  await expect(restoreBackup(unfit, location)).rejects.toThrow('KING')

  const laterRelease = scratchDirectory()
  cpSync(migrationsDirectory, laterRelease, { recursive: true })
  mkdirSync(join(laterRelease, '99999999999999_title'))
  writeFileSync(
    join(laterRelease, '99999999999999_title/migration.sql'),
    'ALTER TABLE "CronJob" ADD title text; UPDATE "CronJob" SET title = upper(name)',
  )
  await restoreBackup(file, location, laterRelease)
  await expect(restoreBackup(file, location, laterRelease)).rejects.toThrow('The target is not empty')

  const { pool, close } = await openBackend(location)
  expect((await pool.query('SELECT title FROM "CronJob"').finally(close)).rows).toEqual([{ title: 'OLD' }])
})

test("a backup holds all of our tables and nobody else's, and one that does hold another's is restored", async () => {
  const server = await startServer()
  await server.createJob({ name: 'ours' })
  const tables = await server.sql(`SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'`)
  const ours = tables.map(({ name }) => name).filter((name) => name !== '_prisma_migrations')
  await server.sql(`CREATE TABLE invoices AS SELECT 'private' AS n`)
  await server.sql('CREATE TABLE heirs () INHERITS ("CronJob")')
  await server.sql('INSERT INTO heirs SELECT * FROM "CronJob"')
  const file = await backUp(server)
  const rows = await rowsIn(file)
  expect(Object.keys(rows).filter((name) => !ours.includes(name))).toEqual([])
  expect(rows.CronJob).toHaveLength(1)
  expect(tablesOf(readMigrations(migrationsDirectory))).toEqual(expect.arrayContaining(ours))

  const withInvoices = (text) =>
    text.replace(/\{"rows":(\d+)\}\n$/, (_, count) => `{"table":"invoices"}\n"(private)"\n{"rows":${+count + 1}}\n`)
  writeFileSync(file, rewritten(file, withInvoices))
  const database = await emptyDatabase()
  const { pool, close } = await openBackend(database.location)
  await pool.query(`CREATE TABLE invoices AS SELECT 'theirs' AS n`).finally(close)
  expect(await restoreBackup(file, database.location)).toMatchObject({ leftOut: ['invoices'] })
  const copy = await startServer({ database })
  expect(await copy.sql('SELECT name, n FROM "CronJob", invoices')).toEqual([{ name: 'ours', n: 'theirs' }])
})
