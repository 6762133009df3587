import type { Db } from '../../db/db.ts'
import { NOTIFICATIONS_PER_PUSH, nextPushAt, pushEntry } from '../../domain/alert/push.ts'
import { Changes } from '../../domain/changes.ts'
import { SECOND } from '../../domain/time.ts'
import { lockChannelsToNotify, takeDigest } from '../../store/alert/pushes.ts'
import { apply } from '../../store/apply.ts'

const POLL_MS = 15 * SECOND

/** Puts what each channel has yet to be told into the outbox, as one push. */
export function pushDigests(db: Db): Promise<number> {
  return db.transaction(async (tx) => {
    const changes = new Changes(tx.now)
    let sleepMs = POLL_MS
    for (const channel of await lockChannelsToNotify(tx)) {
      const wait = +nextPushAt(channel, tx.now) - +tx.now
      if (wait > 0) {
        sleepMs = Math.min(sleepMs, wait)
        continue
      }
      const news = await takeDigest(tx, channel.id, NOTIFICATIONS_PER_PUSH)
      if (news.total > 0) changes.outbox.add(pushEntry(channel, news, tx.now))
    }
    await apply(tx, changes)
    return sleepMs
  })
}
