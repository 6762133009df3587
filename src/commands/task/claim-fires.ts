import { z } from 'zod'
import { newToken, sha256 } from '../../domain/access/tokens.ts'
import { unknown } from '../../domain/fire/results.ts'
import { finishWork } from '../../domain/fire/stop.ts'
import type { Target } from '../../domain/job/target.ts'
import type { Fire, Job, OpenWork, Policy } from '../../domain/model.ts'
import { claimForAgent, type Worker } from '../../domain/task/claim.ts'
import type { Invocation } from '../../domain/task/invocation.ts'
import { invocationOf } from '../../domain/task/invocation.ts'
import { deliveryIdOf, hasJob, policyOf, targetOf } from '../../domain/task/task.ts'
import { SECOND } from '../../domain/time.ts'
import { stringifyJson } from '../../json.ts'
import { type Change, change } from '../../store/change.ts'
import { byId, distinct } from '../../store/tables.ts'
import { findPredecessorsClaims, hasUnclaimed, measureResults, type Wanted } from '../../store/task/claims.ts'
import { lockTaskWork } from '../../store/task/work.ts'
import { findTenants } from '../../store/tenant/tenants.ts'
import type { Caller } from '../caller.ts'
import { integer, labels, parse, text } from '../inputs/parse.ts'
import { lockClaimable } from './lock-claimable.ts'
import { sendToLine, takePlaces } from './place-claims.ts'
import { noteWorker } from './worker-presence.ts'

const POLL_MS = 5 * SECOND
/** A waiting fire whose job another transaction has locked is free again in a moment. */
const CONTENDED_MS = 10
const CONTENDED_PATIENCE_MS = 500

/** Of targets and previous results. More, as dense JSON, could pass the limit on reads, and the claims would be lost. */
const MAX_CLAIMED_BYTES = 2 * 1024 * 1024

export const MAX_CLAIMS = 500

const claimInput = z.object({
  workerName: text(255),
  startFingerprint: text(255),
  labels: labels.nullish(),
  limit: integer(1, MAX_CLAIMS).nullish(),
  waitSeconds: integer(0, 300).nullish(),
  commands: z.boolean().nullish(),
  keptClaims: z.array(z.string()).nullish(),
})

export interface Claim {
  claimToken: string
  /** The number of this try, from 1. */
  attempt: number
  fire: Fire
  deliveryId: string
  /** The version that made the fire. */
  job: Job
  target: Target
  policy: Policy
  step: Invocation['step']
  previousFireId: string | null
  labels: string[]
  /** Read under the job's lock, so that a deletion cannot leave a claim without it. */
  tenantKey?: string
  traceparent?: string
}

/** A worker that comes back as another process has lost whatever it was running, unless it says otherwise. */
async function endPredecessorsRuns(tx: Change, agentId: string, worker: z.output<typeof claimInput>): Promise<void> {
  const kept = new Set(worker.keptClaims?.map((token) => token.split('.')[0]))
  const held = await findPredecessorsClaims(tx, agentId, worker)
  const lost = unknown('OWNER_LOST', 'its worker came back as a new process')
  for (let claims = held.filter(({ id }) => !kept.has(id)); claims.length > 0; ) {
    const { works, taken } = await lockTaskWork(tx, claims, () => true)
    for (const work of works.filter(hasJob)) finishWork(tx.changes, work, lost)
    await tx.flush()
    claims = claims.slice(taken)
  }
}

/** The first of the works whose targets and previous results fit in one reply, and at least one. */
async function fitting(tx: Change, works: OpenWork[]): Promise<OpenWork[]> {
  if (works.length <= 1) return works
  const resultBytes = await measureResults(tx, distinct(works.map(({ job }) => job.lastSuccessId)))
  let bytes = 0
  return works.filter((work, index) => {
    bytes += JSON.stringify(targetOf(work)).length + (resultBytes.get(work.job.lastSuccessId ?? '') ?? 0)
    if (work.step && bytes <= MAX_CLAIMED_BYTES) bytes += stringifyJson(invocationOf(work).step).length
    return index === 0 || bytes <= MAX_CLAIMED_BYTES
  })
}

function claim(tx: Change, work: OpenWork, agentId: string, worker: Worker, tenantKey?: string): Claim {
  const { job, source, fire, task } = work
  const claimToken = newToken(`${task.id}.`)
  claimForAgent(tx.changes, work, worker, sha256(claimToken))
  // The job may have gone to another agent since this fire was made.
  const previousFireId = job.readers.includes(agentId) ? job.lastSuccessId : null
  return {
    claimToken,
    attempt: task.attempts,
    fire,
    deliveryId: deliveryIdOf(work),
    job: source === job ? job : { ...job, ...source },
    target: targetOf(work),
    policy: policyOf(work),
    step: work.step ? invocationOf(work).step : undefined,
    previousFireId,
    labels: job.labels,
    tenantKey,
  }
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
    for (let tries = 0; !ended.aborted; tries++) {
      const returnedAt = await noteWorker(caller)
      const { claims, contended } = await change(db, 'claim', async (tx) => {
        if (tries === 0) await endPredecessorsRuns(tx, principal.id, input)
        const offered = await fitting(tx, await lockClaimable(caller, tx, wanted, input.limit ?? 1, returnedAt))
        const works = await takePlaces(tx, offered)
        const tenants = byId(await findTenants(tx, distinct(works.map(({ job }) => job.tenantId))))
        const keyOf = ({ job }: OpenWork) => tenants.get(job.tenantId ?? '')?.key
        const claims = works.map((work) => ({
          ...claim(tx, work, principal.id, input, keyOf(work)),
          traceparent: caller.traces?.traceparentOf(work),
        }))
        await sendToLine(
          tx,
          wanted,
          offered.filter(({ task }) => task.state === 'OFFERED'),
        )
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
