import { brotliDecompressSync, constants, gunzipSync, inflateRawSync, inflateSync, type ZlibOptions } from 'node:zlib'
import type { ReplyHead } from './reply-head.ts'

const MAX_EXPANDED_BYTES = 1024 * 1024
const MAX_CODINGS = 2

type Decompress = (bytes: Buffer, options: ZlibOptions) => Buffer

const DECOMPRESSORS = new Map<string, Decompress>([
  ['gzip', gunzipSync],
  ['x-gzip', gunzipSync],
  // Servers send it both with and without zlib's header.
  ['deflate', (bytes, options) => ((bytes[0] ?? 0) % 16 === 8 ? inflateSync : inflateRawSync)(bytes, options)],
  ['br', brotliDecompressSync],
])
/** Any other word in Content-Encoding, such as `none` or `UTF-8`, names no compression. */
const CODINGS = /(?:x-)?gzip|deflate|\bbr\b|zstd|compress\b/g

const utf8 = new TextDecoder()

export type BodyText = { text: string; isCut: boolean } | { flaw: 'too large' | 'cut off' | 'undecodable' }

/** Keeps the start of a body of any length. */
export class ReplyBody {
  #kept: Buffer | null = null
  #length = 0

  constructor(readonly maxBytes: number) {}

  add(chunk: Buffer): void {
    if (!this.#kept) this.#kept = chunk
    else if (this.#length < this.maxBytes) {
      // Copied, since a list of tiny chunks could hold on to far more than their bytes.
      if (this.#kept.length < this.maxBytes) this.#kept = Buffer.concat([this.#kept], this.maxBytes)
      chunk.copy(this.#kept, this.#length)
    }
    this.#length += chunk.length
  }

  /** What was kept, decoded as `head` declares. `hasEnded` says that no more of it was to come. */
  text(head: ReplyHead, hasEnded: boolean): BodyText {
    if (!this.#kept || this.#length === 0) return { text: '', isCut: false }
    const isAll = hasEnded && this.#length <= this.maxBytes
    let bytes = this.#kept.subarray(0, Math.min(this.#length, this.maxBytes))
    try {
      bytes = decompress(bytes, head.values('content-encoding').join(), isAll)
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      if (code === 'ERR_BUFFER_TOO_LARGE') return { flaw: 'too large' }
      return { flaw: code === 'Z_BUF_ERROR' ? 'cut off' : 'undecodable' }
    }
    const isCut = !isAll || bytes.length > this.maxBytes
    return { text: decode(bytes.subarray(0, this.maxBytes), head.values('content-type').at(-1), isCut), isCut }
  }
}

function decompress(bytes: Buffer, contentEncoding: string, isAll: boolean): Buffer {
  const codings = contentEncoding.toLowerCase().match(CODINGS) ?? []
  return codings.reduceRight((packed: Buffer, coding: string) => {
    const unpack = DECOMPRESSORS.get(coding)
    if (!unpack || codings.length > MAX_CODINGS) throw new Error('Unsupported encoding')
    const flush = coding === 'br' ? constants.BROTLI_OPERATION_FLUSH : constants.Z_SYNC_FLUSH
    return unpack(packed, { maxOutputLength: MAX_EXPANDED_BYTES, ...(!isAll && { finishFlush: flush }) })
  }, bytes)
}

function decode(bytes: Buffer, contentType = '', isCut: boolean): string {
  const charset = /;\s*charset=["']?([\w:.-]+)/i.exec(contentType)?.[1]?.toLowerCase() ?? 'utf-8'
  if (charset === 'utf-8' && !isCut) return utf8.decode(bytes)
  const decoder = decoderOf(charset === 'utf-16' && bytes[0] === 0xfe ? 'utf-16be' : charset)
  // Streaming leaves out a character that was cut in two.
  return decoder.decode(bytes, { stream: true }) + (isCut ? '' : decoder.decode())
}

function decoderOf(charset: string) {
  try {
    return new TextDecoder(charset)
  } catch {
    return new TextDecoder()
  }
}
