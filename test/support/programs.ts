// Finds the optional programs that parts of the suite need.
import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const PATH = (process.env.PATH ?? '').split(delimiter)

function find(name: string, directories = PATH) {
  return directories.map((directory) => join(directory, name)).find((file) => existsSync(file))
}

/** The directory of `initdb` and `postgres`. Debian keeps it off the PATH. */
export function findPostgres() {
  const bindir = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim()
  const initdb = find('initdb', bindir ? [...PATH, bindir] : PATH)
  return initdb && dirname(realpathSync(initdb))
}

/** One of the system's programs, such as `php` or `tinyproxy`. */
export const findProgram = (name: string) => find(name, [...PATH, '/usr/sbin'])

/** A program that is newer than the system's. `.ci/run` installs these into `.programs`. */
export const findNewerProgram = (name: string) =>
  find(name, [fileURLToPath(new URL('../../.programs/bin', import.meta.url))])

export const findPgBouncer = () => findProgram('pgbouncer')

export const findChromium = () => process.env.CHROMIUM || find('chromium') || find('chromium-browser')
