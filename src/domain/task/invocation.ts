import type { Fire, OpenWork } from '../model.ts'
import { outputsBefore } from '../workflow/outcome.ts'
import { isLastTry } from './retry.ts'
import { stepId } from './task.ts'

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
}

export function invocationOf(work: OpenWork): Invocation {
  const { fire, run, step, steps } = work
  const deliveryId = fire.deliveryId ?? fire.id
  if (!run || !step) return { workId: fire.id, deliveryId, fire, isLastTry: isLastTry(work) }
  return {
    workId: step.id,
    deliveryId: stepId(deliveryId, step.number),
    fire,
    step: { runId: run.id, name: step.name, input: run.input, outputs: outputsBefore(step, steps) },
    isLastTry: isLastTry(work),
  }
}
