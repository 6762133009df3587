import { HEAD_BYTES, TAIL_BYTES } from './bytes.ts'
import type { Span } from './ship-log.ts'

/** A log waits for the server in segments of about this size, each of which is dropped as a whole. */
export const SEGMENT_BYTES = 256 * 1024

export interface Segment {
  offset: number
  length: number
}

/** Takes out the segments that lie between the head and the tail, which the server would not keep either. */
export function dropMiddle<S extends Segment>(segments: S[]): S[] {
  const last = segments.at(-1)
  const tailStart = last ? last.offset + last.length - TAIL_BYTES : 0
  const isMiddle = ({ offset, length }: S) => offset >= HEAD_BYTES && offset + length <= tailStart
  const first = segments.findIndex(isMiddle)
  return first < 0 ? [] : segments.splice(first, segments.filter(isMiddle).length)
}

/** A `ReadLog` over segments in order. It stops at a gap. */
export function readSegments<S extends Segment>(
  segments: S[],
  bytesOf: (segment: S, from: number) => Buffer,
  from: number,
  most: number,
): Span {
  const ahead = segments.filter(({ offset, length }) => offset + length > from)
  const offset = Math.max(from, ahead[0]?.offset ?? from)
  const pieces: Buffer[] = []
  let end = offset
  for (const segment of ahead) {
    if (segment.offset > end || end - offset > most) return { offset, bytes: Buffer.concat(pieces), hasMore: true }
    pieces.push(bytesOf(segment, end - segment.offset))
    end += pieces.at(-1)?.length ?? 0
  }
  return { offset, bytes: Buffer.concat(pieces), hasMore: false }
}
