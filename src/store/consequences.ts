// What follows from a change for rows that it had not loaded. Each costs no statement unless it applies.
import type { Transaction } from '../db/db.ts'
import { Changes } from '../domain/changes.ts'
import { isUnstarted, stopWork } from '../domain/fire/stop.ts'
import { closeObsolete } from '../domain/job/confirmation.ts'
import { findPendingConfirmations } from './job/confirmations.ts'
import { distinct } from './tables.ts'
import { lockUntriedTasks } from './task/tasks.ts'
import { loadOpenWork, loadWork } from './task/work.ts'

export async function skipWaitingFires(tx: Transaction, { halted, now }: Changes): Promise<Changes | null> {
  const jobs = [...halted].filter((job) => job.openFires > 0)
  if (jobs.length === 0) return null
  // Nodes may hold leases that they have not sent yet.
  tx.hints.add('halt')
  const changes = new Changes(now)
  const untried = await loadOpenWork(tx, jobs, await lockUntriedTasks(tx, jobs))
  for (const work of untried.filter(isUnstarted)) stopWork(changes, work)
  return changes
}

export async function closeObsoleteRequests(tx: Transaction, { lineages, now }: Changes): Promise<Changes | null> {
  const jobs = [...lineages.values()].map(({ job }) => job).filter((job) => job.hasRequests)
  if (jobs.length === 0) return null
  const pending = await findPendingConfirmations(tx, jobs)
  const subjects = await loadWork(tx, jobs, distinct(pending.map(({ subjectFireId }) => subjectFireId)))
  const changes = new Changes(now)
  for (const job of jobs) {
    const requests = pending.filter(({ lineageId }) => lineageId === job.lineageId)
    closeObsolete(changes, job, requests, subjects)
  }
  return changes
}
