import type { Client } from '../client.ts'
import { CronfireError, isTransient, messageOf } from '../errors.ts'
import { type Heartbeat, startHeartbeat } from './heartbeat.ts'
import { throughOutage } from './retry.ts'
import { storableResult } from './storable.ts'
import type { AgentOptions, ClaimedFire, Handler, HandlerResult, Run } from './types.ts'

export interface RunContext extends Pick<AgentOptions, 'handler' | 'onResult'> {
  client: Client
  warn(error: Error): void
  /** Those of the open runs. */
  heartbeats: Set<Heartbeat>
  /** The agent is stopping and the grace is over: handlers should end. */
  interrupted: AbortSignal
  /** The agent waits no longer, for a handler or for the server. */
  abandoned: AbortSignal
}

/** Takes one claim from its handler to its report. Never rejects. */
export async function runClaim(claim: ClaimedFire, context: RunContext): Promise<void> {
  const { client, handler, warn, interrupted, abandoned, onResult } = context
  const { claimToken, heartbeatSeconds: _, ...work } = claim
  const heartbeat = startHeartbeat(client, claim, warn)
  context.heartbeats.add(heartbeat)
  const finished = new AbortController()
  const stop = new AbortController()
  const whenAborted = (signal: AbortSignal, react: () => void) =>
    signal.aborted ? react() : signal.addEventListener('abort', react, { signal: finished.signal })

  try {
    for (const signal of [heartbeat.stopRequested, interrupted]) whenAborted(signal, () => stop.abort(signal.reason))
    const result = await Promise.race([
      resultOf(handler, { ...work, signal: stop.signal, progress: heartbeat.progress }),
      new Promise<undefined>((resolve) => whenAborted(abandoned, () => resolve(undefined))),
    ])
    await throughOutage(() => report(client, claimToken, result), abandoned, warn)
    onResult?.(claim.fire, result)
  } catch (error) {
    warn(new Error(`Could not report on ${claim.fire.id}: ${messageOf(error)}`, { cause: error }))
  } finally {
    heartbeat.end()
    context.heartbeats.delete(heartbeat)
    finished.abort()
  }
}

async function resultOf(handler: Handler, run: Run): Promise<HandlerResult | undefined> {
  try {
    const result = await handler(run)
    return result == null ? undefined : storableResult(result)
  } catch (error) {
    return storableResult({ status: 'FAILED', summary: messageOf(error) })
  }
}

async function report(client: Client, claimToken: string, result: HandlerResult | undefined): Promise<void> {
  try {
    await (result ? client.recordRunResult({ claimToken, ...result }) : client.releaseFire({ claimToken }))
  } catch (error) {
    // The fire had ended already, and the server keeps this report as its late result.
    if (error instanceof CronfireError && error.code === 'CLAIM_LOST') return
    if (isTransient(error) || result?.output === undefined) throw error
    // A proxy may take less than the server does. The status and summary matter more than the output.
    const summary = `${result.summary ?? ''} (The output was refused: ${messageOf(error)})`.trim()
    await report(client, claimToken, storableResult({ status: result.status, summary }))
  }
}
