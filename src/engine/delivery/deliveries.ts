import type { Target } from '../../domain/job/target.ts'
import { leadsToAction } from '../../domain/job/target.ts'
import type { Entry, OpenWork, PushEntry } from '../../domain/model.ts'
import { storableText } from '../../domain/storable.ts'
import { openTarget, retryDeadline, retryTime } from '../../domain/task/delivery.ts'
import { stepEntryId } from '../../domain/task/task.ts'
import { SECOND } from '../../domain/time.ts'
import { openStep, openStepIndex, outputsOf } from '../../domain/workflow/run.ts'
import type { Services } from '../../services.ts'
import type { Pulse } from '../../store/task/work.ts'
import type { PreparedTry, Sender, Sending } from '../../targets/handler.ts'
import { targetHandlers } from '../../targets/index.ts'
import { Webhooks } from '../../targets/webhook/webhooks.ts'

const OVERHEAD_BYTES = 600
const PUSH_TIMEOUT_MS = 30 * SECOND
const MAX_NOTE_LENGTH = 1000

/** A try that this node has claimed, from then until its outcome is stored. */
export interface Delivery extends Pick<Entry, 'id' | 'lineageId' | 'host' | 'lane' | 'attempts' | 'giveUpAt'> {
  /** Roughly the memory that it takes. */
  bytes: number
  /** A scheduled fire's first try, which a pause or cancel calls off if it has not begun. */
  isCancellable: boolean
  send(): Sending
}

/** The next occurrence counts only for retries, or jobs that fire every second could never keep a connection. */
function isLastTry(entry: Entry, deadline: Date | null = null): boolean {
  if (entry.attempts === 1 || !entry.dueAt) return entry.attempts >= entry.maxAttempts
  return retryTime(entry, { kind: 'retry', error: '' }, entry.dueAt, deadline) === null
}

function deliveryOf(entry: Entry, isCancellable: boolean, bytes: number, send: () => Sending): Delivery {
  const { id, lineageId, host, lane, attempts, giveUpAt } = entry
  return { id, lineageId, host, lane, attempts, giveUpAt, isCancellable, bytes: bytes + OVERHEAD_BYTES, send }
}

/** Turns claimed entries into deliveries, through the sender of each kind of target. */
export class Deliveries {
  /** The fires whose work runs in this process. */
  readonly pulses = new Set<Pulse>()
  readonly #senders: Map<string, Sender<Target> | undefined>
  readonly #channels: Webhooks

  constructor(
    private readonly services: Services,
    secrets: () => string[],
  ) {
    const handlers = Object.entries(targetHandlers)
    this.#senders = new Map(handlers.map(([kind, handler]) => [kind, handler.sender?.(services, secrets)]))
    this.#channels = new Webhooks(services, secrets)
  }

  pack(work: OpenWork): Delivery {
    const { entry, fire, run } = work
    const target = openTarget(work)
    const id = fire.deliveryId ?? fire.id
    const prepared = this.#senderOf(target).prepare(target, {
      deliveryId: run ? stepEntryId(id, openStepIndex(run)) : id,
      fire,
      step: run ? { runId: run.id, name: openStep(run).name, input: run.input, outputs: outputsOf(run) } : undefined,
      isLastTry: isLastTry(entry, retryDeadline(work)),
    })
    const send = leadsToAction(entry) ? this.#withPulse(fire.id, prepared) : (prepared.send as () => Sending)
    return deliveryOf(entry, entry.attempts === 1 && !fire.manual && !run, prepared.bytes, send)
  }

  packPush(entry: PushEntry): Delivery {
    const { url, body } = entry.push
    const request = { id: entry.id, url, method: 'POST', headers: [], body, timeoutMs: PUSH_TIMEOUT_MS }
    const { bytes, send } = this.#channels.prepareRequest({ ...request, isLastTry: isLastTry(entry) })
    return deliveryOf(entry, false, bytes, send as () => Sending)
  }

  isSafeToRepeat(work: OpenWork): boolean {
    const target = openTarget(work)
    return this.#senderOf(target).isSafeToRepeat(target)
  }

  async close(): Promise<void> {
    await Promise.all([this.#channels, ...this.#senders.values()].map((sender) => sender?.close?.()))
  }

  #senderOf({ kind }: Target): Sender<Target> {
    const sender = this.#senders.get(kind)
    if (!sender) throw new Error(`A node cannot send to a target of kind ${kind}`)
    return sender
  }

  #withPulse(id: string, { send }: PreparedTry): () => Sending {
    return () => {
      const pulse: Pulse = { id, progressAt: null, progressNote: null }
      this.pulses.add(pulse)
      const sending = send((note) => {
        pulse.progressAt = this.services.db.clock.now()
        if (note !== undefined) pulse.progressNote = storableText(String(note), MAX_NOTE_LENGTH)
      })
      void sending.outcome.then(() => this.pulses.delete(pulse))
      return sending
    }
  }
}
