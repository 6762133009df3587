import type { Db } from '../db/db.ts'
import type { SecretUrls } from '../domain/access/secret-urls.ts'
import type { Actor } from '../domain/model.ts'
import type { Attempt } from '../domain/task/attempt.ts'
import type { Invocation } from '../domain/task/invocation.ts'
import type { GivenTarget, Target, TargetKind } from '../spec/targets.ts'
import type { Actions } from './action/actions.ts'
import type { AddressGuard } from './webhook/guard.ts'
import type { ProxySettings } from './webhook/proxy.ts'

/** What the kinds of target need of their server. */
export interface TargetServices {
  /** Where others reach this service, without a final slash. Known once the server listens. */
  publicUrl(): string
  secretUrls: SecretUrls
  db: Db
  settings: ProxySettings
  actions: Actions
  guard: AddressGuard
  /** For all that a tenant sends. */
  tenantGuard: AddressGuard
}

/** What a check may use while a job or a workflow is being saved. */
export interface Saving extends TargetServices {
  principal: Actor
  /** The target may have references, whose values are not known yet. */
  templates?: boolean
  requireAgent(id: string): Promise<void>
  requireWorkflow(id: string): Promise<void>
}

/** A try that is under way. */
export interface Sending {
  /** Never rejects. */
  outcome: Promise<Attempt>
  abort(): void
}

/** A try that is ready to go. It holds as little as it can, as a herd keeps very many in memory. */
export interface PreparedTry {
  /** Roughly the memory that it takes. */
  bytes: number
  /** `progress` shows on the fire that the work is moving. */
  send(progress: (note?: string) => void): Sending
}

/** One node's way to reach a kind of target. */
export interface Sender<T> {
  prepare(target: T, invocation: Invocation): PreparedTry
  /** Whether a try that a crash cut off may be made again. */
  isSafeToRepeat(target: T): boolean
  close?(): Promise<void>
}

/** How a kind of target behaves. */
export interface TargetHandler<Kind extends TargetKind> {
  /**
   * Refuses what the rules of single values cannot, and returns the target to store.
   * `previous` is the target that it replaces, if that is of the same kind.
   */
  check(given: GivenTarget<Kind>, saving: Saving, previous?: Target<Kind>): Target<Kind> | Promise<Target<Kind>>
  /** For the kinds that a node sends to. `secrets` gives the secrets to sign with. */
  sender?(services: TargetServices, secrets: () => string[]): Sender<Target<Kind>>
}
