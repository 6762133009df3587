import { setTimeout as sleep } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import type { Changes } from '../../domain/changes.ts'
import type { Job } from '../../domain/model.ts'
import { change } from '../../store/change.ts'
import { findExistingLineages, lockJobs } from '../../store/job/jobs.ts'
import { limitBySize } from '../../store/task/batch-size.ts'

/** Small, because a job that comes due waits for the batch that holds its lock. */
const BATCH_SIZE = 200
const BATCH_MS = 10
const LOCKED_MS = 50

export type Rule = (changes: Changes, job: Job) => void

/** Returns the lineages that it got to. It waits for no lock, as a herd that is served ahead would give way to that. */
async function applyToSome(db: Db, rule: Rule, ids: string[]): Promise<Set<string>> {
  const fitting = await limitBySize(
    db,
    ids.map((lineageId) => ({ lineageId })),
  )
  return change(db, 'sweep', async (tx) => {
    const jobs = await lockJobs(
      tx,
      fitting.map(({ lineageId }) => lineageId),
      true,
    )
    const deadline = performance.now() + BATCH_MS
    const done = new Set<string>()
    for (const job of jobs) {
      if (done.size > 0 && performance.now() > deadline) break
      done.add(job.lineageId)
      try {
        rule(tx.changes, job)
      } catch {
        // The scheduler pauses a job whose schedule cannot be read, and says so.
      }
    }
    return done
  })
}

/** Applies `rule` to each of these jobs, a few at a time. Says whether it got through them. */
export async function sweep(db: Db, rule: Rule, lineageIds: string[], stopping?: AbortSignal): Promise<boolean> {
  for (let ids = lineageIds; ids.length > 0; ) {
    const left: string[] = []
    for (let start = 0; start < ids.length; start += BATCH_SIZE) {
      if (stopping?.aborted) return false
      const batch = ids.slice(start, start + BATCH_SIZE)
      const began = performance.now()
      const done = await applyToSome(db, rule, batch)
      left.push(...batch.filter((id) => !done.has(id)))
      // Half of the time is left to the fires.
      await sleep(Math.min(performance.now() - began, LOCKED_MS))
    }
    ids = await findExistingLineages(db, left)
    if (ids.length > 0) await sleep(LOCKED_MS)
  }
  return true
}
