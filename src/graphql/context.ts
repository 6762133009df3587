import type { Caller } from '../commands/caller.ts'
import type { Sql } from '../db/db.ts'
import { mayBrowse, mayManage, mayReadContent } from '../domain/access/access.ts'
import { scopeOf } from '../domain/access/scope.ts'
import type { Actor, Job } from '../domain/model.ts'
import type { Feed } from '../feed/feed.ts'
import type { Services } from '../services.ts'
import { unauthenticated } from './errors.ts'
import { EventSource } from './event-source.ts'
import { Finder } from './finder.ts'
import { Batches, Loaders } from './loaders.ts'

export interface ContextOptions {
  services: Services
  /** What the operation's reads run on. */
  sql: Sql
  feed: Feed
  /** Undefined without a valid token. */
  principal: Actor | undefined
  /** For operations that last: aborts when the caller has gone or lost access, or the server stops. */
  ended(): AbortSignal
  /** The feed's head before the operation read anything. */
  eventCursor?: string
  lastEventId?: string
}

/** What every resolver is given. It reads through `find`, `load` and `events`, and writes through a command. */
export class Context {
  readonly #options: ContextOptions
  readonly #batches = new Batches()
  #load?: Loaders
  #find?: Finder

  constructor(options: ContextOptions) {
    this.#options = options
  }

  get now(): Date {
    return this.#options.services.db.clock.now()
  }

  get principal(): Actor {
    if (!this.#options.principal) throw unauthenticated()
    return this.#options.principal
  }

  /** To be handed to a command. */
  get caller(): Caller {
    return { ...this.#options.services, principal: this.principal }
  }

  get ended(): () => AbortSignal {
    return this.#options.ended
  }

  get load(): Loaders {
    this.#load ??= new Loaders(this.#options.sql, scopeOf(this.principal), this.#batches)
    return this.#load
  }

  get find(): Finder {
    this.#find ??= new Finder(this.#options.sql, scopeOf(this.principal), this.#batches, this.load)
    return this.#find
  }

  get events(): EventSource {
    return new EventSource(
      this.#options.feed,
      scopeOf(this.principal),
      this.find,
      this.ended(),
      this.#options.lastEventId,
    )
  }

  get actions() {
    return mayBrowse(this.principal, 'ACTION') ? [...this.#options.services.actions.values()] : []
  }

  eventCursor(): string | Promise<string> {
    return this.#options.eventCursor ?? this.#options.feed.cursor()
  }

  /** Whoever has it can report for the job, so reading the job is not enough. */
  pingUrlOf(job: Job): string | null {
    if (!job.pingSeed || job.replacedById || !mayManage(this.principal, job)) return null
    return this.#options.services.secretUrls.ofPing(job.pingSeed)
  }

  /** Content is null for viewers. */
  content<T>(value: T): T | null {
    return mayReadContent(this.principal) ? value : null
  }
}
