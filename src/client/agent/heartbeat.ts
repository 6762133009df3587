import { backoffMs, pause } from '../backoff.ts'
import type { Client } from '../client.ts'
import { isTransient, messageOf } from '../errors.ts'
import { HeartbeatFireDocument } from '../generated/graphql.ts'
import { storableText } from './storable.ts'
import type { ClaimedFire } from './types.ts'

const MAX_NOTE_LENGTH = 1000
const SHORTEST_TIMEOUT_SECONDS = 10

export interface Heartbeat {
  progress(note?: string): void
  /** Aborts when the server asks the run to stop. */
  stopRequested: AbortSignal
  /** Whether the server may have given the run up, as its heartbeats have not been getting through. */
  isUnheard(): boolean
  end(): void
}

/** Keeps a claim alive, and passes on progress only when there was some. */
export function startHeartbeat(client: Client, claim: ClaimedFire, warn: (error: Error) => void): Heartbeat {
  const { claimToken, heartbeatSeconds } = claim
  const ended = new AbortController()
  const stop = new AbortController()
  let progressMade = 0
  let progressSent = 0
  let note: string | undefined
  let heardAt = performance.now()

  async function beat() {
    const sending = progressMade
    const progressed = sending > progressSent
    const { heartbeatFire } = await client.request(
      HeartbeatFireDocument,
      { input: { claimToken, progressed, note: progressed ? note : undefined } },
      { signal: ended.signal, timeoutSeconds: Math.max(heartbeatSeconds, SHORTEST_TIMEOUT_SECONDS) },
    )
    progressSent = sending
    heardAt = performance.now()
    const [refusal] = heartbeatFire.userErrors
    if (heartbeatFire.stop) stop.abort(new Error(refusal?.message ?? 'The run made no progress for too long.'))
    if (refusal?.code === 'CLAIM_LOST') ended.abort()
    else if (refusal) throw new Error(refusal.message)
  }

  async function keepBeating() {
    const intervalMs = heartbeatSeconds * 1000
    let failures = 0
    for (;;) {
      await pause(failures === 0 ? intervalMs : Math.min(intervalMs, backoffMs(failures)), ended.signal)
      if (ended.signal.aborted) return
      try {
        await beat()
        failures = 0
      } catch (error) {
        if (failures++ > 0 || ended.signal.aborted || isTransient(error)) continue
        warn(new Error(`A heartbeat for ${claim.fire.id} failed: ${messageOf(error)}`, { cause: error }))
      }
    }
  }

  void keepBeating()
  return {
    progress(text) {
      progressMade++
      if (text != null) note = storableText(String(text), MAX_NOTE_LENGTH)
    },
    stopRequested: stop.signal,
    isUnheard: () => !ended.signal.aborted && performance.now() - heardAt > 2 * heartbeatSeconds * 1000,
    end: () => ended.abort(),
  }
}
