// Relies on what PGlite and V8 do not document. PGlite is pinned, and test/db/memory.test.ts guards this.
import { setFlagsFromString } from 'node:v8'
import { PGlite, type PGliteOptions } from '@electric-sql/pglite'

type ParserModule = { _raw_parser(text: number, mode: number): number; stringToUTF8OnStack(text: string): number }

/** All of PostgreSQL's cache is resident from the start, and the system caches the same files. */
export const SMALL_CACHE = ['-c', 'shared_buffers=32MB']

/**
 * V8 compiles a WebAssembly function quickly at its first call, and optimises it once it is hot. A function whose first
 * call falls within `work` is never optimised: the flag names the only one that may be, and 0 is an import.
 */
export async function unoptimised<T>(work: () => T | Promise<T>): Promise<T> {
  setFlagsFromString('--wasm-tier-up-filter=0')
  try {
    return await work()
  } finally {
    setFlagsFromString('--wasm-tier-up-filter=-1')
  }
}

class LeanPGlite extends PGlite {
  /**
   * This would be PGlite's first query, for types that only its own client needs. In its place the SQL parser gets its
   * first call: it is one huge function, which takes V8 600 MB to optimise.
   */
  override async _initArrayTypes(): Promise<void> {
    const module = this.Module as unknown as ParserModule
    await unoptimised(() => module._raw_parser(module.stringToUTF8OnStack(''), 0))
  }
}

export async function openLeanPGlite(options: PGliteOptions): Promise<PGlite> {
  const db = new LeanPGlite(options)
  await db.waitReady
  return db
}
