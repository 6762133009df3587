import type { CallbackAddress } from '../access/secret-urls.ts'
import { callsBack, roundOf } from '../call/callback.ts'
import type { Fire, OpenWork } from '../model.ts'
import { outputsBefore } from '../workflow/outcome.ts'
import { isLastTry } from './retry.ts'
import { deliveryIdOf } from './task.ts'

/** What a target is told of one try. */
export interface Invocation {
  /** Of the fire, or of its step. */
  workId: string
  /** The same on every try and on a retry by hand. */
  deliveryId: string
  fire: Pick<Fire, 'id' | 'tenantId' | 'cronJobId' | 'scheduledFor' | 'manual' | 'createdAt'>
  /** For a step of a workflow. `outputs` are those of the steps that it comes after, by name. */
  step?: { runId: string; name: string; input: unknown; outputs: Record<string, { output: unknown }> }
  isLastTry: boolean
  /** For a webhook that will be called back. */
  callback?: CallbackAddress
  /** The W3C header that names this try's span, if traces are on. */
  traceparent?: string
}

export function invocationOf(work: OpenWork): Invocation {
  const { fire, run, step, steps } = work
  const deliveryId = deliveryIdOf(work)
  const callback = callsBack(work) ? { id: work.task.id, round: roundOf(work) } : undefined
  if (!run || !step) return { workId: fire.id, deliveryId, fire, isLastTry: isLastTry(work), callback }
  return {
    workId: step.id,
    deliveryId,
    fire,
    step: { runId: run.id, name: step.name, input: run.input, outputs: outputsBefore(step, steps) },
    isLastTry: isLastTry(work),
    callback,
  }
}
