import type { Db } from '../db/db.ts'
import { coversOwner, type Scope } from '../domain/access/scope.ts'
import type { EventKind } from '../domain/events.ts'
import { readFeedBounds } from '../store/cluster/events.ts'
import { CursorError, expired, formatCursor, parseCursor } from './cursor.ts'
import { Follower } from './follower.ts'
import { type AnyEvent, FeedReader } from './reader.ts'
import { TenantRouter } from './tenant-router.ts'

export type FeedEvent<Kind extends EventKind> = AnyEvent & { kind: Kind }

/** The stored feed, whole. A subscriber reads it through its `EventSource`, which holds its scope. */
export class Feed {
  readonly #reader: FeedReader
  readonly #router: TenantRouter

  constructor(
    private readonly db: Db,
    onError: (error: unknown) => void,
  ) {
    this.#reader = new FeedReader(db, onError)
    this.#router = new TenantRouter(this.#reader)
  }

  async cursor(): Promise<string> {
    return formatCursor({ position: (await readFeedBounds(this.db)).head })
  }

  /** Checks `after`, and then yields the scope's owners' later matching events of one kind in batches, until `signal` aborts. */
  async open<Kind extends EventKind>(
    scope: Scope,
    kind: Kind,
    after: string | null | undefined,
    signal: AbortSignal,
    matches: (event: FeedEvent<Kind>) => boolean,
  ) {
    const asked = after == null ? null : parseCursor(after)
    const { floor, head } = await readFeedBounds(this.db)
    const cursor = asked ?? { position: head }
    if (cursor.position > head)
      throw new CursorError('BAD_CURSOR', 'after lies beyond the newest event of this database.')
    const start = cursor.index === undefined ? cursor.position : cursor.position - 1
    if (start < floor) throw expired()
    const isWanted = (event: AnyEvent): event is FeedEvent<Kind> =>
      event.kind === kind &&
      coversOwner(scope, event) &&
      (event.position > cursor.position || event.index > (cursor.index ?? Infinity)) &&
      matches(event as FeedEvent<Kind>)
    return new Follower(scope.tenantId ? this.#router.rangesOf(scope.tenantId) : this.#reader, start, isWanted, signal)
  }
}
