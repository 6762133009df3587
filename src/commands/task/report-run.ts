import { z } from 'zod'
import { sha256 } from '../../domain/access/tokens.ts'
import { storeReply } from '../../domain/fire/message.ts'
import { succeeded } from '../../domain/fire/results.ts'
import { finishWork, stopWork } from '../../domain/fire/stop.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { OpenWork, Result, ResultStatus, Work } from '../../domain/model.ts'
import { lineOf } from '../../domain/pool/line.ts'
import { Refusal, refuse, type UserError } from '../../domain/refusal.ts'
import { endClaim, handBack, isInactive, noteHeartbeat } from '../../domain/task/claim.ts'
import { mayRunLate, recordLateResult, resumeLateRun } from '../../domain/task/late-run.ts'
import { policyOf, progressOf, targetOf } from '../../domain/task/task.ts'
import { stringifyJson } from '../../json.ts'
import type { Change } from '../../store/change.ts'
import { readOutages } from '../../store/cluster/cluster.ts'
import { withPlaces } from '../../store/pool/places.ts'
import { lockUntriedTasks } from '../../store/task/tasks.ts'
import { isClaimOfTry } from '../../store/task/tries.ts'
import { loadOpenWork } from '../../store/task/work.ts'
import type { Caller } from '../caller.ts'
import { checkValue } from '../inputs/hygiene.ts'
import { integer, json, parse, verbatim } from '../inputs/parse.ts'
import { type Report, reportOn } from './report-batches.ts'
import { noteWorker } from './worker-presence.ts'

interface Claimed {
  claimToken: string
}

function claimLost(work: Work, consequence: string): UserError[] {
  const { result } = progressOf(work)
  const how = [result?.status, result?.reason].filter(Boolean).join(', ')
  const message = `The fire has already ended (${how}). ${consequence}`
  return [{ code: 'CLAIM_LOST', message, field: ['input', 'claimToken'] }]
}

const TRY_ENDED: UserError[] = [
  { code: 'CLAIM_LOST', message: 'This try has already been reported as failed.', field: ['input', 'claimToken'] },
]

const isClaimed = (work: Work): work is OpenWork => work.task?.state === 'CLAIMED' && !progressOf(work).result

/** Runs `report` for the holder of a claim, and for nobody else. One whose try is over gets `ofEarlierTry`. */
async function asHolder<T>(
  { db, principal }: Caller,
  { claimToken }: Claimed,
  report: Report<T>,
  ofEarlierTry?: (work: Work) => NoInfer<T>,
): Promise<T> {
  const answer = await reportOn(db, claimToken.split('.')[0] ?? '', async (tx, work) => {
    const [target, hash] = [targetOf(work), sha256(claimToken)]
    if (!isPulled(target) || target.agentId !== principal.id) return undefined
    if (progressOf(work).claimHash === hash) return report(tx, work)
    const isUnwritten = tx.changes.tries.some(({ claimHash }) => claimHash === hash)
    return isUnwritten || (await isClaimOfTry(tx, work.fire.id, hash)) ? ofEarlierTry?.(work) : undefined
  })
  return answer ?? refuse('NOT_FOUND', 'claimToken is not one that claimFires gave to this agent.', ['claimToken'])
}

/** The place that silent work gave up, in its pool or under its tenant's maxRunning, may have been taken since. */
export function hasRoomAgain(tx: Change, work: Work): Promise<boolean> {
  const [{ tenantId }, { pool }] = [work.fire, policyOf(work)]
  const task = { id: progressOf(work).id, tenantId, line: pool && lineOf(tenantId, pool) }
  return withPlaces(tx, [task], (places) => {
    for (const unwritten of tx.changes.tasks.added.values()) if (unwritten.state === 'CLAIMED') places.keep(unwritten)
    return places.hasPlaceFor(task)
  })
}

export async function hearAgain(tx: Change, work: Work): Promise<void> {
  const unclaimed = (await lockUntriedTasks(tx, [work.job])).filter(
    ({ id, kind, state }) => kind === 'FIRE' && state === 'OFFERED' && !tx.changes.tasks.changed.has(id),
  )
  resumeLateRun(tx.changes, work, await loadOpenWork(tx, [work.job], unclaimed))
}

