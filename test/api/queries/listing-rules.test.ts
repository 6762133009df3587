// Listings say in SQL what domain/ says of one row. Here both judge the same random rows, and must agree.
import fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { Db } from '../../../src/db/db.ts'
import { openDatabase } from '../../../src/db/open-database.ts'
import { coversJob, systemScope } from '../../../src/domain/access/scope.ts'
import { isTroubled } from '../../../src/domain/fire/troubled.ts'
import { statusAt } from '../../../src/domain/job/confirmation.ts'
import * as rules from '../../../src/domain/job/status.ts'
import * as enums from '../../../src/generated/enums.ts'
import { confirmationListing, fireListing, jobListing } from '../../../src/store/listings.ts'
import { readRows } from '../../../src/store/pages.ts'
import { freshDatabase } from '../../support/database.ts'

const now = new Date('2030-06-01T12:00:00Z')

let db: Db
beforeAll(async () => {
  const files = await freshDatabase()
  const database = await openDatabase(files.databaseUrl ?? files.dataDir)
  db = await Db.on(database)
  return async () => {
    await database.close()
    await files.drop()
  }
})

/** The ids that a listing gives when `tables` stand in for the stored ones, so that a row needs only what is judged. */
async function listed(tables, listing, scope = systemScope) {
  const query = (text, values) => {
    const standIns = Object.keys(tables).map(
      (name, i) => `"${name}" AS (SELECT * FROM json_populate_recordset(NULL::"${name}", $${values.length + i + 1}))`,
    )
    const rows = Object.values(tables).map((table) => JSON.stringify(table))
    return db.query(`WITH ${standIns.join(', ')} ${text}`, [...values, ...rows])
  }
  return idsOf(await readRows({ query }, scope, listing))
}

const idsOf = (rows) => rows.map(({ id }) => id).sort()
const anyOf = (values) => fc.constantFrom(...Object.values(values))
const orNull = (arbitrary) => fc.option(arbitrary, { freq: 3 })
const check = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 1, numRuns: 10 })

/** Times on both sides of a limit, to the millisecond. */
const around = (agoMs) => fc.constantFrom(-1, 0, 1, -1e9, 1e9).map((ms) => new Date(+now - agoMs + ms))

const rowsOf = (columns) =>
  fc
    .array(fc.record(columns), { minLength: 60, maxLength: 60 })
    .map((rows) => rows.map((row, i) => ({ ...row, id: `row${i}`, lineageId: `lineage${i}`, currentJobId: `row${i}` })))

const jobs = rowsOf({
  state: fc.oneof(fc.constant('ACTIVE'), anyOf(enums.JobState)),
  openFires: fc.nat(2),
  nextFireAt: orNull(around(0)),
  dueAt: orNull(around(rules.OVERDUE_AFTER_MS)),
  failing: fc.boolean(),
  troubledFireId: fc.constantFrom(null, null, 'fire'),
  endedAt: orNull(around(rules.ENDED_JOB_SHOWN_MS)),
  firstLossAt: orNull(around(rules.ENDED_JOB_SHOWN_MS)),
  readers: fc.subarray(['one', 'other']),
})

/** Every open fire has a task. */
const tablesOf = (rows) => ({
  CronJob: rows,
  Lineage: rows,
  Task: rows.filter(({ openFires }) => openFires > 0).map(({ lineageId }) => ({ lineageId })),
})

test('a job is listed under the status that it shows', () => {
  const statuses = [...Object.values(enums.JobState).filter((state) => state !== 'DRAFT'), 'FIRING']
  return check(jobs, fc.subarray(statuses), async (rows, several) => {
    for (const status of [several, ...statuses.map((one) => [one])]) {
      const expected = rows.filter((job) => status.includes(rules.statusOf(job)))
      expect(await listed(tablesOf(rows), jobListing({ status }, now)), String(status)).toEqual(idsOf(expected))
    }
  })
})

test.each([
  ['enabled', rules.isEnabled],
  ['overdue', rules.isOverdue],
  ['failing', rules.isFailing],
])('a job is listed as %s, or as not, as it shows', (name, rule) =>
  check(jobs, async (rows) => {
    for (const wanted of [true, false]) {
      const expected = rows.filter((job) => rule(job, now) === wanted)
      expect(await listed(tablesOf(rows), jobListing({ [name]: wanted }, now))).toEqual(idsOf(expected))
    }
  }),
)

test('a scope lists the jobs that it covers, and their fires', () =>
  check(jobs, fc.constantFrom(null, 'one', 'stranger'), async (rows, agentId) => {
    const scope = { ...systemScope, agentId }
    const expected = idsOf(rows.filter((job) => coversJob(scope, job)))
    for (const listing of [jobListing({}, now), fireListing({})])
      expect(await listed({ ...tablesOf(rows), Fire: rows }, listing, scope)).toEqual(expected)
  }))

test('a confirmation is listed under the status that it shows', () => {
  const confirmations = rowsOf({
    // Expiry is never stored.
    status: fc.constantFrom('PENDING', 'PENDING', 'APPROVED', 'REJECTED'),
    obstacle: fc.constantFrom(null, 'The job has been edited.'),
    expiresAt: around(0),
  })
  return check(confirmations, async (rows) => {
    for (const status of [...Object.values(enums.ConfirmationStatus), 'OBSOLETE']) {
      const expected = idsOf(rows.filter((row) => statusAt(row, now) === status))
      expect(await listed({ Confirmation: rows }, confirmationListing({ status: [status] }, now))).toEqual(expected)
    }
  })
})

test('a fire is listed as troubled, or as not, by the one rule', () => {
  const outcomes = rowsOf({
    status: anyOf(enums.FireStatus),
    result: anyOf(enums.ResultStatus),
    runStatus: anyOf(enums.WorkflowRunStatus),
  })
  return check(outcomes, async (rows) => {
    const fires = rows.map(({ id, status, result, runStatus }) => {
      const run = status === 'HANDED_OFF' ? { id, status: runStatus } : null
      return { id, status, resultStatus: status === 'FINISHED' ? result : null, workflowRunId: run?.id, run }
    })
    const tables = { Fire: fires, WorkflowRun: fires.flatMap(({ run }) => run ?? []) }
    for (const troubled of [true, false]) {
      const expected = fires.filter((fire) => isTroubled(fire, fire.run) === troubled)
      expect(await listed(tables, fireListing({ troubled }))).toEqual(idsOf(expected))
    }
  })
})
