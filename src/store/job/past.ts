import type { Transaction } from '../../db/db.ts'
import { type Blocker, mayBeStuck } from '../../domain/alert/attention.ts'
import { scheduledFireId } from '../../domain/ids.ts'
import type { Past } from '../../domain/job/overlap.ts'
import { isBusy } from '../../domain/job/status.ts'
import type { Job } from '../../domain/model.ts'
import type { Refusals } from '../../domain/task/delivery.ts'
import { attachCalendars } from '../calendar/calendars.ts'
import { byId, distinct } from '../tables.ts'
import { findAgentSigns } from '../task/claims.ts'
import { findTasksOf } from '../task/tasks.ts'
import { loadOpenWork } from '../task/work.ts'

const RECENT_SUCCESSES = 20
/** How far back to look for them. A stuck fire may lie behind very many skips. */
const RECENT_FIRES = 1000

async function findBlockers(tx: Transaction, jobs: Job[]): Promise<(Blocker & { lineageId: string })[]> {
  if (jobs.length === 0) return []
  return tx.query(
    `SELECT f."lineageId", f.id AS "fireId", coalesce(f."startedAt", f."createdAt") AS since, (
       SELECT coalesce(extract(epoch FROM max(took)) * 1000, 0)::float8 FROM (
         SELECT coalesce(r."finishedAt", s."finishedAt") - s."startedAt" AS took
         FROM (SELECT id, "startedAt", "finishedAt", "resultStatus" FROM "Fire"
           WHERE "lineageId" = lineage AND id < f.id ORDER BY id DESC LIMIT ${RECENT_FIRES}) s
         LEFT JOIN "WorkflowRun" r ON r."fireId" = s.id
         WHERE s."resultStatus" IN ('SUCCESS', 'PARTIAL') OR r.status = 'SUCCEEDED'
         ORDER BY s.id DESC LIMIT ${RECENT_SUCCESSES}) recent) AS "longestSuccessMs"
     FROM unnest($1::text[]) lineage, LATERAL (
       SELECT "fireId" FROM "Task" WHERE "lineageId" = lineage AND state <> 'HELD' AND "backfillId" IS NULL
       ORDER BY id LIMIT 1) o
     JOIN "Fire" f ON f.id = o."fireId"`,
    [jobs.map(({ lineageId }) => lineageId)],
  )
}

async function findFiredAgain(tx: Transaction, jobs: Job[], until: Date) {
  if (jobs.length === 0) return []
  return tx.query<{ lineageId: string; scheduledFor: Date }>(
    `SELECT f."lineageId", "scheduledFor" FROM unnest($1::text[], $2::text[], $3::text[]) due(lineage, first, last)
     JOIN "Fire" f ON f."lineageId" = lineage AND f.id BETWEEN first AND last AND NOT manual`,
    [
      jobs.map(({ lineageId }) => lineageId),
      jobs.map(({ lineageId, nextFireAt }) => scheduledFireId(lineageId, nextFireAt ?? until)),
      jobs.map(({ lineageId }) => scheduledFireId(lineageId, until)),
    ],
  )
}

/** The node that serves the jobs, and the destinations that it is slowing. */
type Reader = { nodeId: string; refusals: Refusals }

/** Reads what serving these locked jobs as of `now` must know of their earlier fires. Idle jobs cost no statement. */
export async function loadPast(
  tx: Transaction,
  { nodeId, refusals }: Reader,
  jobs: Job[],
  now: Date,
): Promise<(job: Job) => Past> {
  const pasts = new Map<string, Past>()
  const pastOf = (lineageId: string): Past => {
    const past = pasts.get(lineageId) ?? { open: [], refusals }
    pasts.set(lineageId, past)
    return past
  }

  const busy = jobs.filter((job) => isBusy(job) || job.heldFires > 0)
  const replaces = (job: Job) => job.policy.overlap === 'REPLACE'
  const others = busy.filter((job) => !replaces(job))
  const tasks = await findTasksOf(tx, { nodeId, slowed: [...refusals.keys()] }, busy.filter(replaces), others)
  const works = tasks.length > 0 ? await loadOpenWork(tx, jobs, tasks) : []
  await attachCalendars(
    tx,
    works.flatMap(({ job, source, task }) => (task.owedFrom && source !== job ? source : [])),
  )
  const agentIds = distinct(tasks.map(({ agentId }) => agentId))
  const agents = byId(agentIds.length > 0 ? await findAgentSigns(tx, agentIds) : [])
  for (const work of works) {
    const past = pastOf(work.job.lineageId)
    past.open.push(work)
    past.seenAt ??= agents.get(work.task.agentId ?? '')?.seenAt
  }

  for (const blocker of await findBlockers(
    tx,
    busy.filter((job) => mayBeStuck(job, now)),
  ))
    pastOf(blocker.lineageId).blocker = blocker

  const setBack = jobs.filter(({ nextFireAt: next, lastScheduledFor: last }) => next && last && next <= last)
  for (const { lineageId, scheduledFor } of await findFiredAgain(tx, setBack, now)) {
    const past = pastOf(lineageId)
    past.fired = (past.fired ?? new Set<number>()).add(+scheduledFor)
  }
  return ({ lineageId }) => pasts.get(lineageId) ?? { open: [] }
}
