import type { Log, LogChunk } from '../../generated/client.ts'
import { characterStart, firstLines, HEAD_BYTES, TAIL_BYTES } from '../../shipping/bytes.ts'
import { maskSoFar, maskWhole } from '../../shipping/mask.ts'

export type { Log, LogChunk }

export const CHUNK_BYTES = 32 * 1024

export interface Addition {
  /** How many bytes the sender wrote before this text. Without it, the text goes at the end, also if it is a repeat. */
  offset?: number | null
  text: string
  /** Nothing follows, so nothing need be held back. */
  end?: boolean | null
}

export type Piece = Pick<LogChunk, 'start' | 'bytes' | 'dropped' | 'text'>

function extend(log: Log, text: string, dropped: number): Piece[] {
  const pieces: Piece[] = []
  log.size += dropped
  for (let rest: Buffer = Buffer.from(text), gap = dropped; rest.length > 0 || gap > 0; gap = 0) {
    const bytes = firstLines(rest, CHUNK_BYTES)
    pieces.push({ start: log.size, bytes: bytes.length, dropped: gap, text: bytes.toString() })
    if (log.size < HEAD_BYTES) log.headEnd = log.size + bytes.length
    log.size += bytes.length
    rest = rest.subarray(bytes.length)
  }
  return pieces
}

/** Adds what the log does not have yet, and returns the chunks for that. An offset past its end leaves a gap. */
export function addTo(log: Log, { offset, text, end }: Addition, secrets: string[]): Piece[] {
  const bytes = Buffer.from(text)
  const known = log.received - (offset ?? log.received)
  const fresh = known > 0 ? bytes.subarray(characterStart(bytes, known)).toString() : text
  log.received += Math.max(bytes.length - known, 0)
  const beforeGap = known < 0 ? extend(log, maskWhole(log.held, secrets), 0) : []
  const whole = known < 0 ? fresh : log.held + fresh
  const { shown, held } = end ? { shown: maskWhole(whole, secrets), held: '' } : maskSoFar(whole, secrets)
  log.held = held
  return [...beforeGap, ...extend(log, shown, Math.max(-known, 0))]
}

/** The chunks to drop from a log that has grown: those that start at `from` or later, and end by `until`. */
export function middleOf({ id, size, headEnd }: Log, sizeBefore: number) {
  if (size <= HEAD_BYTES + TAIL_BYTES || size === sizeBefore) return []
  return [{ id, headEnd, from: Math.max(HEAD_BYTES, sizeBefore - TAIL_BYTES - CHUNK_BYTES), until: size - TAIL_BYTES }]
}
