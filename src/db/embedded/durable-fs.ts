// All that relies on what PGlite does not document. Its version is pinned, and test/db/durability.test.ts guards this.
import fs from 'node:fs'
import { join } from 'node:path'
import { PGlite } from '@electric-sql/pglite'
import { NodeFS } from '@electric-sql/pglite/nodefs'
import { openLeanPGlite, SMALL_CACHE, unoptimised } from './lean-pglite.ts'

type Stream = { nfd: number; node: { mode: number } }
type NodeFsModule = { NODEFS: { stream_ops: { fsync?: (stream: Stream) => number } } }
type OnFatal = (cause: unknown) => never

const canSyncDirectories = process.platform !== 'win32'

/** NodeFS plus the `fsync` stream operation, which Emscripten treats as a success when absent. */
class DurableNodeFS extends NodeFS {
  readonly #onFatal: OnFatal

  constructor(directory: string, onFatal: OnFatal) {
    super(directory)
    this.#onFatal = onFatal
  }

  override async init(...args: Parameters<NodeFS['init']>) {
    const { emscriptenOpts } = await super.init(...args)
    const addFsync = (module: unknown) => {
      ;(module as NodeFsModule).NODEFS.stream_ops.fsync = (stream) => {
        const isDirectory = (stream.node.mode & fs.constants.S_IFMT) === fs.constants.S_IFDIR
        try {
          if (canSyncDirectories || !isDirectory) fs.fsyncSync(stream.nfd)
        } catch (error) {
          this.#onFatal(error)
        }
        return 0
      }
    }
    const preRun = [...(emscriptenOpts.preRun ?? []), addFsync]
    // PGlite swallows whatever is thrown inside a query, a PANIC's abort included.
    const onAbort = () => this.#onFatal(new Error('PostgreSQL aborted'))
    return { emscriptenOpts: { ...emscriptenOpts, preRun, onAbort } }
  }
}

// -F turns fsync off. The default WAL method, fdatasync, is a stub that reaches no filesystem.
const startParams = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...['-c', 'fsync=on', '-c', 'wal_sync_method=fsync'],
  // Prisma's adapter takes every timestamp for UTC, and a new cluster has the host's zone.
  ...['-c', 'TimeZone=UTC'],
  ...SMALL_CACHE,
]

function syncPath(path: string, isDirectory: boolean): void {
  if (isDirectory && !canSyncDirectories) return
  const fd = fs.openSync(path, isDirectory ? 'r' : 'r+')
  try {
    fs.fsyncSync(fd)
  } finally {
    fs.closeSync(fd)
  }
}

function syncTree(directory: string): void {
  for (const entry of fs.readdirSync(directory, { withFileTypes: true })) {
    if (entry.isDirectory()) syncTree(join(directory, entry.name))
    else syncPath(join(directory, entry.name), false)
  }
  syncPath(directory, true)
}

/** Makes `<directory>/pgdata`, so that it is either absent or complete. The caller holds the lock. */
export async function createDurablePGlite(directory: string): Promise<void> {
  const pgdata = join(directory, 'pgdata')
  const staging = `${pgdata}.init`
  fs.rmSync(staging, { recursive: true, force: true })
  const options = { fs: new NodeFS(staging), initDbStartParams: SMALL_CACHE }
  // It runs once, so optimising any of it would only take memory.
  await unoptimised(async () => (await PGlite.create(options)).close())
  syncTree(staging)
  fs.renameSync(staging, pgdata)
  syncPath(directory, true)
  syncPath(join(directory, '..'), true)
}

export function openDurablePGlite(directory: string, onFatal: OnFatal): Promise<PGlite> {
  return openLeanPGlite({ fs: new DurableNodeFS(join(directory, 'pgdata'), onFatal), startParams })
}
