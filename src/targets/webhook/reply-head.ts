const STATUS_LINE = /^HTTP\/(\d(?:\.\d)?) +([1-9]\d\d)(?!\d)/
const OF_INTEREST = /^(content-(?:length|type|encoding)|transfer-encoding|connection|keep-alive|location|retry-after):/i

export const unreadable = (code: string): Error => Object.assign(new Error('The reply cannot be read'), { code })

/** The status of a reply, and those of its headers that matter here. */
export class ReplyHead {
  /** The final status, from the moment that it is read. */
  status: number | null = null
  /** Within a 1xx reply, which decides nothing. */
  isInterim = false
  readonly #headers = new Map<string, string[]>()
  #version = ''

  add(line: string): void {
    if (line === '') this.isInterim = false
    else if (this.status !== null) this.#addHeader(line)
    else if (!this.isInterim) this.#addStatus(line)
  }

  values(name: string): string[] {
    return this.#headers.get(name) ?? []
  }

  get isChunked(): boolean {
    return this.#hasBody && this.values('transfer-encoding').some((value) => /chunked/i.test(value))
  }

  /** A well-formed head that says only where the body ends, and whether the connection may be kept. */
  framing(): string {
    let head = `HTTP/${this.#version} ${this.status} \r\n${this.#lengthHeader()}`
    const connection = this.values('connection').join()
    if (/close/i.test(connection)) head += 'connection: close\r\n'
    else if (this.#version === '1.0' && /keep-alive/i.test(connection)) head += 'connection: keep-alive\r\n'
    const keptFor = /timeout=\d+/.exec(this.values('keep-alive').join())?.[0]
    return keptFor ? `${head}keep-alive: ${keptFor}\r\n\r\n` : `${head}\r\n`
  }

  get #hasBody(): boolean {
    return this.status !== 204 && this.status !== 304
  }

  #addStatus(line: string): void {
    const [, version, code] = STATUS_LINE.exec(line) ?? []
    if (!code || code === '101') throw unreadable('NOT_HTTP')
    this.#version = version === '1.0' ? version : '1.1'
    if (Number(code) < 200) this.isInterim = true
    else this.status = Number(code)
  }

  #addHeader(line: string): void {
    const name = OF_INTEREST.exec(line)?.[1]?.toLowerCase()
    if (!name) return
    const values = this.values(name)
    values.push(line.slice(name.length + 1).trim())
    this.#headers.set(name, values)
  }

  #lengthHeader(): string {
    if (this.isChunked) return 'transfer-encoding: chunked\r\n'
    const given = this.values('content-length')
    if (given.length === 0 || !this.#hasBody) return ''
    const length = /^(\d+)(?: *, *\1)*$/.exec(given.join())?.[1]
    if (!length) throw unreadable('BAD_CONTENT_LENGTH')
    return `content-length: ${length}\r\n`
  }
}
