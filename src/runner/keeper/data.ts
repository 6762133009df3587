import { readFileSync, statSync } from 'node:fs'
import { messageOf } from '../../client/errors.ts'
import { parseJson } from '../../json.ts'

const MAX_BYTES = 64 * 1024

function dataIn(text: string) {
  try {
    return { data: parseJson(text) }
  } catch {
    return /^[[{]/.test(text) ? { flaw: 'is not valid JSON' } : { data: text }
  }
}

/** What a command wrote to its CRONFIRE_OUTPUT: JSON, or else text. */
export function readData(path: string): { data?: unknown; flaw?: string } {
  try {
    const file = statSync(path, { throwIfNoEntry: false })
    if (!file) return {}
    if (!file.isFile()) return { flaw: 'is not a file' }
    if (file.size > MAX_BYTES) return { flaw: `is larger than ${MAX_BYTES / 1024} KiB` }
    const text = readFileSync(path, 'utf8').trim()
    return text ? dataIn(text) : {}
  } catch (error) {
    return { flaw: `cannot be read (${messageOf(error)})` }
  }
}
