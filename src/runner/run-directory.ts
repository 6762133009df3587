// A command's directory is all that its runner and its keeper share, so any later runner can take the first one's place.
// No process id is kept. Whether either of them lives shows in a lock, which the system frees at its death.
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tryLock } from 'fs-native-extensions'
import type { ClaimedFire, HandlerResult } from '../client/agent/types.ts'
import { parseJson, stringifyJson } from '../json.ts'

/** What a runner needs to report on a claim that it did not make. */
export interface KeptClaim {
  claimToken: string
  heartbeatSeconds: number
  fire: ClaimedFire['fire']
}

interface Notes {
  claim: KeptClaim
  /** Why the keeper is to end the command. */
  stop: string
  result: HandlerResult
}

export const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT'

export class RunDirectory {
  readonly #locks: number[] = []

  constructor(readonly path: string) {}

  pathOf(name: string): string {
    return join(this.path, name)
  }

  /** False if another holds that lock, or the directory is gone. */
  tryHold(role: 'runner' | 'keeper'): boolean {
    try {
      const fd = openSync(this.pathOf(`${role}.lock`), 'a')
      const isHeld = tryLock(fd)
      if (isHeld) this.#locks.push(fd)
      else closeSync(fd)
      return isHeld
    } catch (error) {
      if (isMissing(error)) return false
      throw error
    }
  }

  /** Takes the place of a runner that has gone. One that has just finished with the command takes its claim away first. */
  tryTakeOver(): boolean {
    if (this.tryHold('runner') && this.read('claim')) return true
    this.release()
    return false
  }

  release(): void {
    for (const fd of this.#locks.splice(0)) closeSync(fd)
  }

  get exists(): boolean {
    return existsSync(this.path)
  }

  /** Undefined if there is none, or a loss of power has emptied it. */
  read<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    try {
      const path = this.pathOf(name)
      return existsSync(path) ? (parseJson(readFileSync(path, 'utf8')) as Notes[Name]) : undefined
    } catch (error) {
      if (isMissing(error) || error instanceof SyntaxError) return undefined
      throw error
    }
  }

  write<Name extends keyof Notes>(name: Name, note: Notes[Name]): void {
    writeFileSync(this.pathOf(`${name}.draft`), stringifyJson(note))
    renameSync(this.pathOf(`${name}.draft`), this.pathOf(name))
  }

  /** The claim goes first, so that no other runner takes up what is half gone. */
  remove(): void {
    rmSync(this.pathOf('claim'), { force: true })
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 })
    this.release()
  }
}
