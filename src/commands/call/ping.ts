import type { Db } from '../../db/db.ts'
import { newPingSeed } from '../../domain/access/secret-urls.ts'
import type { Call } from '../../domain/call/call.ts'
import { takePing } from '../../domain/call/ping.ts'
import { isLive, requireState } from '../../domain/job/status.ts'
import type { Job } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { lockMonitors } from '../../store/call/monitors.ts'
import { change } from '../../store/change.ts'
import { withReferences } from '../../store/job/references.ts'
import { type Caller, lockManagedJob } from '../caller.ts'
import { batched } from '../task/batches.ts'
import { resultOfCall } from './result.ts'

type Ping = Call & { seed: string }

/** `ended` is for a job that is no longer a live monitor. */
export type PingAnswer = { heard: 'taken'; graceSeconds: number; fireId?: string } | { heard: 'ended' }

function takeTogether(db: Db, pings: Ping[], skipLocked: boolean): Promise<Map<Ping, PingAnswer | undefined>> {
  return change(db, 'ping', async (tx) => {
    const monitors = await lockMonitors(tx, pings, skipLocked)
    const answers = new Map<Ping, PingAnswer | undefined>()
    const jobs = [...monitors.values()].map(({ job }) => job)
    await withReferences(tx, jobs, (references) => {
      for (const ping of pings) {
        const monitor = monitors.get(ping.seed)
        if (monitor) {
          const { job } = monitor
          const work = takePing(tx.changes, monitor, ping, resultOfCall(ping), references)
          const { target } = work?.source ?? job
          const isTaken = target.kind === 'PING' && (work || isLive(job))
          answers.set(
            ping,
            isTaken ? { heard: 'taken', graceSeconds: target.graceSeconds, fireId: work?.fire.id } : { heard: 'ended' },
          )
        } else if (!skipLocked) answers.set(ping, undefined)
      }
    })
    return answers
  })
}

const handIn = batched(takeTogether, { waitTogether: true })

/** Gives undefined if no job has this seed. */
export const receivePing = (db: Db, seed: string, call: Call): Promise<PingAnswer | undefined> =>
  handIn(db, { ...call, seed }, call.body.length)

export function rotatePingUrl(caller: Caller, { id }: { id: string }): Promise<Job> {
  return change(caller.db, 'change job', async (tx) => {
    const job = await lockManagedJob(caller, tx, id)
    requireState('UPDATE', job)
    if (job.target.kind !== 'PING') refuse('INVALID_INPUT', 'This job is no monitor, so it has no ping URL.', ['id'])
    tx.changes.touch(job)
    job.pingSeed = newPingSeed()
    tx.changes.record(job, caller.principal.id, 'UPDATE', 'Rotated the ping URL')
    tx.changes.announce(job, 'GRANTS')
    return job
  })
}
