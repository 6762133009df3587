import { chmodSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { CronfireError, messageOf } from '../client/errors.ts'
import { type KeptClaim, RunDirectory } from './run-directory.ts'

/** A directory that has had no claim for this long was left by a runner that died while making or removing it. */
const LITTER_MS = 60_000
const PREFIX = 'run-'

/** Anyone may have been first to take a name in the temporary directory, also with a link. */
function makePrivate(path: string): void {
  const found = lstatSync(path)
  if (!found.isDirectory()) throw new Error('it is a link')
  if (found.uid !== process.getuid?.()) throw new Error('it belongs to another user')
  chmodSync(path, 0o700)
}

/** Makes the directory. It holds claims and output, so it must be this user's alone. */
export function prepareStateDirectory(given?: string): string {
  const path = resolve(given ?? join(tmpdir(), `cronfire-commands-${process.getuid?.()}`))
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 })
    if (!given) makePrivate(path)
    return path
  } catch (error) {
    throw new CronfireError(
      'BAD_OPTIONS',
      `Cannot keep commands in ${path}: ${messageOf(error)}. Name another in CRONFIRE_STATE_DIR.`,
    )
  }
}

export interface KeptRun {
  directory: RunDirectory
  claim: KeptClaim
}

/** The commands of one agent on this machine, whichever runner started them. */
export class AgentRuns {
  readonly #path: string
  readonly #own = new Set<string>()

  constructor(stateDirectory: string, agentId: string) {
    this.#path = join(stateDirectory, encodeURIComponent(agentId))
    mkdirSync(this.#path, { recursive: true, mode: 0o700 })
  }

  add(claim: KeptClaim): RunDirectory {
    // A cleaner of temporary files may have taken it while it was empty.
    mkdirSync(this.#path, { recursive: true, mode: 0o700 })
    const directory = new RunDirectory(mkdtempSync(join(this.#path, PREFIX)))
    try {
      directory.tryHold('runner')
      // Taking that lock must not fail later, on a full disk.
      writeFileSync(directory.pathOf('keeper.lock'), '')
      directory.write('claim', claim)
    } catch (error) {
      directory.remove()
      throw error
    }
    this.#own.add(directory.path)
    return directory
  }

  /** Those that other processes started. */
  others(): KeptRun[] {
    const names = existsSync(this.#path) ? readdirSync(this.#path) : []
    const paths = names.filter((name) => name.startsWith(PREFIX)).map((name) => join(this.#path, name))
    for (const path of this.#own) if (!paths.includes(path)) this.#own.delete(path)
    return paths.flatMap((path) => {
      if (this.#own.has(path)) return []
      const directory = new RunDirectory(path)
      const claim = directory.read('claim')
      const changedAt = claim ? undefined : statSync(path, { throwIfNoEntry: false })?.mtimeMs
      if (changedAt && Date.now() - changedAt > LITTER_MS && directory.tryHold('runner')) directory.remove()
      return claim ? [{ directory, claim }] : []
    })
  }
}
