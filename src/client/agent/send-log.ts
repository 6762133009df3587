import type { SendPart } from '../../shipping/ship-log.ts'
import type { Client } from '../client.ts'
import { throughOutage } from './retry.ts'

/** Sends the parts of a claim's log through outages, until `giveUp` aborts. The heartbeat tells of an outage. */
export function logSender(client: Client, claimToken: string, giveUp: AbortSignal): SendPart {
  return async (part) => {
    const append = () => client.appendLog({ claimToken, ...part }, { signal: giveUp })
    return (await throughOutage(append, giveUp, () => {})).nextOffset ?? undefined
  }
}
