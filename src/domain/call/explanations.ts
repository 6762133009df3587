import type { Explanation } from '../alert/explanations.ts'
import type { Fire, Result, RunStep } from '../model.ts'
import { spanInWords } from '../time.ts'

const silences: Record<Exclude<Result['call'], 'REPORTED' | undefined>, Explanation> = {
  NO_CALLBACK: {
    stage: 'RESULT',
    happened: 'timed out because its receiver took it on and then fell silent',
    hint: 'Check that the receiver can reach its callback URL (CRONFIRE_PUBLIC_URL). Long work must call /log now and then, or have a longer silenceTimeoutSeconds.',
  },
  NO_PING: {
    stage: 'DELIVERY',
    happened: 'was not heard from',
    hint: "Check that the work was started, and that its machine can reach the job's ping URL. If it needs longer, raise graceSeconds.",
  },
  NO_END: {
    stage: 'RESULT',
    happened: 'began, but never reported its end',
    hint: 'Check whether the work crashed or hangs. Long work must ping /log now and then, or have a longer graceSeconds.',
  },
  UNHEARD: {
    stage: 'FIRE',
    happened: 'was not judged, because cronfire was down or suspended and may have missed its ping',
    hint: 'This is no loss. Look at the work where it runs if you need to know.',
  },
}

export function explainCall({ call, status }: Result): Explanation | undefined {
  if (call !== 'REPORTED') return call && silences[call]
  if (status === 'SUCCESS') return { stage: 'HEALTHY', happened: 'succeeded', hint: null }
  return { stage: 'RESULT', happened: 'reported a failure', hint: "Read the fire's output and log for the cause." }
}

/** Completes "The fire …", if it waits for a call, itself or at `step`. */
export function describeWaitForCall(fire: Fire, step: RunStep | undefined, now: Date): string | undefined {
  const { calls, heartbeatAt } = step ?? fire
  if (!calls?.monitor && !calls?.accepted) return undefined
  if (!heartbeatAt) return 'waits for its ping'
  const heard = `was last heard from ${spanInWords(Math.max(0, +now - +heartbeatAt))} ago`
  if (calls.monitor) return `is running, and ${heard}`
  return `waits for its callback${step ? ` at workflow step ${step.name}` : ''}, and its receiver ${heard}`
}
