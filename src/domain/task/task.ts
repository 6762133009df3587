import type { Changes } from '../changes.ts'
import { type Destination, destinationOf, type Target } from '../job/target.ts'
import { nextDueAt } from '../job/timing.ts'
import type { Entry, Work } from '../model.ts'

export function newEntry(id: string, { host, lane }: Destination, maxAttempts: number, now: Date): Entry {
  return {
    id,
    lineageId: null,
    fireId: null,
    push: null,
    held: false,
    host,
    lane,
    attempts: 0,
    maxAttempts,
    dueAt: now,
    giveUpAt: null,
    ownerId: null,
    agentId: null,
    workerName: null,
    fingerprint: null,
    checkAt: null,
    createdAt: now,
  }
}

/** Puts a fire, or the open step of its run, into the outbox. */
export function enqueue(changes: Changes, work: Work, id: string, target: Target): Entry {
  const { job, source, fire } = work
  const entry = newEntry(id, destinationOf(target), source.policy.maxAttempts, changes.now)
  entry.lineageId = fire.lineageId
  entry.fireId = fire.id
  entry.giveUpAt = nextDueAt(job)
  work.entry = entry
  return changes.outbox.add(entry)
}

export function dequeue(changes: Changes, work: Work): void {
  if (!work.entry) return
  if (work.entry.held) work.job.heldFires--
  changes.outbox.remove(work.entry)
  work.entry = null
}

export const stepEntryId = (fireId: string, stepIndex: number): string => `${fireId}_${stepIndex + 1}`

export const fireIdOfEntry = (entryId: string): string => entryId.replace(/_\d{1,3}$/, '')

/** Names one try of an entry. */
export const claimKey = ({ id, attempts }: Pick<Entry, 'id' | 'attempts'>): string => `${id} ${attempts}`
