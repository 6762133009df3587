import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

// V8 shares a module's compiled code among threads for as long as one of them holds it.
// Holding PGlite's here makes each further embedded server of this process start three times faster.
const wasm = join(createRequire(import.meta.url).resolve('@electric-sql/pglite'), '../pglite.wasm')
globalThis.compiledPGlite ??= new WebAssembly.Module(readFileSync(wasm))
