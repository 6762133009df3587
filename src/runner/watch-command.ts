import { startHeartbeat } from '../client/agent/heartbeat.ts'
import type { OpenRun, RunContext } from '../client/agent/run-claim.ts'
import { logSender } from '../client/agent/send-log.ts'
import { storableResult } from '../client/agent/storable.ts'
import { pause } from '../client/backoff.ts'
import { messageOf, RefusedError } from '../client/errors.ts'
import type { HandlerResult } from '../client/index.ts'
import { type LogPart, shipLog } from '../shipping/ship-log.ts'
import { readLogFiles } from './log-files.ts'
import type { RunDirectory } from './run-directory.ts'
import type { KeptRun } from './state-directory.ts'

const CHECK_EVERY_MS = 200

const LOST: HandlerResult = {
  status: 'UNKNOWN',
  summary: "The command's keeper has gone without a result: it was killed, or its machine or container was restarted.",
}

/** A short command is looked at soon, and a long one seldom. */
async function awaitKeeper(directory: RunDirectory, leaving: AbortSignal): Promise<void> {
  for (let waited = 0; !leaving.aborted && directory.exists && !directory.tryHold('keeper'); ) {
    const ms = Math.min(2 + waited / 4, CHECK_EVERY_MS)
    await pause(ms, leaving)
    waited += ms
  }
}

interface Watching {
  /** Resolves once the keeper has the command. Left out for one that another runner started. */
  started?: Promise<void>
  /** Whether a runner that stops is to end the command, and not to leave it for the next. */
  endsOnStop(): boolean
}

/** Heartbeats for a command, sends its log, and reports its result. Its directory goes once the server has that. */
export function watchCommand(
  { directory, claim }: KeptRun,
  { started, endsOnStop }: Watching,
  context: RunContext,
): OpenRun {
  const { client, report, warn, onResult } = context
  const [leaving, exited] = [new AbortController(), new AbortController()]
  const complain = (what: string) => (error: unknown) => {
    if (!leaving.signal.aborted)
      warn(new Error(`Could not ${what} ${claim.fire.id}: ${messageOf(error)}`, { cause: error }))
  }
  function stop(reason: Error) {
    try {
      if (!directory.read('stop')) directory.write('stop', reason.message)
    } catch (error) {
      complain('stop')(error)
    }
  }
  const heartbeat = startHeartbeat(client, claim, stop, warn, { isResumed: !started })
  const sendPart = logSender(client, claim.claimToken, leaving.signal)
  function send(part: LogPart) {
    leaving.signal.throwIfAborted()
    heartbeat.progress()
    return sendPart(part)
  }

  async function finish() {
    await started
    const read = (from: number, most: number) => readLogFiles(directory, from, most)
    const shipped = shipLog(read, send, exited.signal).catch(complain('send the log of'))
    await awaitKeeper(directory, leaving.signal).finally(() => exited.abort())
    await shipped
    if (leaving.signal.aborted) return
    const result = storableResult(directory.read('result') ?? LOST)
    await report(claim.claimToken, result).catch((error: unknown) => {
      // After any other failure, such as a token that was rotated, the next runner may get through.
      if (error instanceof RefusedError) directory.remove()
      throw error
    })
    directory.remove()
    onResult?.(claim.fire, result)
  }

  const ended = finish()
    .catch(complain('report on'))
    .finally(() => {
      heartbeat.end()
      directory.release()
    })
  return {
    ended,
    interrupt: (reason) => (endsOnStop() ? stop(reason) : leaving.abort()),
    abandon: () => leaving.abort(),
    isUnheard: heartbeat.isUnheard,
  }
}
