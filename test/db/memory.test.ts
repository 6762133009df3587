// This test starts a real process from dist, which `npm test` builds first.
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { freshEmbedded } from '../support/database.ts'
import { findNewerProgram } from '../support/programs.ts'

// Node 20 optimises only in the background, so the script could end before it showed.
const node = findNewerProgram('node')

test.skipIf(!node)('V8 optimises the embedded database, but not its SQL parser', { tags: 'long' }, async () => {
  const { dataDir } = await freshEmbedded()
  const script = fileURLToPath(new URL('fixtures/parser.mjs', import.meta.url))
  const flags = ['--trace-wasm-compilation-times', '--wasm-sync-tier-up']
  const { stdout } = await promisify(execFile)(node, [...flags, script, dataDir], { maxBuffer: 1e8 })
  const sizesBy = (compiler) =>
    [...stdout.matchAll(new RegExp(`using ${compiler}.* bodysize (\\d+)`, 'g'))].map(([, size]) => Number(size))

  // The parser is one of a few huge functions, and the trace does not name it.
  const isHuge = (size) => size > 100_000
  expect(sizesBy('Liftoff').some(isHuge)).toBe(true)
  expect(sizesBy('TurboFan').length).toBeGreaterThan(10)
  expect(sizesBy('TurboFan').filter(isHuge)).toEqual([])
})
