import type { Attempt } from '../domain/attempt.ts'
import type { Entry } from '../domain/model.ts'

export interface Sending {
  /** Never rejects. */
  outcome: Promise<Attempt>
  abort(): void
}

/** A claimed entry, packed for sending. It holds nothing else, as a herd keeps very many in memory. */
export interface Parcel extends Pick<Entry, 'id' | 'lineageId' | 'host' | 'lane' | 'attempts' | 'giveUpAt'> {
  /** Roughly the memory that it takes. */
  bytes: number
  /** A scheduled fire's first try, which a pause or cancel calls off if it has not begun. */
  callableOff: boolean
  send(): Sending
}
