import type { Caller } from '../commands/caller.ts'
import { mayReadContent } from '../domain/access/access.ts'
import type { Principal } from '../domain/model.ts'
import type { Feed } from '../feed/feed.ts'
import type { Services } from '../services.ts'
import { unauthenticated } from './errors.ts'
import { Loaders } from './loaders.ts'

export interface Surrounds {
  services: Services
  feed: Feed
  /** Undefined without a valid token. */
  principal: Principal | undefined
  /** For operations that last: aborts when the caller has gone or lost access, or the server stops. */
  ended(): AbortSignal
  eventCursor?: string
}

/** What every resolver is given. */
export class Context {
  #loaders?: Loaders

  constructor(readonly call: Surrounds) {}

  get db() {
    return this.call.services.db
  }

  get now(): Date {
    return this.db.clock.now()
  }

  get principal(): Principal {
    if (!this.call.principal) throw unauthenticated()
    return this.call.principal
  }

  get caller(): Caller {
    return { ...this.call.services, principal: this.principal }
  }

  get load(): Loaders {
    this.#loaders ??= new Loaders(this.db, this.principal)
    return this.#loaders
  }

  /** Content is null for viewers. */
  content<T>(value: T): T | null {
    return mayReadContent(this.principal) ? value : null
  }
}
