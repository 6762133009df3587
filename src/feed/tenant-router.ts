import type { AnyEvent, EventRange, Ranges, Waiter } from './reader.ts'

const sorted = new WeakMap<EventRange, Map<string, AnyEvent[]>>()

/** A range's events by tenant, worked out once for all who read it. */
function byTenant(range: EventRange): Map<string, AnyEvent[]> {
  const known = sorted.get(range)
  if (known) return known
  const groups = new Map<string, AnyEvent[]>()
  for (const event of range.events) {
    if (event.tenantId && !groups.get(event.tenantId)?.push(event)) groups.set(event.tenantId, [event])
  }
  sorted.set(range, groups)
  return groups
}

const shareOf = (range: EventRange, tenantId: string): EventRange => ({
  events: byTenant(range).get(tenantId) ?? [],
  end: range.end,
})

/**
 * Follows the feed once for all the tenants' subscribers that have caught up, and wakes only those whose tenant has
 * an event. So a subscriber costs nothing while other tenants are busy.
 */
export class TenantRouter {
  /** By tenant: each waiter, with the position that it waits behind. */
  readonly #parked = new Map<string, Map<Waiter, number>>()
  /** How far the feed has been routed. Undefined while nobody is parked. */
  #position?: number

  constructor(private readonly reader: Ranges) {}

  /** The feed as one subscriber of the tenant sees it. */
  rangesOf(tenantId: string): Ranges {
    const { reader } = this
    let behind: Waiter | undefined
    return {
      recent(position) {
        const range = reader.recent(position)
        return range && shareOf(range, tenantId)
      },
      wait: (position, waiter) => {
        if (position >= (this.#position ?? position)) return this.#park(tenantId, position, waiter)
        behind = (outcome) => waiter(outcome instanceof Error ? outcome : shareOf(outcome, tenantId))
        reader.wait(position, behind)
      },
      stopWaiting: (position, waiter) => {
        if (behind) reader.stopWaiting(position, behind)
        this.#unpark(tenantId, waiter)
        if (this.#parked.size === 0) this.#moveTo(undefined)
      },
    }
  }

  #park(tenantId: string, position: number, waiter: Waiter): void {
    this.#parked.set(tenantId, (this.#parked.get(tenantId) ?? new Map()).set(waiter, position))
    if (this.#position === undefined) this.#moveTo(position)
  }

  #unpark(tenantId: string, waiter: Waiter): void {
    const waiters = this.#parked.get(tenantId)
    if (waiters?.delete(waiter) && waiters.size === 0) this.#parked.delete(tenantId)
  }

  #moveTo(position: number | undefined): void {
    if (this.#position !== undefined) this.reader.stopWaiting(this.#position, this.#route)
    this.#position = position
    if (position !== undefined) this.reader.wait(position, this.#route)
  }

  readonly #route: Waiter = (outcome) => {
    if (outcome instanceof Error) return this.#fail(outcome)
    const woken: [Waiter, EventRange][] = []
    for (const [tenantId, events] of byTenant(outcome)) {
      for (const [waiter, after] of this.#parked.get(tenantId) ?? []) {
        const own = events.filter(({ position }) => position > after)
        if (own.length === 0) continue
        this.#unpark(tenantId, waiter)
        woken.push([waiter, { events: own, end: outcome.end }])
      }
    }
    this.#moveTo(this.#parked.size > 0 ? outcome.end : undefined)
    for (const [waiter, range] of woken) waiter(range)
  }

  /** The pages behind the router are gone. Whoever waits further on has lost nothing, and waits again. */
  #fail(error: Error): void {
    const [failedAt = 0, waiters] = [this.#position, [...this.#parked.values()].flatMap((each) => [...each])]
    this.#parked.clear()
    this.#moveTo(undefined)
    for (const [waiter, after] of waiters) waiter(after > failedAt ? { events: [], end: after } : error)
  }
}
