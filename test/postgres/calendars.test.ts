import { expect, test } from 'vitest'
import { cron, saveCalendar } from '../api/calendars/support.ts'
import { until } from '../support/api.ts'
import {
  codesOf,
  createJobs,
  expectFires,
  jobInput,
  letSchedulerLook,
  onceAt,
  plus,
  startCleanServer,
} from '../support/jobs.ts'

test('a save wins against a herd whose fires are made but not yet committed', async () => {
  const server = await startCleanServer()
  const { id } = await saveCalendar(server, {})
  const runAt = server.inMs(3_600_000)
  const job = (except) => ({ schedule: onceAt(runAt), except })
  const [plain] = await createJobs(server, [job(null), ...Array(999).fill(job({ calendarIds: [id] }))])
  // The save comes while the herd's transaction is open.
  const held = `SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database AND d.datname = current_database()
    WHERE relation = '"Fire"'::regclass AND mode = 'RowExclusiveLock'`
  await server.advanceTo(plus(runAt, -1500))
  await until(async () => (await server.sql(held)).length > 0 || +server.now() > Date.parse(runAt))
  await saveCalendar(server, { periods: [{ from: runAt, until: plus(runAt, 1) }] })
  const count = async () =>
    (
      await server.sql('SELECT count(*)::int FROM "Fire" WHERE "scheduledFor" = $1 AND "lineageId" <> $2', [
        runAt,
        plain.id,
      ])
    )[0].count
  const firedBeforeSave = await count()
  await expectFires(server, plain, ['SUCCESS'])
  await letSchedulerLook(server)
  expect(await count()).toBe(firedBeforeSave)
})

test('a calendar is never deleted from under a job that is being given it', async () => {
  const server = await startCleanServer()
  for (let round = 0; round < 20; round++) {
    const { id } = await saveCalendar(server, { name: `round ${round}` })
    const outcomes = await Promise.all([
      server.attempt('deleteCalendar', { id }),
      server.attempt('createCronJob', { job: jobInput({ schedule: cron('@daily'), except: { calendarIds: [id] } }) }),
    ])
    expect(outcomes.flatMap(codesOf).join()).toMatch(/^(IN_USE|NOT_FOUND)$/)
  }
  const same = await Promise.all([1, 2, 3].map(() => saveCalendar(server, { name: 'new' })))
  expect(new Set(same.map(({ id }) => id)).size).toBe(1)
})
