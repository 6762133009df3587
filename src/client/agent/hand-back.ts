import type { Client } from '../client.ts'
import { messageOf, RefusedError } from '../errors.ts'
import { throughOutage } from './retry.ts'
import type { ClaimedFire } from './types.ts'

/** Returns a claim whose work was never begun, so that another worker gets it. Never rejects. */
export async function handBack(
  client: Client,
  { claimToken, fire }: ClaimedFire,
  giveUp: AbortSignal,
  warn: (error: Error) => void,
): Promise<void> {
  try {
    await throughOutage(() => client.releaseFire({ claimToken, unstarted: true }, { signal: giveUp }), giveUp, warn)
  } catch (error) {
    // A refusal says that the claim is gone: the fire was stopped, or an earlier request got through.
    if (!(error instanceof RefusedError))
      warn(new Error(`Could not hand back ${fire.id}: ${messageOf(error)}`, { cause: error }))
  }
}
