import { z } from 'zod'
import type { Transaction } from '../../db/db.ts'
import { sha256 } from '../../domain/access/tokens.ts'
import type { Changes } from '../../domain/changes.ts'
import { finishFire } from '../../domain/fire/fire.ts'
import { finishWork } from '../../domain/fire/stop.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { Fire, Result, ResultStatus, Work } from '../../domain/model.ts'
import { refuse, type UserError } from '../../domain/refusal.ts'
import { isInactive } from '../../domain/task/claim.ts'
import { mayRunLate, recordLateResult, resumeLateRun } from '../../domain/task/late-run.ts'
import { stringifyJson } from '../../json.ts'
import { readOutages } from '../../store/cluster/cluster.ts'
import { lockUntriedEntries } from '../../store/task/tasks.ts'
import { loadOpenWork } from '../../store/task/work.ts'
import type { Caller } from '../caller.ts'
import { json, parse, verbatim } from '../inputs/parse.ts'
import { type Change, changeFire } from './fire-batches.ts'
import { noteWorker } from './worker-presence.ts'

interface Held {
  claimToken: string
}

function claimLost({ result }: Fire, consequence: string): UserError[] {
  const how = [result?.status, result?.reason].filter(Boolean).join(', ')
  return [
    {
      code: 'CLAIM_LOST',
      message: `The fire has already ended (${how}). ${consequence}`,
      field: ['input', 'claimToken'],
    },
  ]
}

/** Runs `report` for the holder of a claim, and for nobody else. */
async function asHolder<T>({ db, principal }: Caller, { claimToken }: Held, report: Change<T>): Promise<T> {
  const holds = ({ fire, source: { target } }: Work) =>
    isPulled(target) && target.agentId === principal.id && fire.claimHash === sha256(claimToken)
  const answer = await changeFire(db, claimToken.split('.')[0] ?? '', (changes, work, tx) =>
    holds(work) ? report(changes, work, tx) : undefined,
  )
  return answer ?? refuse('NOT_FOUND', 'claimToken is not one that claimFires gave to this agent.', ['claimToken'])
}

async function hearAgain(tx: Transaction, changes: Changes, work: Work): Promise<void> {
  const entries = await lockUntriedEntries(tx, [work.job])
  const unclaimed = entries.filter(({ id, agentId }) => agentId && !changes.outbox.changed.has(id))
  resumeLateRun(changes, work, await loadOpenWork(tx, [work.job], unclaimed))
}

export async function heartbeatFire(caller: Caller, input: Held & { progressed: boolean; note?: string | null }) {
  const note = parse(verbatim(1000).nullish(), input.note, ['note'])
  await noteWorker(caller)
  return asHolder(caller, input, async (changes, work, tx) => {
    const { fire, source } = work
    if (fire.result && !mayRunLate(fire)) return { stop: true, userErrors: claimLost(fire, 'Stop working on it.') }
    if (fire.result && !fire.lateRun) await hearAgain(tx, changes, work)
    fire.heartbeatAt = tx.now
    if (input.progressed) fire.progressAt = tx.now
    fire.progressNote = note ?? fire.progressNote
    changes.fires.change(fire)
    const seemsInactive = isInactive(fire, source.policy, tx.now, [])
    return { stop: seemsInactive && isInactive(fire, source.policy, tx.now, await readOutages(tx)), userErrors: [] }
  })
}

const commandOutput = z.object({ exitCode: z.int().min(0).max(255) })
const resultInput = z.object({ summary: verbatim(10_000).nullish(), output: json })

export function recordRunResult(caller: Caller, input: Held & { status: ResultStatus }) {
  const { summary, output } = parse(resultInput, input)
  return asHolder(caller, input, (changes, work) => {
    const { fire, source } = work
    const exitCode = source.target.kind === 'COMMAND' ? commandOutput.safeParse(output).data?.exitCode : undefined
    const result: Result = { status: input.status, source: 'AGENT', detail: summary ?? undefined, output, exitCode }
    if (!fire.result) finishFire(changes, work, result)
    else if (stringifyJson(fire.result) !== stringifyJson(result)) {
      const isFirstLate = !fire.lateResult
      if (isFirstLate) recordLateResult(changes, work, result)
      return {
        fire,
        userErrors: claimLost(fire, `${isFirstLate ? 'This' : 'An earlier'} report is kept as its lateResult.`),
      }
    }
    return { fire, userErrors: [] }
  })
}

/** Says that the run ended without a result. The result of a fire that has ended stays. */
export function releaseFire(caller: Caller, input: Held) {
  return asHolder(caller, input, (changes, work) => {
    const { fire } = work
    if (!fire.result || mayRunLate(fire)) finishWork(changes, work, { status: 'UNKNOWN', source: 'RUNTIME_FALLBACK' })
    return { fire, userErrors: fire.result?.source === 'SYSTEM' ? claimLost(fire, 'Its result stays.') : [] }
  })
}
