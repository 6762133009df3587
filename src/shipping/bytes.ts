// What the server and the senders of logs agree on. Every size and offset counts bytes of UTF-8.

/** Of a long log, so much is kept of its beginning, and at least so much of its end. */
export const HEAD_BYTES = 8 * 1024 * 1024
export const TAIL_BYTES = 8 * 1024 * 1024

export const NEWLINE = 0x0a

/** The nearest place at or before `index` that is not inside a character. */
export function characterStart(bytes: Buffer, index: number): number {
  let start = index
  while (start > 0 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--
  return start
}

/** As many of the first bytes as fit, up to the end of a line if there is one. */
export function firstLines(bytes: Buffer, most: number): Buffer {
  if (bytes.length <= most) return bytes
  return bytes.subarray(0, bytes.subarray(0, most).lastIndexOf(NEWLINE) + 1 || characterStart(bytes, most))
}
