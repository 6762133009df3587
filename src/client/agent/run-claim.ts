import { format } from 'node:util'
import { LogShipper } from '../../shipping/log-shipper.ts'
import type { Client } from '../client.ts'
import { messageOf } from '../errors.ts'
import { type Heartbeat, startHeartbeat } from './heartbeat.ts'
import type { Report } from './reporter.ts'
import { logSender } from './send-log.ts'
import { storableResult } from './storable.ts'
import type { AgentOptions, ClaimedFire, Handler, HandlerResult, Run } from './types.ts'

export interface RunContext extends Pick<AgentOptions, 'onResult'> {
  client: Client
  report: Report
  /** Aborts when the server is waited for no longer. */
  giveUp: AbortSignal
  warn(error: Error): void
}

export interface OpenRun extends Pick<Heartbeat, 'isUnheard'> {
  /** Resolves once the run is reported, or cannot be. Never rejects. */
  ended: Promise<void>
  /** Asks the handler to end. */
  interrupt(reason: Error): void
  /** Waits for the handler no longer. */
  abandon(): void
}

/** Takes one claim from its handler to its report. */
export function runClaim(claim: ClaimedFire, handler: Handler, context: RunContext): OpenRun {
  const { client, report, giveUp, warn, onResult } = context
  const { claimToken, heartbeatSeconds: _, ...work } = claim
  const stop = new AbortController()
  const interrupt = (reason: Error) => stop.abort(reason)
  const heartbeat = startHeartbeat(client, claim, interrupt, warn)
  const shipper = new LogShipper(logSender(client, claimToken, giveUp), (error) =>
    warn(new Error(`Could not send the log of ${claim.fire.id}: ${messageOf(error)}`, { cause: error })),
  )
  const log = (...values: unknown[]) => {
    shipper.write(`${format(...values)}\n`)
    heartbeat.progress()
  }
  let abandon = () => {}
  const outcome = new Promise<HandlerResult | undefined>((resolve) => {
    abandon = () => resolve(undefined)
    void resultOf(handler, { ...work, signal: stop.signal, progress: heartbeat.progress, log }).then(resolve)
  })

  async function finish() {
    try {
      const result = await outcome
      await shipper.end()
      await report(claimToken, result)
      onResult?.(claim.fire, result)
    } catch (error) {
      warn(new Error(`Could not report on ${claim.fire.id}: ${messageOf(error)}`, { cause: error }))
    } finally {
      heartbeat.end()
    }
  }

  return { ended: finish(), interrupt, abandon, isUnheard: heartbeat.isUnheard }
}

async function resultOf(handler: Handler, run: Run): Promise<HandlerResult | undefined> {
  try {
    const result = await handler(run)
    return result == null ? undefined : storableResult(result)
  } catch (error) {
    return storableResult({ status: 'FAILED', summary: messageOf(error) })
  }
}
