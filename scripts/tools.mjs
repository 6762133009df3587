// Shared by the scripts that run before anything is installed, so it uses Node alone.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

export const BUILD_STAMP = 'dist/.built-from'

/** Runs a command line with the installed tools on the PATH. If it fails, prints its output and exits. */
export function run(command, env = {}) {
  // Windows spells it Path, and a second spelling would be ignored.
  const key = Object.keys(process.env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH'
  const path = join(process.cwd(), 'node_modules', '.bin') + delimiter + process.env[key]
  const options = { shell: true, encoding: 'utf8', maxBuffer: Infinity, env: { ...process.env, [key]: path, ...env } }
  const { status, stdout, stderr } = spawnSync(command, options)
  if (status === 0) return
  console.error(`${stdout}${stderr}\nFailed: ${command}`)
  process.exit(status ?? 1)
}

function filesIn(path) {
  if (!existsSync(path)) return []
  if (!statSync(path).isDirectory()) return [path]
  const names = readdirSync(path).filter((name) => name !== 'generated')
  return names.sort().flatMap((name) => filesIn(`${path}/${name}`))
}

/** A hash of names and contents: checkouts and copies change a file's time for no reason. */
function fingerprint(...paths) {
  const hash = createHash('sha256')
  for (const file of paths.flatMap(filesIn)) hash.update(`${file}\0`).update(readFileSync(file))
  return hash.digest('hex')
}

export function sourceFingerprint() {
  const settings = ['package.json', 'package-lock.json', 'tsconfig.json', 'prisma.config.ts', 'scripts/build.mjs']
  return fingerprint('src', 'prisma/schema.prisma', 'schema.graphql', ...settings)
}
