import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { request } from 'undici'
import { openBackend } from '../db/open-database.ts'
import { refuseMisplaced } from '../db/schema.ts'
import { type Summary, verifyBackup, writeBackup } from './format.ts'

export type Source = (file: Writable) => Promise<void>

/** A PostgreSQL URL, or the data directory of a server that is not running. It is not migrated. */
export const fromDatabase =
  (location: string): Source =>
  async (file) => {
    const backend = await openBackend(location, { onlyReads: true })
    try {
      await refuseMisplaced(backend)
      await writeBackup(backend.pool, file)
    } finally {
      await backend.close()
    }
  }

export const fromServer =
  (url: URL, authorization: string): Source =>
  async (file) => {
    // The server answers only once it has the whole snapshot, which may take long.
    const { statusCode, headers, body } = await request(url, { headers: { authorization }, headersTimeout: 0 }).catch(
      (cause: Error) => {
        throw new Error(`Cannot reach cronfire at ${url.origin}: ${cause.message}`, { cause })
      },
    )
    if (statusCode === 200) return pipeline(body, file)
    const why = String(headers['content-type']).startsWith('text/plain') ? await body.text() : await body.dump()
    throw new Error(`${url.origin} answered HTTP ${statusCode}. ${why ?? ''}`.trim())
  }

/** The file is for its owner only, and gets its name only once it is on disk and has been read back whole. */
export async function saveBackup(path: string, source: Source): Promise<Summary> {
  const partial = `${path}.${process.pid}.partial`
  const file = createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true })
  await once(file, 'open').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`Cannot write ${path}: ${code === 'ENOENT' ? 'its directory does not exist' : code}`)
  })
  try {
    await source(file)
    const summary = await verifyBackup(partial)
    await rename(partial, path)
    return summary
  } finally {
    file.destroy()
    await rm(partial, { force: true })
  }
}
