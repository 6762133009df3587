import { createReadStream } from 'node:fs'
import { CliError } from './errors.ts'
import type { Io } from './output/terminal.ts'

const MAX_MIB = 32
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8, or convert it with iconv',
}

export const inputName = (file: string) => (file === '-' ? 'standard input' : file)

/** A file, or standard input for `-`, as text without a byte-order mark. */
export async function readInput(io: Io, file: string): Promise<string> {
  try {
    const chunks: Buffer[] = []
    let size = 0
    for await (const chunk of file === '-' ? io.stdin : createReadStream(file)) {
      size += chunk.length
      if (size > MAX_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_MIB} MiB`)
      chunks.push(chunk)
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException
    throw new CliError(`Cannot read ${inputName(file)}: ${CAUSES[code] ?? message}.`)
  }
}
