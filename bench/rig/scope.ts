import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** A timed part of a run, in microseconds of the monotonic clock that CPU profiles use too. */
export interface Phase {
  name: string
  from: number
  to: number
}

const microseconds = () => Number(process.hrtime.bigint() / 1000n)

/** Owns what one run starts, and ends it all in reverse order. */
export class Scope {
  static readonly open = new Set<Scope>()
  readonly phases: Phase[] = []
  readonly name: string
  #cleanups: (() => unknown)[] = []

  private constructor(name: string) {
    this.name = name
  }

  static async run<T>(name: string, work: (scope: Scope) => Promise<T>) {
    const scope = new Scope(name)
    Scope.open.add(scope)
    try {
      return await work(scope)
    } finally {
      await scope.clear()
      Scope.open.delete(scope)
    }
  }

  defer(cleanup: () => unknown) {
    this.#cleanups.push(cleanup)
  }

  async directory() {
    const path = await mkdtemp(join(tmpdir(), 'cronfire-bench-'))
    this.defer(() => rm(path, { recursive: true, force: true }))
    return path
  }

  /** The milliseconds that `work` took. With --profile, each phase gets a profile of its own. */
  async time(name: string, work: () => Promise<unknown>) {
    const from = microseconds()
    await work()
    const to = microseconds()
    this.phases.push({ name, from, to })
    return (to - from) / 1000
  }

  async clear() {
    for (let cleanup = this.#cleanups.pop(); cleanup; cleanup = this.#cleanups.pop()) {
      try {
        await cleanup()
      } catch (error) {
        console.error(`Could not clean up after ${this.name}:`, error)
      }
    }
  }
}
