// Work that runs elsewhere reports by calling a secret URL: a webhook's callback, or a monitor's ping.
import type { Changes } from '../changes.ts'
import type { Result, Work } from '../model.ts'
import { storableText } from '../storable.ts'
import { noteHeartbeat } from '../task/claim.ts'

export interface Call {
  signal: 'start' | 'log' | 'success' | 'fail'
  exitCode?: number
  /** Chosen by the caller, and the same in all the calls of one run. */
  rid?: string
  body: string
  /** The body was longer, and this is its start. */
  isCut: boolean
  /** Where the body lies in its sender's log, which makes it safe to send again. */
  part?: { offset: number; end: boolean }
}

/** What a fire or a step remembers for its calls. */
export interface Calls {
  /** Only a callback's URL with this number counts. It rises for as long as the receiver refuses every try. */
  round?: number
  /** The receiver has taken the work on, and will call back. */
  accepted?: true
  /** The fire is a monitor's. */
  monitor?: true
  rid?: string
}

const MAX_NOTE_LENGTH = 1000

export const isEnd = ({ signal }: Call): boolean => signal === 'success' || signal === 'fail'

export const statusOfCall = ({ signal }: Call) => (signal === 'success' ? 'SUCCESS' : 'FAILED')

/** Notes a sign of life, with the last line of its body. */
export function noteCall(changes: Changes, work: Work, { body }: Call): void {
  const text = body.trimEnd()
  const note = storableText(text.slice(text.lastIndexOf('\n') + 1), MAX_NOTE_LENGTH)
  noteHeartbeat(changes, work, note !== '', note || null)
}

export function silenceOf(call: Result['call'], summary: string): Result {
  return { status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT', silent: true, call, summary }
}