export async function heartbeatFire(caller: Caller, input: Claimed & { progressed: boolean; note?: string | null }) {
  const note = parse(verbatim(1000).nullish(), input.note, ['note'])
  await noteWorker(caller)
  return asHolder(
    caller,
    input,
    async (tx, work) => {
      const [progress, policy] = [progressOf(work), policyOf(work)]
      if (progress.result && !mayRunLate(work))
        return { stop: true, userErrors: claimLost(work, 'Stop working on it.') }
      if (progress.result && !progress.lateRun) {
        if (!(await hasRoomAgain(tx, work)))
          return {
            stop: true,
            userErrors: claimLost(work, 'Its pool or its tenant is at its maxRunning, so stop working on it.'),
          }
        await hearAgain(tx, work)
      }
      noteHeartbeat(tx.changes, work, input.progressed, note)
      const seemsInactive = isInactive(progress, policy, tx.now, [])
      return { stop: seemsInactive && isInactive(progress, policy, tx.now, await readOutages(tx)), userErrors: [] }
    },
    () => ({ stop: true, userErrors: TRY_ENDED }),
  )
}

/** A retry that has not begun has nothing left to make up for. */
export async function callOffRetry(tx: Change, { job, fire }: Work): Promise<void> {
  if (!fire.retriedById) return
  const untried = (await lockUntriedTasks(tx, [job])).filter(({ id }) => id === fire.retriedById)
  for (const retry of await loadOpenWork(tx, [job], untried)) stopWork(tx.changes, retry)
}

const commandOutput = z.object({ exitCode: z.int().min(0).max(255) })
const resultInput = z.object({
  summary: verbatim(10_000).nullish(),
  output: json,
  retryAfterSeconds: integer(0, 86_400).nullish(),
  final: z.boolean().nullish(),
})

export function recordRunResult(caller: Caller, input: Claimed & { status: ResultStatus }) {
  const { summary, output, ...wish } = parse(resultInput, input)
  return asHolder(
    caller,
    input,
    async (tx, work) => {
      const { changes } = tx
      const [{ fire }, progress] = [work, progressOf(work)]
      const exitCode = targetOf(work).kind === 'COMMAND' ? commandOutput.safeParse(output).data?.exitCode : undefined
      const result: Result = { status: input.status, source: 'AGENT', detail: summary ?? undefined, output, exitCode }
      // An answer that comes after a silence is still wanted, unlike that of a run which was stopped.
      if (!progress.result || mayRunLate(work)) storeReply(changes, work, result)
      if (isClaimed(work)) endClaim(changes, work, result, wish)
      if (!progress.result || progress.result === result || stringifyJson(progress.result) === stringifyJson(result))
        return { fire, userErrors: [] }
      const isFirstLate = !progress.lateResult
      if (isFirstLate) recordLateResult(changes, work, result)
      if (isFirstLate && succeeded(result)) await callOffRetry(tx, work)
      const consequence = `${isFirstLate ? 'This' : 'An earlier'} report is kept as its lateResult.`
      return { fire, userErrors: claimLost(work, consequence) }
    },
    ({ fire }) => ({ fire, userErrors: input.status === 'FAILED' ? [] : TRY_ENDED }),
  )
}

export const MAX_RESULTS = 1000

/** Each result stands by itself: a refusal of one is its own answer, and keeps no other from being stored. */
export function recordRunResults(caller: Caller, results: (Claimed & { status: ResultStatus })[]) {
  if (results.length > MAX_RESULTS) refuse('INVALID_INPUT', 'results has more than 1,000 items.', ['results'])
  async function recordOne(input: (typeof results)[number], index: number) {
    const path = ['input', 'results', String(index)]
    try {
      checkValue(input)
      const { fire, userErrors } = await recordRunResult(caller, input)
      return { fire, userErrors: userErrors.map((error) => ({ ...error, field: [...path, 'claimToken'] })) }
    } catch (error) {
      if (error instanceof Refusal) return { userErrors: error.under(...path).errors }
      throw error
    }
  }
  return Promise.all(results.map(recordOne))
}

/** Says that the run ended without a result, or was never begun. The result of a fire that has ended stays. */
export function releaseFire(caller: Caller, input: Claimed & { unstarted?: boolean | null }) {
  return asHolder(
    caller,
    input,
    ({ changes }, work) => {
      const progress = progressOf(work)
      if (input.unstarted && isClaimed(work)) {
        if (progress.progressAt)
          refuse('INVALID_INPUT', 'This run has reported progress, so it has begun.', ['unstarted'])
        handBack(changes, work)
      } else if (!progress.result || mayRunLate(work))
        finishWork(changes, work, { status: 'UNKNOWN', source: 'RUNTIME_FALLBACK' })
      const wasLost = progress.result?.source === 'SYSTEM'
      return { fire: work.fire, userErrors: wasLost ? claimLost(work, 'Its result stays.') : [] }
    },
    ({ fire }) => ({ fire, userErrors: TRY_ENDED }),
  )
}
