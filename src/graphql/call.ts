import type { DocumentNode } from 'graphql'
import type { Actor } from '../domain/model.ts'
import type { Prepared } from './documents.ts'
import type { Reservation } from './limits/memory.ts'

/** One admitted and valid operation, from any transport. */
export interface Call {
  principal: Actor | undefined
  prepared: Prepared
  document: DocumentNode
  operationName?: string | null
  variables?: Record<string, unknown> | null
  /** The last event that the client had before it reconnected. It takes the place of `after`. */
  lastEventId?: string
  /** The transport releases it once the last of the answer is written. */
  reservation: Reservation
  /** Has the transport call `listener` when the caller goes away, unless `done` has aborted by then. */
  onClose(listener: () => void, done: AbortSignal): void
}
