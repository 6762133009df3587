import { backoffMs } from '../backoff.ts'
import type { Client } from '../client.ts'
import { isTransient, messageOf } from '../errors.ts'
import { HeartbeatFireDocument } from '../generated/graphql.ts'
import { storableText } from './storable.ts'
import type { ClaimedFire } from './types.ts'

const MAX_NOTE_LENGTH = 1000
const SHORTEST_TIMEOUT_SECONDS = 10

export interface Heartbeat {
  progress(note?: string): void
  /** Whether the server may have given the run up, as its heartbeats have not been getting through. */
  isUnheard(): boolean
  end(): void
}

/** Keeps a claim alive, and passes on progress only when there was some. Until its first beat it is just a timer. */
export function startHeartbeat(
  client: Client,
  claim: Pick<ClaimedFire, 'claimToken' | 'heartbeatSeconds' | 'fire'>,
  onStopRequested: (reason: Error) => void,
  warn: (error: Error) => void,
  /** A claim of an earlier process may have been silent for any time. */
  { isResumed = false } = {},
): Heartbeat {
  const { claimToken, heartbeatSeconds } = claim
  const intervalMs = heartbeatSeconds * 1000
  let timer = setTimeout(keepBeating, isResumed ? 0 : intervalMs)
  let request: AbortController | undefined
  let hasEnded = false
  let failures = 0
  let progressMade = 0
  let progressSent = 0
  let note: string | undefined
  let heardAt = isResumed ? Number.NEGATIVE_INFINITY : performance.now()

  async function beat() {
    const sending = progressMade
    const progressed = sending > progressSent
    request = new AbortController()
    const { heartbeatFire } = await client.request(
      HeartbeatFireDocument,
      { input: { claimToken, progressed, note: progressed ? note : undefined } },
      { signal: request.signal, timeoutSeconds: Math.max(heartbeatSeconds, SHORTEST_TIMEOUT_SECONDS) },
    )
    progressSent = sending
    heardAt = performance.now()
    const [refusal] = heartbeatFire.userErrors
    if (heartbeatFire.stop) onStopRequested(new Error(refusal?.message ?? 'The run made no progress for too long.'))
    if (refusal?.code === 'CLAIM_LOST') hasEnded = true
    else if (refusal) throw new Error(refusal.message)
  }

  async function keepBeating() {
    try {
      await beat()
      failures = 0
    } catch (error) {
      if (failures++ === 0 && !hasEnded && !isTransient(error)) {
        warn(new Error(`A heartbeat for ${claim.fire.id} failed: ${messageOf(error)}`, { cause: error }))
      }
    }
    if (hasEnded) return
    timer = setTimeout(keepBeating, failures === 0 ? intervalMs : Math.min(intervalMs, backoffMs(failures)))
  }

  return {
    progress(text) {
      progressMade++
      if (text != null) note = storableText(String(text), MAX_NOTE_LENGTH)
    },
    isUnheard: () => !hasEnded && performance.now() - heardAt > 2 * intervalMs,
    end() {
      hasEnded = true
      clearTimeout(timer)
      request?.abort()
    },
  }
}
