import { z } from 'zod'
import type { Transaction } from '../../db/db.ts'
import { newToken, sha256 } from '../../domain/access/tokens.ts'
import { Changes } from '../../domain/changes.ts'
import { finishFire } from '../../domain/fire/fire.ts'
import { missedUnclaimed, unknown } from '../../domain/fire/results.ts'
import { finishWork } from '../../domain/fire/stop.ts'
import type { Fire, JobVersion } from '../../domain/model.ts'
import { claimForAgent, grewStale, type Worker } from '../../domain/task/claim.ts'
import { SECOND } from '../../domain/time.ts'
import { apply } from '../../store/apply.ts'
import { distinct } from '../../store/tables.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import {
  findPredecessorsClaims,
  hasUnclaimed,
  lockUnclaimed,
  measureResults,
  type Wanted,
} from '../../store/task/claims.ts'
import { lockOpenWork, withoutRevoked } from '../../store/task/work.ts'
import type { Caller } from '../caller.ts'
import { integer, labels, parse, text } from '../inputs/parse.ts'
import { noteWorker } from './worker-presence.ts'

const POLL_MS = 5 * SECOND
/** A waiting fire whose job another transaction has locked is free again in a moment. */
const CONTENDED_MS = 10
const CONTENDED_PATIENCE_MS = 500

/** Of targets and previous results. More, as dense JSON, could pass the limit on reads, and the claims would be lost. */
const MAX_CLAIMED_BYTES = 2 * 1024 * 1024

const claimInput = z.object({
  workerName: text(255),
  startFingerprint: text(255),
  labels: labels.nullish(),
  limit: integer(1, 100).nullish(),
  waitSeconds: integer(0, 300).nullish(),
  commands: z.boolean().nullish(),
})

export interface Claim {
  claimToken: string
  fire: Fire
  source: JobVersion
  previousFireId: string | null
}

/** A worker that comes back as another process has lost whatever it was running. */
async function endPredecessorsRuns(tx: Transaction, agentId: string, worker: Worker): Promise<void> {
  const claims = await findPredecessorsClaims(tx, agentId, worker)
  if (claims.length === 0) return
  const { works } = await lockOpenWork(tx, claims, () => true)
  const changes = new Changes(tx.now)
  for (const work of works) finishWork(changes, work, unknown('OWNER_LOST', 'its worker came back as a new process'))
  await apply(tx, changes)
}

async function claim(
  tx: Transaction,
  wanted: Wanted,
  worker: Worker,
  limit: number,
  returnedAt: Date | null,
): Promise<Claim[]> {
  const waiting = await limitBySize(tx, await lockUnclaimed(tx, wanted, limit))
  if (waiting.length === 0) return []
  const locked = await lockOpenWork(tx, waiting, (entry) => entry.agentId !== null && !entry.workerName)
  const changes = new Changes(tx.now)
  const allowed = await withoutRevoked(tx, changes, locked.works)
  for (const work of allowed) if (grewStale(work, returnedAt)) finishFire(changes, work, missedUnclaimed())
  const works = allowed.filter(({ fire }) => !fire.result)
  const resultBytes = await measureResults(tx, distinct(works.map(({ job }) => job.lastSuccessId)))
  let bytes = 0
  const fitting = works.filter(({ source, job }) => {
    bytes += JSON.stringify(source.target).length + (resultBytes.get(job.lastSuccessId ?? '') ?? 0)
    return bytes <= MAX_CLAIMED_BYTES
  })
  const claims = (fitting.length > 0 ? fitting : works.slice(0, 1)).map((work) => {
    const claimToken = newToken(`${work.fire.id}.`)
    claimForAgent(changes, work, worker, sha256(claimToken))
    // The job may have gone to another agent since this fire was made.
    const previousFireId = work.job.readers.includes(wanted.agentId) ? work.job.lastSuccessId : null
    return { claimToken, fire: work.fire, source: work.source, previousFireId }
  })
  await apply(tx, changes)
  return claims
}

/** Waits for a fire until `waitSeconds` are over or `ended` aborts, as it does when the caller has gone. */
export async function claimFires(caller: Caller, value: unknown, ended: AbortSignal): Promise<Claim[]> {
  const { db, principal } = caller
  const input = parse(claimInput, value)
  const wanted: Wanted = {
    agentId: principal.id,
    kind: input.commands ? 'COMMAND' : 'AGENT',
    labels: input.labels ?? [],
  }
  const deadline = performance.now() + (input.waitSeconds ?? 0) * SECOND
  const fires = db.hints.watch(`agent:${principal.id}`)
  try {
    for (let isFirst = true; !ended.aborted; isFirst = false) {
      const returnedAt = await noteWorker(caller)
      const { claims, contended } = await db.transaction(async (tx) => {
        if (isFirst) await endPredecessorsRuns(tx, principal.id, input)
        const claims = await claim(tx, wanted, input, input.limit ?? 1, returnedAt)
        ended.throwIfAborted()
        return { claims, contended: claims.length === 0 && (await hasUnclaimed(tx, wanted)) }
      })
      const left = deadline - performance.now()
      if (claims.length > 0 || left <= (contended ? -CONTENDED_PATIENCE_MS : 0)) return claims
      await fires.wait(contended ? CONTENDED_MS : Math.min(left, POLL_MS), ended)
    }
    return []
  } catch (error) {
    if (error === ended.reason) return []
    throw error
  } finally {
    fires.close()
  }
}
