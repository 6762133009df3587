import { type ReplyHead, unreadable } from './reply-head.ts'

/** As much as curl takes of a head. It also bounds what stands between two chunks. */
const MAX_TEXT_BYTES = 300 * 1024

/**
 * Rewrites one reply, as leniently as curl reads it, into what undici's strict parser takes. That parser refuses much
 * that real receivers send, such as `100 Continue`, bare line feeds or padded chunk sizes.
 */
export class ReplyFilter {
  #awaited: 'head' | 'chunk size' | 'chunk end' | 'trailers' = 'head'
  /** How many bytes pass as they are, before the next line. */
  #dataLeft = 0
  #line = ''
  #textBytes = 0

  constructor(private readonly head: ReplyHead) {}

  /** Whether anything but interim replies has arrived. */
  get hasBegun(): boolean {
    return this.head.status !== null || (this.#textBytes > 0 && !this.head.isInterim)
  }

  /** Takes bytes from the socket, and gives those for undici. Throws if they cannot be read as HTTP. */
  read(bytes: Buffer): Buffer {
    if (this.#dataLeft >= bytes.length) return this.#pass(bytes)
    // In Latin-1, one character is one byte.
    const text = bytes.toString('latin1')
    let rewritten = ''
    for (let start = 0, end = 0; start < text.length; start = end) {
      if (this.#dataLeft > 0) {
        end = Math.min(start + this.#dataLeft, text.length)
        rewritten += this.#pass(text.slice(start, end))
      } else {
        end = text.indexOf('\n', start) + 1 || text.length
        rewritten += this.#addText(text.slice(start, end))
      }
    }
    return Buffer.from(rewritten, 'latin1')
  }

  #pass<Data extends Buffer | string>(data: Data): Data {
    this.#dataLeft -= data.length
    this.#textBytes = 0
    return data
  }

  #addText(text: string): string {
    this.#textBytes += text.length
    if (this.#textBytes > MAX_TEXT_BYTES) throw unreadable('HEADERS_TOO_LARGE')
    this.#line += text
    if (!text.endsWith('\n')) return ''
    const line = this.#line.slice(0, this.#line.endsWith('\r\n') ? -2 : -1)
    this.#line = ''
    return this.#awaited === 'head' ? this.#headLine(line) : this.#chunkLine(line)
  }

  #headLine(line: string): string {
    this.head.add(line)
    if (line) return ''
    this.#textBytes = 0
    if (this.head.status === null) return ''
    if (this.head.isChunked) this.#awaited = 'chunk size'
    else this.#dataLeft = Number.POSITIVE_INFINITY
    return this.head.framing()
  }

  #chunkLine(line: string): string {
    if (this.#awaited === 'trailers') return line ? '' : '\r\n'
    if (this.#awaited === 'chunk end') {
      if (line) throw unreadable('BAD_CHUNK')
      this.#awaited = 'chunk size'
      return '\r\n'
    }
    const size = Number.parseInt(line, 16)
    if (!Number.isSafeInteger(size) || size < 0) throw unreadable('BAD_CHUNK')
    this.#awaited = size > 0 ? 'chunk end' : 'trailers'
    this.#dataLeft = size
    return `${size.toString(16)}\r\n`
  }
}
