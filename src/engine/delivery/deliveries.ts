import { runsInProcess, type Target } from '../../domain/job/target.ts'
import type { OpenWork, Task, TaskWork } from '../../domain/model.ts'
import { storableText } from '../../domain/storable.ts'
import { invocationOf } from '../../domain/task/invocation.ts'
import { hasJob, targetOf } from '../../domain/task/task.ts'
import type { Services } from '../../services.ts'
import type { Pulse } from '../../store/task/pulses.ts'
import type { Remembered } from '../../store/task/relock.ts'
import { ChannelSender } from '../../targets/channel-sender.ts'
import type { PreparedTry, Sender } from '../../targets/handler.ts'
import { targetHandlers } from '../../targets/index.ts'

/** A delivery's own objects, and the rows that it remembers. */
const OVERHEAD_BYTES = 4000
/** The rows of a larger request are read again, since parsed JSON can take twenty times as much as its text. */
const MAX_REMEMBERED_BYTES = 4096
const STEP_BYTES = 1024
const MAX_NOTE_LENGTH = 1000

/** A try that this node holds the lease for, from then until its outcome is stored. */
export interface Delivery extends Remembered, Pick<Task, 'attempts'> {
  /** Roughly the memory that it takes. */
  bytes: number
  /** A scheduled fire's first try, which a pause or cancel calls off if it has not begun. */
  isCancellable: boolean
  send: PreparedTry['send']
}

function deliveryOf(work: TaskWork, isCancellable: boolean, { bytes, send }: PreparedTry): Delivery {
  const { id, lineageId, attempts } = work.task
  // The heartbeats of work that runs here change its fire without its lineage.
  const rest = hasJob(work) && !runsInProcess(work.task) ? weightOfRest(work) : Infinity
  // A run's rows get room of their own, or each step of a long one would read them all again.
  const rows = hasJob(work) ? work.steps.length * STEP_BYTES : 0
  const isRemembered = bytes + rest <= MAX_REMEMBERED_BYTES + rows
  const held = OVERHEAD_BYTES + bytes + (isRemembered ? bytes + rest + rows : 0)
  return { id, lineageId, attempts, isCancellable, bytes: held, send, work: isRemembered ? work : null, revision: null }
}

const weights = new WeakMap<object, number>()

/** Of a target or a result, which never change. */
function weightOf(part: object | null): number {
  if (!part) return 0
  const weight = weights.get(part) ?? JSON.stringify(part).length
  weights.set(part, weight)
  return weight
}

/**
 * What the work holds beside its request: its job's newer target, and its run's other steps. Beside another open step
 * it is not worth holding, as the first outcome makes the rows stale.
 */
function weightOfRest({ job, source, step, steps }: OpenWork): number {
  let weight = job === source ? 0 : weightOf(job.target)
  for (const other of steps) {
    if (other.isOpen && other !== step) return Infinity
    weight += weightOf(other.target) + weightOf(other.result)
  }
  return weight
}

/** Turns leased tasks into deliveries, through the sender of each kind of target. */
export class Deliveries {
  /** The fires whose work runs in this process. */
  readonly pulses = new Set<Pulse>()
  readonly #senders: Map<string, Sender<Target> | undefined>
  readonly #channels: ChannelSender

  constructor(
    private readonly services: Services,
    secrets: () => string[],
  ) {
    const handlers = Object.entries(targetHandlers)
    this.#senders = new Map(handlers.map(([kind, handler]) => [kind, handler.sender?.(services, secrets)]))
    this.#channels = new ChannelSender(services, secrets)
  }

  prepare(work: TaskWork): Delivery {
    const { task } = work
    if (!hasJob(work)) return deliveryOf(work, false, this.#channels.prepare(work))
    const target = targetOf(work)
    const invocation = invocationOf(work)
    if (this.services.traces) invocation.traceparent = this.services.traces.traceparentOf(work)
    const prepared = this.#senderOf(target).prepare(target, invocation)
    const isCancellable = task.attempts === 1 && task.kind === 'FIRE' && !work.fire.manual
    return deliveryOf(work, isCancellable, runsInProcess(task) ? this.#withPulse(work.fire.id, prepared) : prepared)
  }

  isSafeToRepeat(work: TaskWork): boolean {
    if (!hasJob(work)) return true
    const target = targetOf(work)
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

  #withPulse(id: string, prepared: PreparedTry): PreparedTry {
    const send = () => {
      const pulse: Pulse = { id, progressAt: null, progressNote: null }
      this.pulses.add(pulse)
      const sending = prepared.send((note) => {
        pulse.progressAt = this.services.db.clock.now()
        if (note !== undefined) pulse.progressNote = storableText(String(note), MAX_NOTE_LENGTH)
      })
      void sending.outcome.then(() => this.pulses.delete(pulse))
      return sending
    }
    return { bytes: prepared.bytes, send }
  }
}
