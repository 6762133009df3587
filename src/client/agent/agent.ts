import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { pause } from '../backoff.ts'
import { createClient } from '../client.ts'
import { CronfireError, isTransient } from '../errors.ts'
import { handBack } from './hand-back.ts'
import { createReporter } from './reporter.ts'
import { throughOutage } from './retry.ts'
import { type OpenRun, type RunContext, runClaim } from './run-claim.ts'
import type { Agent, AgentOptions, ClaimedFire } from './types.ts'
import { holdWorkerName, type WorkerName } from './worker-name.ts'

/** The server gives fewer where they would not fit in one reply. */
const MAX_CLAIMS_PER_CALL = 500
const REPLY_MARGIN_SECONDS = 60
/** How long an interrupted handler has to end and report. */
const WIND_DOWN_MS = 10_000
/** The least time between polls that bring nothing, should a stopping server answer them at once. */
const IDLE_PAUSE_MS = 250

/** What a worker claims, and what it does with that. */
export interface Trade {
  commands: boolean
  begin(claim: ClaimedFire): OpenRun
  /** Takes up the work that other processes have left, and names all claims whose work outlives its process. */
  takeOver?(): { runs: OpenRun[]; keptClaims: string[] }
}

/** Claims the fires of this token's agent, and runs the handler on each. */
export function startAgent(options: AgentOptions): Agent {
  const { handler } = options
  if (typeof handler !== 'function') throw new CronfireError('BAD_OPTIONS', 'The handler must be a function.')
  return startWorker(options, (_, context) => ({
    commands: false,
    begin: (claim) => runClaim(claim, handler, context),
  }))
}

export function startWorker(
  options: Omit<AgentOptions, 'handler'>,
  tradeOf: (agentId: string, context: RunContext) => Trade,
): Agent {
  const { labels, onResult, concurrency = 4, waitSeconds = 5 } = options
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new CronfireError('BAD_OPTIONS', `The concurrency must be a whole number from 1, but it is ${concurrency}.`)
  }
  const client = createClient(options)
  const warn = options.onError ?? ((error) => console.error(`cronfire: ${error.message}`))

  // Stopping goes through these stages in order.
  const draining = new AbortController()
  const interrupted = new AbortController()
  const abandoned = new AbortController()
  const stopped = new AbortController()
  setMaxListeners(0, interrupted.signal, abandoned.signal, stopped.signal)

  const giveUp = abandoned.signal
  const context = { client, warn, onResult, giveUp, report: createReporter(client, giveUp, warn) }
  const runs = new Set<OpenRun>()
  let onRunEnded = () => {}

  function track(run: OpenRun) {
    runs.add(run)
    if (interrupted.signal.aborted) run.interrupt(interrupted.signal.reason)
    void run.ended.then(() => {
      runs.delete(run)
      onRunEnded()
    })
  }

  async function keepClaiming(workerName: string, { commands, begin, takeOver }: Trade) {
    const worker = { workerName, startFingerprint: randomUUID(), labels, commands, waitSeconds }
    // Draining does not abort the poll: its reply may already be on the way, with claims to hand back.
    const patience = { signal: interrupted.signal, timeoutSeconds: waitSeconds + REPLY_MARGIN_SECONDS }
    async function claim() {
      const { runs: left = [], keptClaims } = takeOver?.() ?? {}
      for (const run of left) track(run)
      // After an outage the server must hear of the runs that go on, or it would hand out their jobs' next fires.
      while ([...runs].some((run) => run.isUnheard())) {
        await pause(IDLE_PAUSE_MS, draining.signal)
        if (draining.signal.aborted) return { claims: [] }
      }
      const limit = Math.min(concurrency - runs.size, MAX_CLAIMS_PER_CALL)
      return limit > 0 ? client.claimFires({ ...worker, limit, keptClaims }, patience) : { claims: [] }
    }

    while (!draining.signal.aborted) {
      const askedAt = performance.now()
      const { claims } = await throughOutage(claim, draining.signal, warn)
      if (draining.signal.aborted) {
        await Promise.all(claims.map((claimed) => handBack(client, claimed, abandoned.signal, warn)))
        return
      }
      for (const claimed of claims) track(begin(claimed))
      if (claims.length === 0) await pause(askedAt + IDLE_PAUSE_MS - performance.now(), draining.signal)
      if (runs.size >= concurrency) await new Promise<void>((resolve) => (onRunEnded = resolve))
    }
  }

  async function work() {
    let held: WorkerName | undefined
    try {
      const identify = () => client.viewer({}, { signal: interrupted.signal })
      const { id, name, role } = await throughOutage(identify, draining.signal, warn)
      if (role !== 'AGENT') {
        throw new CronfireError('FORBIDDEN', `Only an agent can claim fires, but "${name}" has the role ${role}.`)
      }
      held = options.workerName === undefined ? holdWorkerName(id, warn) : { name: options.workerName, release() {} }
      await keepClaiming(held.name, tradeOf(id, context))
    } catch (error) {
      const cutShort = draining.signal.aborted && (isTransient(error) || error === interrupted.signal.reason)
      if (cutShort) return
      void drain()
      throw error
    } finally {
      await Promise.all([...runs].map((run) => run.ended))
      held?.release()
      stopped.abort()
    }
  }

  async function drain(graceSeconds = 30) {
    draining.abort()
    await pause(graceSeconds * 1000, stopped.signal)
    interrupted.abort(new Error('The agent is stopping.'))
    for (const run of runs) run.interrupt(interrupted.signal.reason)
    await pause(WIND_DOWN_MS, stopped.signal)
    abandoned.abort()
    for (const run of runs) run.abandon()
  }

  const done = work()
  return {
    done,
    async stop({ graceSeconds } = {}) {
      void drain(graceSeconds)
      await done.catch(() => {})
    },
  }
}
