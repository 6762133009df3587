import { setTimeout as sleep } from 'node:timers/promises'
import { firstLines, HEAD_BYTES, TAIL_BYTES } from './bytes.ts'

/** JSON takes up to six bytes for one, so a request still passes a proxy that takes the usual megabyte. */
const PART_BYTES = 128 * 1024
const EVERY_MS = 200

/** Whole characters, and where they begin in their log. */
export interface Span {
  offset: number
  bytes: Buffer
  hasMore: boolean
}

export interface LogPart {
  offset: number
  text: string
  /** Nothing follows. */
  end: boolean
}

/** Stores a part, with tries of its own. It may answer how far the log has come, if that is further. */
export type SendPart = (part: LogPart) => Promise<number | undefined>

/** About `most` bytes from `offset` on, or all there are. If those were dropped, from the next that was kept. */
export type ReadLog = (offset: number, most: number) => Span

/** Sends a log as it grows, one part at a time. Resolves once `ended` has aborted and all is sent. */
export async function shipLog(read: ReadLog, send: SendPart, ended: AbortSignal): Promise<void> {
  for (let sent = 0; ; ) {
    const hasEnded = ended.aborted
    const { offset, bytes, hasMore } = read(sent, PART_BYTES)
    const part = firstLines(bytes, PART_BYTES)
    const isAll = !hasMore && part.length === bytes.length
    const end = hasEnded && isAll
    if (part.length > 0 || (end && sent > 0)) {
      sent = Math.max(offset + part.length, (await send({ offset, text: part.toString(), end })) ?? 0)
    }
    if (end) return
    // Most of a flood will be dropped anyway, so it must not keep the server busy.
    if (isAll || sent > HEAD_BYTES + TAIL_BYTES) await sleep(EVERY_MS, undefined, { signal: ended }).catch(() => {})
  }
}
