// A backup is gzipped JSON lines: a header, then each table's name followed by its rows, then the count of all rows.
// Releases must go on reading every version that an earlier release wrote.
import { createReadStream } from 'node:fs'
import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { constants, createGunzip, createGzip } from 'node:zlib'
import type { Pool } from 'pg'
import { z } from 'zod'
import { type AppliedMigration, BATCH_CHARACTERS, type Batch, readSnapshot } from '../store/upkeep/backup.ts'

const FORMAT = 'cronfire-backup'
const VERSION = 1
const MAGIC = `{"format":"${FORMAT}"`

const headerSchema = z.object({
  createdAt: z.string(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })).min(1),
})
const markSchema = z.union([z.object({ table: z.string() }), z.object({ rows: z.number() })])

export type Header = z.output<typeof headerSchema>

export interface Summary extends Header {
  rowsByTable: Map<string, number>
}

const line = (value: unknown) => `${JSON.stringify(value)}\n`

async function* encode(migrations: AppliedMigration[], batches: AsyncIterable<Batch>): AsyncGenerator<string> {
  yield line({ format: FORMAT, version: VERSION, createdAt: new Date(), migrations })
  let [current, count] = ['', 0]
  for await (const { table, rows } of batches) {
    yield (table === current ? '' : line({ table })) + rows.map(line).join('')
    current = table
    count += rows.length
  }
  yield line({ rows: count })
}

/** Keeps a connection, which is the embedded database's only one, for as long as `file` takes. So give it a local file. */
export function writeBackup(pool: Pool, file: Writable, signal?: AbortSignal): Promise<void> {
  const gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: 256 * 1024 })
  return readSnapshot(pool, (migrations, batches) => pipeline(encode(migrations, batches), gzip, file, { signal }))
}

class UnusableBackup extends Error {}

async function* valuesIn(path: string): AsyncGenerator<unknown[]> {
  const text = createGunzip({ chunkSize: 256 * 1024 }).setEncoding('utf8')
  // A failure reaches the loop below, through the stream.
  pipeline(createReadStream(path), text).catch(() => {})
  let unfinished: string | undefined
  for await (const chunk of text as AsyncIterable<string>) {
    if (unfinished === undefined && !chunk.startsWith(MAGIC.slice(0, chunk.length))) throw notABackup(path)
    const lines = chunk.split('\n')
    lines[0] = (unfinished ?? '') + lines[0]
    unfinished = lines.pop()
    yield lines.map((line) => JSON.parse(line))
  }
}

const notABackup = (path: string) =>
  new UnusableBackup(`${path} is not a cronfire backup. Give the file as "cronfire backup" wrote it, still compressed.`)

function headerOf(value: unknown, path: string): Header {
  const { version } = z.object({ version: z.number() }).parse(value)
  if (version === VERSION) return headerSchema.parse(value)
  throw new UnusableBackup(`${path} has format version ${version}, which is from a newer cronfire. Upgrade first.`)
}

/** Keeps rows out of the message: a parser's error quotes them, and they hold content. */
function explain(error: NodeJS.ErrnoException, path: string): Error {
  if (error instanceof UnusableBackup) return error
  if (error.syscall) return new Error(`Cannot read ${path}: ${error.message}`)
  if (error.message === 'incorrect header check') return notABackup(path)
  return new Error(`${path} is ${error.code === 'Z_BUF_ERROR' ? 'cut short' : 'damaged'}, and cannot be restored.`)
}

/** The rows of a backup. Damage may show only at the end, where gzip's checksum is. */
export async function* readBackup(path: string, onHeader = (_: Header) => {}): AsyncGenerator<Batch> {
  let batch: Batch | undefined
  let [characters, count] = [0, 0]
  let expected: number | undefined
  try {
    for await (const values of valuesIn(path)) {
      for (const value of values) {
        if (!batch) {
          onHeader(headerOf(value, path))
          batch = { table: '', rows: [] }
          continue
        }
        const mark = typeof value === 'string' ? undefined : markSchema.parse(value)
        if (mark || characters > BATCH_CHARACTERS) {
          if (batch.rows.length > 0) yield batch
          batch = { table: mark && 'table' in mark ? mark.table : batch.table, rows: [] }
          characters = 0
        }
        if (mark && 'rows' in mark) expected = mark.rows
        if (typeof value !== 'string') continue
        batch.rows.push(value)
        characters += value.length
        count++
      }
    }
    if (count !== expected) throw new Error('Rows are missing')
  } catch (error) {
    throw explain(error as Error, path)
  }
}

/** Reads a backup to its end, and throws if it is not whole. */
export async function verifyBackup(path: string): Promise<Summary> {
  const summary: Summary = { createdAt: '', migrations: [], rowsByTable: new Map() }
  for await (const { table, rows } of readBackup(path, (header) => Object.assign(summary, header))) {
    summary.rowsByTable.set(table, (summary.rowsByTable.get(table) ?? 0) + rows.length)
  }
  return summary
}
