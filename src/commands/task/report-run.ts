import { z } from 'zod'
import { sha256 } from '../../domain/access/tokens.ts'
import { storeReply } from '../../domain/fire/message.ts'
import { succeeded } from '../../domain/fire/results.ts'
import { finishWork, stopWork } from '../../domain/fire/stop.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { Result, ResultStatus, Work } from '../../domain/model.ts'
import { Refusal, refuse, type UserError } from '../../domain/refusal.ts'
import { isInactive, noteHeartbeat } from '../../domain/task/claim.ts'
import { mayRunLate, recordLateResult, resumeLateRun } from '../../domain/task/late-run.ts'
import { policyOf, progressOf, targetOf } from '../../domain/task/task.ts'
import { stringifyJson } from '../../json.ts'
import type { Change } from '../../store/change.ts'
import { readOutages } from '../../store/cluster/cluster.ts'
import { lockUntriedTasks } from '../../store/task/tasks.ts'
import { loadOpenWork } from '../../store/task/work.ts'
import { lockRooms } from '../../store/tenant/running.ts'
import type { Caller } from '../caller.ts'
import { checkValue } from '../inputs/hygiene.ts'
import { json, parse, verbatim } from '../inputs/parse.ts'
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

/** Runs `report` for the holder of a claim, and for nobody else. */
async function asHolder<T>({ db, principal }: Caller, { claimToken }: Claimed, report: Report<T>): Promise<T> {
  const answer = await reportOn(db, claimToken.split('.')[0] ?? '', (tx, work) => {
    const target = targetOf(work)
    const holds =
      isPulled(target) && target.agentId === principal.id && progressOf(work).claimHash === sha256(claimToken)
    return holds ? report(tx, work) : undefined
  })
  return answer ?? refuse('NOT_FOUND', 'claimToken is not one that claimFires gave to this agent.', ['claimToken'])
}

/** The place that silent work gave up under its tenant's maxRunning may have been taken since. */
async function hasRoomAgain(tx: Change, { fire: { tenantId } }: Work): Promise<boolean> {
  const room = tenantId ? (await lockRooms(tx, [tenantId])).get(tenantId) : undefined
  if (room === undefined) return true
  const unwritten = [...tx.changes.tasks.added.values()].filter(
    (task) => task.tenantId === tenantId && task.state === 'CLAIMED',
  )
  return unwritten.length < room
}

async function hearAgain(tx: Change, work: Work): Promise<void> {
  const unclaimed = (await lockUntriedTasks(tx, [work.job])).filter(
    ({ id, kind, state }) => kind === 'FIRE' && state === 'OFFERED' && !tx.changes.tasks.changed.has(id),
  )
  resumeLateRun(tx.changes, work, await loadOpenWork(tx, [work.job], unclaimed))
}

export async function heartbeatFire(caller: Caller, input: Claimed & { progressed: boolean; note?: string | null }) {
  const note = parse(verbatim(1000).nullish(), input.note, ['note'])
  await noteWorker(caller)
  return asHolder(caller, input, async (tx, work) => {
    const [progress, policy] = [progressOf(work), policyOf(work)]
    if (progress.result && !mayRunLate(work)) return { stop: true, userErrors: claimLost(work, 'Stop working on it.') }
    if (progress.result && !progress.lateRun) {
      if (!(await hasRoomAgain(tx, work)))
        return { stop: true, userErrors: claimLost(work, 'Its tenant is at its maxRunning, so stop working on it.') }
      await hearAgain(tx, work)
    }
    noteHeartbeat(tx.changes, work, input.progressed, note)
    const seemsInactive = isInactive(progress, policy, tx.now, [])
    return { stop: seemsInactive && isInactive(progress, policy, tx.now, await readOutages(tx)), userErrors: [] }
  })
}

/** A retry that has not begun has nothing left to make up for. */
async function callOffRetry(tx: Change, { job, fire }: Work): Promise<void> {
  if (!fire.retriedById) return
  const untried = (await lockUntriedTasks(tx, [job])).filter(({ id }) => id === fire.retriedById)
  for (const retry of await loadOpenWork(tx, [job], untried)) stopWork(tx.changes, retry)
}

const commandOutput = z.object({ exitCode: z.int().min(0).max(255) })
const resultInput = z.object({ summary: verbatim(10_000).nullish(), output: json })

export function recordRunResult(caller: Caller, input: Claimed & { status: ResultStatus }) {
  const { summary, output } = parse(resultInput, input)
  return asHolder(caller, input, async (tx, work) => {
    const { changes } = tx
    const [{ fire }, progress] = [work, progressOf(work)]
    const exitCode = targetOf(work).kind === 'COMMAND' ? commandOutput.safeParse(output).data?.exitCode : undefined
    const result: Result = { status: input.status, source: 'AGENT', detail: summary ?? undefined, output, exitCode }
    // An answer that comes after a silence is still wanted, unlike that of a run which was stopped.
    if (!progress.result || mayRunLate(work)) storeReply(changes, work, result)
    if (!progress.result) finishWork(changes, work, result)
    if (progress.result === result || stringifyJson(progress.result) === stringifyJson(result))
      return { fire, userErrors: [] }
    const isFirstLate = !progress.lateResult
    if (isFirstLate) recordLateResult(changes, work, result)
    if (isFirstLate && succeeded(result)) await callOffRetry(tx, work)
    const consequence = `${isFirstLate ? 'This' : 'An earlier'} report is kept as its lateResult.`
    return { fire, userErrors: claimLost(work, consequence) }
  })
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

/** Says that the run ended without a result. The result of a fire that has ended stays. */
export function releaseFire(caller: Caller, input: Claimed) {
  return asHolder(caller, input, ({ changes }, work) => {
    const progress = progressOf(work)
    if (!progress.result || mayRunLate(work))
      finishWork(changes, work, { status: 'UNKNOWN', source: 'RUNTIME_FALLBACK' })
    const wasLost = progress.result?.source === 'SYSTEM'
    return { fire: work.fire, userErrors: wasLost ? claimLost(work, 'Its result stays.') : [] }
  })
}
