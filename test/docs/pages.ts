import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../../', import.meta.url))
export const read = (page) => readFileSync(join(ROOT, page), 'utf8')

export const MANUAL = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)

export const CODE_BLOCK = /^```(\w*)\n(.*?)^```/gms

export const blocksIn = (markdown) =>
  [...markdown.matchAll(CODE_BLOCK)].map(([, language, code]) => ({ language, code }))
