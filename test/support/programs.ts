// Finds the optional programs that parts of the suite need.
import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'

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

export const findPgBouncer = () => find('pgbouncer', [...PATH, '/usr/sbin'])

export const findChromium = () => process.env.CHROMIUM || find('chromium') || find('chromium-browser')
