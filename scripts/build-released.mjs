// Builds the released commit from git history into .released, unless it is there already. See test/release.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const COMMIT = '1b9117efe81a15e46d59f57f8824f4507f54967d'
const root = fileURLToPath(new URL('..', import.meta.url))
const directory = join(root, '.released')
const stamp = join(directory, `.built-${COMMIT}`)

if (existsSync(stamp)) process.exit(0)

if (spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: root }).status !== 0) {
  console.error(
    `The released commit ${COMMIT} is not in this checkout's history. In a shallow clone, run \`git fetch --unshallow\`.`,
  )
  process.exit(1)
}

rmSync(directory, { recursive: true, force: true })
mkdirSync(directory)
const archive = execFileSync('git', ['archive', COMMIT], { cwd: root, maxBuffer: Infinity })
execFileSync('tar', ['-x'], { cwd: directory, input: archive })
// Its `prepare` script builds it.
execFileSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], {
  cwd: directory,
  stdio: 'inherit',
})
writeFileSync(stamp, '')
