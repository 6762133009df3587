import DataLoader from 'dataloader'
import type { Db } from '../db/db.ts'
import { secretsOf } from '../domain/access/secrets.ts'
import type { Attempt } from '../domain/task/attempt.ts'
import { SECOND } from '../domain/time.ts'
import { inOrder } from '../store/tables.ts'
import { findSigners, type Signer } from '../store/tenant/tenants.ts'
import type { PreparedTry, Sending } from './handler.ts'

const FRESH_FOR_MS = 30 * SECOND

/** What a try needs of its tenant. */
export interface TenantOfTry {
  key: string
  secrets: string[]
}

type Make = (tenant: TenantOfTry) => PreparedTry

const notSent = (attempt: Attempt): PreparedTry => ({
  bytes: 0,
  send: () => ({ outcome: Promise.resolve(attempt), abort() {} }),
})

const DELETED = notSent({ kind: 'unavailable', error: 'the tenant has been deleted' })
const UNREAD = notSent({ kind: 'retry', error: 'the tenant could not be read from the database' })

/** Makes tries that need their tenant. Those of one batch share a read, which for a herd ends before its time. */
export class TenantTries {
  readonly #signers: DataLoader<string, Signer | null>
  /** Rises when a secret is rotated or a tenant deleted, which outdates what has been read. */
  #generation = 0

  constructor(private readonly db: Db) {
    this.#signers = new DataLoader(
      inOrder((ids) => findSigners(db, ids)),
      { cache: false },
    )
    db.hints.on('secrets', () => this.#generation++)
  }

  /** `bytes` is roughly the memory that the try will take. */
  prepare(tenantId: string, bytes: number, make: Make): PreparedTry {
    const [generation, askedAt] = [this.#generation, performance.now()]
    const isFresh = () => generation === this.#generation && performance.now() - askedAt < FRESH_FOR_MS
    let ready: PreparedTry | undefined
    const ahead = this.#make(tenantId, make).then((made) => (ready = made))
    return {
      bytes,
      send: (progress) => {
        if (ready === UNREAD || !isFresh()) return sendWhenMade(this.#make(tenantId, make), progress)
        return ready ? ready.send(progress) : sendWhenMade(ahead, progress)
      },
    }
  }

  #make(tenantId: string, make: Make): Promise<PreparedTry> {
    return this.#signers
      .load(tenantId)
      .then((signer) => (signer ? make({ key: signer.key, secrets: secretsOf(signer, this.db.clock.now()) }) : DELETED))
      .catch(() => UNREAD)
  }
}

function sendWhenMade(making: Promise<PreparedTry>, progress: (note?: string) => void): Sending {
  let sending: Sending | undefined
  let isAborted = false
  const outcome = making.then((made): Attempt | Promise<Attempt> => {
    if (isAborted) return { kind: 'retry', error: 'it was called off before it was sent' }
    sending = made.send(progress)
    return sending.outcome
  })
  return {
    outcome,
    abort() {
      isAborted = true
      sending?.abort()
    },
  }
}
