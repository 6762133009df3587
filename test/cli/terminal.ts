// Runs the command line in this process, on streams that may pretend to be a terminal.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough, Readable } from 'node:stream'
import { fileURLToPath } from 'node:url'
import { runCli } from '../../src/cli/run-cli.ts'
import { scratchDirectory } from '../support/database.ts'

export interface Options {
  env?: Record<string, string | undefined>
  stdin?: string
  /** A terminal this wide, in which `stdin` is typed. */
  columns?: number
  signal?: AbortSignal
}

export function start(argv: string[], { env, stdin = '', columns, signal }: Options = {}) {
  const seen = { out: '', err: '' }
  const asTerminal = <Stream extends object>(stream: Stream) => Object.assign(stream, { isTTY: !!columns, columns })
  const io = {
    stdin: asTerminal(Readable.from([Buffer.from(stdin)])),
    stdout: asTerminal(new PassThrough({ encoding: 'utf8' }).on('data', (text) => (seen.out += text))),
    stderr: asTerminal(new PassThrough({ encoding: 'utf8' }).on('data', (text) => (seen.err += text))),
    env: { CRONFIRE_DATA_DIR: join(scratchDirectory(), 'none'), NO_COLOR: '1', ...env },
    signal,
  }
  const done = runCli(argv, io).then(async (code) => {
    await new Promise(setImmediate)
    return {
      code,
      ...seen,
      get json() {
        return JSON.parse(seen.out)
      },
    }
  })
  return { seen, done }
}

export const cli = (argv: string[], options?: Options) => start(argv, options).done

export const fixture = (name: string) => fileURLToPath(new URL(`crontabs/${name}`, import.meta.url))

export function tempFile(name: string, content: string | Buffer): string {
  const path = join(scratchDirectory(), name)
  writeFileSync(path, content)
  return path
}
