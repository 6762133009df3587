import type { Transaction } from '../db/db.ts'
import type { Changes } from '../domain/changes.ts'
import { tally } from '../domain/fire/statistics.ts'
import { uniqueId } from '../domain/ids.ts'
import type { Job } from '../domain/model.ts'
import { Prisma } from '../generated/client.ts'
import { writeAlerts } from './alert/routing.ts'
import { distinct, lineageColumns } from './tables.ts'
import { informPlanner } from './task/planner.ts'
import { Writes } from './writes.ts'

const EVENTS_PER_PAGE = 500

const allBut = (fields: Record<string, string>, ...fixed: string[]) =>
  Object.values(fields).filter((field) => field !== 'tenantId' && !fixed.includes(field))

/** Per table: its key, then the columns that can change. */
const updatable = {
  CronJob: ['id', 'version', 'state', 'cancellationReason', 'replacedById', 'grants', 'readers', 'endedAt'],
  Lineage: lineageColumns,
  Fire: allBut(Prisma.FireScalarFieldEnum, 'cronJobId', 'lineageId', 'scheduledFor', 'dueAt', 'manual', 'createdAt'),
  Task: allBut(Prisma.TaskScalarFieldEnum, 'kind', 'lineageId', 'fireId', 'push'),
  WorkflowRun: ['id', 'status', 'finishedAt'],
  Step: allBut(Prisma.StepScalarFieldEnum, 'runId', 'number', 'name', 'after', 'when', 'target', 'ownPolicy'),
  Backfill: allBut(Prisma.BackfillScalarFieldEnum, 'cronJobId', 'lineageId', 'from', 'until', 'createdAt'),
  RunWatch: ['id', 'lineageId', 'dueAt'],
  Channel: ['id', 'lastPushAt', 'lastError'],
  Confirmation: ['id', 'status', 'obstacle', 'madeFireId', 'decidedById', 'decidedAt'],
}

/** The pages go as lines of one text, which spares escaping them. JSON holds no line break. */
function insertEvents(writes: Writes, { events, now }: Changes): void {
  const pages = Array.from({ length: Math.ceil(events.length / EVENTS_PER_PAGE) }, (_, page) =>
    JSON.stringify(events.slice(page * EVENTS_PER_PAGE, (page + 1) * EVENTS_PER_PAGE)),
  )
  if (pages.length === 0) return
  writes.add(
    (param) => `INSERT INTO "Event" (id, events, at) SELECT *, ${param(now)}::timestamptz
      FROM unnest(${param(pages.map(uniqueId))}::text[], string_to_array(${param(pages.join('\n'))}, chr(10)))`,
  )
}

function addHints(tx: Transaction, changes: Changes): void {
  for (const hint of changes.hints) tx.hints.add(hint)
  if (changes.events.length > 0) tx.hints.add('feed')
  if (changes.notifications.length + changes.stirredIncidents.size > 0) tx.hints.add('notifications')
  if (changes.runWatches.added.size > 0) tx.hints.add('watches')
  if (changes.freedBackfills.size > 0) tx.hints.add('backfills')
  for (const task of changes.tasks.written()) {
    if (task.state === 'READY') tx.hints.add('tasks')
    if (task.state === 'WAITING') tx.hints.add('places')
    if (task.state === 'OFFERED') tx.hints.add(`agent:${task.agentId}`).add('checks')
  }
}

/** Lineages that are unchanged, and still need a new revision: a node may remember rows of theirs that did change. */
function otherLineages({ jobs, tasks, runs, lineages }: Changes): string[] {
  // In any state, since a task that is taken from a node may go on to wait in a line.
  const sent = [...tasks.changed.values()].filter(({ agentId }) => !agentId)
  const rows = [...jobs.changed.values(), ...runs.changed.values(), ...sent]
  return distinct(rows.map(({ lineageId }) => lineageId)).filter((id) => !lineages.has(id))
}

/** Writes everything that a transaction decided, with its events. Returns its revision, if it wrote anything. */
export async function writeChanges(tx: Transaction, changes: Changes): Promise<string | undefined> {
  changes.announceStates()
  addHints(tx, changes)
  const { jobs, fires, tasks, runs, steps, confirmations, backfills, notifications, runWatches } = changes
  const lineages = [...changes.lineages.values()].map(({ job }) => job)
  const isNew = (job: Job) => jobs.added.has(job.lineageId)

  // A replaced job must give up its dedupe key before its replacement takes it.
  const first = new Writes()
  const writes = jobs.added.size > 0 ? new Writes() : first
  first.update('CronJob', updatable.CronJob, [...jobs.changed.values()])
  if (writes !== first) await first.run(tx)

  writes.insert('CronJob', [...jobs.added.values()])
  writes.insert('Lineage', lineages.filter(isNew))
  writes.update(
    'Lineage',
    updatable.Lineage,
    lineages.filter((job) => !isNew(job)),
  )
  writes.forIds(
    otherLineages(changes),
    (ids) => `UPDATE "Lineage" SET "fireCount" = "fireCount" WHERE "lineageId" = ANY(${ids})`,
  )
  const tracked = [
    ['Fire', fires],
    ['Task', tasks],
    ['Step', steps],
    ['WorkflowRun', runs],
    ['Confirmation', confirmations],
    ['Backfill', backfills],
    ['RunWatch', runWatches],
  ] as const
  for (const [table, rows] of tracked) {
    writes.insert(table, [...rows.added.values()])
    writes.update(table, updatable[table], [...rows.changed.values()])
  }
  writes.forIds([...tasks.removed], (ids) => `DELETE FROM "Task" WHERE id = ANY(${ids})`)
  writes.forIds(
    [...changes.freedBackfills].filter((id) => !backfills.changed.has(id)),
    (ids) => `UPDATE "Backfill" SET "dueAt" = cronfire_now() WHERE id = ANY(${ids}) AND "dueAt" IS NOT NULL`,
  )
  writes.update('Channel', updatable.Channel, changes.channels.written())
  writes.insert('Try', changes.tries)
  writes.insert('Message', changes.messages)
  writes.insert('Notification', notifications)
  writeAlerts(writes, changes)
  writes.forIds([...runWatches.removed], (ids) => `DELETE FROM "RunWatch" WHERE id = ANY(${ids})`)
  writes.insert('AuditEntry', changes.audit)
  writes.insert('Tally', tally(changes.ended))
  insertEvents(writes, changes)

  await informPlanner(tx, tasks.changed.size + tasks.removed.size)
  const revision = await writes.run(tx)
  await informPlanner(tx, tasks.added.size)
  return revision
}
