import { openTarget, retryDeadline, retryTime } from '../domain/delivery.ts'
import type { Entry, OpenWork, PushEntry } from '../domain/model.ts'
import { stepEntryId } from '../domain/outbox.ts'
import { storableText } from '../domain/storable.ts'
import type { ActionTarget, WebhookTarget } from '../domain/target.ts'
import { SECOND } from '../domain/time.ts'
import { openStep, openStepIndex, outputsOf } from '../domain/workflow-run.ts'
import { jsonValuesOf, stringifyJson } from '../json.ts'
import type { Services } from '../services.ts'
import type { Pulse } from '../store/work.ts'
import { createWebhookSender, signatureOf, type WebhookRequest, type WebhookSender } from '../webhook/index.ts'
import type { ActionContext } from './define-action.ts'
import type { Parcel, Sending } from './parcel.ts'
import { runAction } from './run-action.ts'

const PARCEL_OVERHEAD_BYTES = 600
const PUSH_TIMEOUT_SECONDS = 30
/** Well within the five minutes for which receivers accept a timestamp. */
const SIGNED_AHEAD_MS = 30 * SECOND
const MAX_NOTE_LENGTH = 1000

type Contents = Pick<Parcel, 'bytes' | 'send'>
type Role = Pick<WebhookRequest, 'isLastTry' | 'isStep'>

function deliveryIdOf({ fire, run }: OpenWork): string {
  const id = fire.deliveryId ?? fire.id
  return run ? stepEntryId(id, openStepIndex(run)) : id
}

function webhookBody({ fire, run }: OpenWork, { payload }: WebhookTarget): string {
  const data = {
    fireId: fire.id,
    cronJobId: fire.cronJobId,
    scheduledFor: fire.scheduledFor.toISOString(),
    manual: fire.manual,
    payload,
    ...(run && { workflowRunId: run.id, step: openStep(run).name, input: run.input, steps: outputsOf(run) }),
  }
  // The time of the event, not of the try, so that every try has the same body.
  return stringifyJson({ type: 'cron.fire', timestamp: fire.createdAt.toISOString(), data })
}

/** The next occurrence counts only for retries, or jobs that fire every second could never keep a connection. */
function isLastTry(entry: Entry, deadline: Date | null = null): boolean {
  if (entry.attempts === 1 || !entry.dueAt) return entry.attempts >= entry.maxAttempts
  return retryTime(entry, { kind: 'retry', error: '' }, entry.dueAt, deadline) === null
}

function parcelOf(entry: Entry, callableOff: boolean, { bytes, send }: Contents): Parcel {
  const { id, lineageId, host, lane, attempts, giveUpAt } = entry
  return { id, lineageId, host, lane, attempts, giveUpAt, callableOff, bytes: bytes + PARCEL_OVERHEAD_BYTES, send }
}

/** Turns claimed entries into parcels that know how to reach their kind of target. */
export class Courier {
  /** The fires whose actions are running on this node. */
  readonly pulses = new Set<Pulse>()
  readonly #sender: WebhookSender

  constructor(
    private readonly services: Services,
    private readonly secrets: () => string[],
  ) {
    this.#sender = createWebhookSender(services.guard, services.settings)
  }

  pack(work: OpenWork): Parcel {
    const { entry, fire, run } = work
    const target = openTarget(work)
    const callableOff = entry.attempts === 1 && !fire.manual && !run
    if (target.kind === 'ACTION') return parcelOf(entry, callableOff, this.#action(work, target))
    if (target.kind !== 'WEBHOOK') throw new Error(`A node cannot send to a target of kind ${target.kind}`)
    const role = { isLastTry: isLastTry(entry, retryDeadline(work)), isStep: Boolean(run) }
    return parcelOf(entry, callableOff, this.#webhook(deliveryIdOf(work), target, webhookBody(work, target), role))
  }

  packPush(entry: PushEntry): Parcel {
    const { url, body } = entry.push
    const target = { url, method: 'POST', headers: [], timeoutSeconds: PUSH_TIMEOUT_SECONDS }
    return parcelOf(entry, false, this.#webhook(entry.id, target, body, { isLastTry: isLastTry(entry) }))
  }

  isSafeToRepeat(work: OpenWork): boolean {
    const target = openTarget(work)
    return target.kind !== 'ACTION' || (this.services.actions.get(target.name)?.safeToRepeat ?? false)
  }

  close(): Promise<void> {
    return this.#sender.close()
  }

  #webhook(id: string, target: Omit<WebhookTarget, 'kind' | 'payload'>, body: string, role: Role): Contents {
    const { url, method, headers, timeoutSeconds } = target
    const timeoutMs = timeoutSeconds * SECOND
    const signed = () => {
      const request: WebhookRequest = {
        id,
        url,
        method,
        headers,
        body,
        timeoutMs,
        secrets: this.secrets(),
        timestampMs: Date.now(),
        isLastTry: role.isLastTry,
        isStep: role.isStep,
      }
      request.signature = signatureOf(request)
      return request
    }
    // A herd is packed before its time, and signing then takes a tenth off the time that it takes to send.
    const ahead = signed()
    const isFresh = () => Date.now() - ahead.timestampMs < SIGNED_AHEAD_MS && ahead.secrets[0] === this.secrets()[0]
    return { bytes: body.length, send: () => this.#sender.send(isFresh() ? ahead : signed()) }
  }

  #action(work: OpenWork, { name, input }: ActionTarget): Contents {
    const { fire, run } = work
    const action = this.services.actions.get(name)
    const pulse: Pulse = { id: fire.id, progressAt: null, progressNote: null }
    const context = {
      deliveryId: deliveryIdOf(work),
      fireId: fire.id,
      cronJobId: fire.cronJobId,
      scheduledFor: fire.scheduledFor,
      steps: jsonValuesOf(run ? outputsOf(run) : {}) as ActionContext['steps'],
      workflowInput: jsonValuesOf(run?.input),
      progress: (note?: string) => {
        pulse.progressAt = this.services.db.clock.now()
        if (note !== undefined) pulse.progressNote = storableText(String(note), MAX_NOTE_LENGTH)
      },
    }
    const send = (): Sending => {
      if (!action) {
        return { outcome: Promise.resolve({ kind: 'unavailable', error: `no action is named ${name}` }), abort() {} }
      }
      this.pulses.add(pulse)
      const sending = runAction(action, input, context)
      void sending.outcome.then(() => this.pulses.delete(pulse))
      return sending
    }
    return { bytes: 0, send }
  }
}
