// What ended work looks like as spans. Every id follows from the fire's, so that any node can add to a trace at any time.
import { createHash } from 'node:crypto'
import { type Attributes, SpanKind } from '@opentelemetry/api'
import type { EndedTry } from '../domain/changes.ts'
import { isLoss, latenessMs, originOf } from '../domain/fire/results.ts'
import type { Result, RunStep, Work } from '../domain/model.ts'
import { progressOf, targetOf } from '../domain/task/task.ts'
import { failureInWords } from '../domain/task/tries.ts'
import { resultOfRun } from '../domain/workflow/outcome.ts'

export interface SpanRecord {
  traceId: string
  spanId: string
  parentId?: string
  name: string
  kind: SpanKind
  start: Date
  end: Date
  attributes: Attributes
  /** Why it failed, if it did. */
  error?: string
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex')

export const traceIdOf = ({ fire }: Work): string => digest(fire.id).slice(0, 32)

/** Of a fire or a step or, with its number, of one of their tries. */
export const spanIdOf = (workId: string, attempt = 0): string => digest(`${workId} ${attempt}`).slice(0, 16)

/** A tenant's names are its own words, which its erasure could not take back from a collector. */
const nameIn = ({ fire }: Work, name?: string) => (fire.tenantId ? undefined : name)

const titled = (work: Work, kind: string, name: string) => (nameIn(work, name) ? `${kind} ${name}` : kind)

/** A result's `detail` and `output` are content, and must stay out. */
function common(work: Work, result: Result, more: Attributes) {
  const { fire, source, step } = work
  const attributes = {
    'cronfire.fire.id': fire.id,
    'cronfire.job.lineage_id': fire.lineageId,
    'cronfire.job.name': nameIn(work, source.name),
    'cronfire.step.name': nameIn(work, step?.name),
    'cronfire.tenant.id': fire.tenantId ?? undefined,
    'cronfire.target.kind': targetOf(work).kind,
    'cronfire.result.status': result.status,
    'cronfire.result.reason': result.reason,
    ...more,
  }
  const error = isLoss(result) && !result.passedOver ? failureInWords(result) : undefined
  return { traceId: traceIdOf(work), attributes, error }
}

function fireSpan(work: Work): SpanRecord {
  const { fire, run, source, steps } = work
  const { createdAt, startedAt } = fire
  return {
    ...common(work, fire.result ?? resultOfRun(steps), {
      'cronfire.job.id': fire.cronJobId,
      'cronfire.fire.origin': originOf(fire),
      'cronfire.fire.scheduled_for': fire.scheduledFor.toISOString(),
      'cronfire.fire.lateness_ms': latenessMs(fire) ?? undefined,
    }),
    spanId: spanIdOf(fire.id),
    name: titled(work, 'fire', source.name),
    kind: SpanKind.INTERNAL,
    start: startedAt && startedAt < createdAt ? startedAt : createdAt,
    end: (run ?? fire).finishedAt ?? createdAt,
  }
}

/** It begins when the last of the steps before it ended, so that its wait for a worker shows. */
function stepSpan(work: Work, step: RunStep, result: Result): SpanRecord {
  const before = work.steps.filter(({ name }) => step.after.includes(name))
  const start = new Date(
    Math.max(+(work.run ?? work.fire).createdAt, ...before.map(({ finishedAt }) => +(finishedAt ?? 0))),
  )
  return {
    ...common(work, result, {}),
    spanId: spanIdOf(step.id),
    parentId: spanIdOf(work.fire.id),
    name: titled(work, 'step', step.name),
    kind: SpanKind.INTERNAL,
    start,
    end: step.finishedAt ?? start,
  }
}

export const spanOfWork = (work: Work): SpanRecord =>
  work.step?.result ? stepSpan(work, work.step, work.step.result) : fireSpan(work)

export function spanOfTry({ work, number, startedAt, finishedAt, result }: EndedTry): SpanRecord {
  const { id } = progressOf(work)
  return {
    ...common(work, result, { 'cronfire.try.number': number, 'process.exit.code': result.exitCode }),
    spanId: spanIdOf(id, number),
    parentId: spanIdOf(id),
    name: 'try',
    kind: SpanKind.CLIENT,
    start: startedAt,
    end: finishedAt,
  }
}
