import type { Transaction } from '../db/db.ts'
import { Changes } from '../domain/changes.ts'
import { isUnstarted, stopWork } from '../domain/fire/stop.ts'
import { closeObsolete } from '../domain/job/confirmation.ts'
import { findPendingConfirmations } from './job/confirmations.ts'
import { distinct } from './tables.ts'
import { lockUntriedEntries } from './task/tasks.ts'
import { loadOpenWork, loadWork } from './task/work.ts'
import { writeChanges } from './write-changes.ts'

async function skipWaitingFires(tx: Transaction, { halted, now }: Changes): Promise<void> {
  const jobs = [...halted].filter((job) => job.openFires > 0)
  if (jobs.length === 0) return
  // Nodes may hold claims that they have not sent yet.
  tx.hints.add('halt')
  const changes = new Changes(now)
  const untried = await loadOpenWork(tx, jobs, await lockUntriedEntries(tx, jobs))
  for (const work of untried.filter(isUnstarted)) stopWork(changes, work)
  await writeChanges(tx, changes)
}

async function closeObsoleteRequests(tx: Transaction, { lineages, now }: Changes): Promise<void> {
  const jobs = [...lineages.values()].map(({ job }) => job).filter((job) => job.hasRequests)
  if (jobs.length === 0) return
  const pending = await findPendingConfirmations(tx, jobs)
  const subjects = await loadWork(tx, jobs, distinct(pending.map(({ subjectFireId }) => subjectFireId)))
  const changes = new Changes(now)
  for (const job of jobs) {
    const requests = pending.filter(({ lineageId }) => lineageId === job.lineageId)
    closeObsolete(changes, job, requests, subjects)
  }
  await writeChanges(tx, changes)
}

/** Stores a transaction's changes, and then what follows from them for rows that it had not loaded. */
export async function apply(tx: Transaction, changes: Changes): Promise<void> {
  await writeChanges(tx, changes)
  await skipWaitingFires(tx, changes)
  await closeObsoleteRequests(tx, changes)
}
