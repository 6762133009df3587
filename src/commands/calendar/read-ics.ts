import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import type { Events } from '../../domain/calendar/calendar.ts'
import { refuse } from '../../domain/refusal.ts'
import { SECOND } from '../../domain/time.ts'

/** How far ahead an event that repeats without end is spelt out. */
const YEARS_AHEAD = 50
const PATIENCE_SECONDS = 15

/** One thread at a time, however many save at once. */
let turn: Promise<unknown> = Promise.resolve()

/** The events of an .ics file. A thread of its own reads them, so that no file delays a fire. */
export function readIcs(text: string, now: Date): Promise<Events> {
  const reading = turn.then(() => inThread(text, now.getUTCFullYear() + YEARS_AHEAD))
  turn = reading.catch(() => {})
  return reading
}

async function inThread(text: string, lastYear: number): Promise<Events> {
  const entry = import.meta.url.endsWith('.ts') ? './ics-worker-from-source.mjs' : './ics-worker.js'
  const worker = new Worker(new URL(entry, import.meta.url), { execArgv: [], workerData: { text, lastYear } })
  const signal = AbortSignal.timeout(PATIENCE_SECONDS * SECOND)
  try {
    const [{ events, flaw }] = await once(worker, 'message', { signal })
    return flaw ? refuse('INVALID_INPUT', `ics ${flaw}.`, ['ics']) : events
  } catch (error) {
    if (!signal.aborted) throw error
    const message = `ics could not be read in ${PATIENCE_SECONDS} seconds. Look for an RRULE that never occurs.`
    refuse('INVALID_INPUT', message, ['ics'])
  } finally {
    await worker.terminate()
  }
}
