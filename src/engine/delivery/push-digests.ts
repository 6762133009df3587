import type { Db } from '../../db/db.ts'
import { nextPushAt, pushTask } from '../../domain/alert/push.ts'
import { SECOND } from '../../domain/time.ts'
import { lockChannelsToNotify, takeDigest } from '../../store/alert/pushes.ts'
import { change } from '../../store/change.ts'

const POLL_MS = 15 * SECOND

/** Makes what each channel has yet to be told into one push. */
export function pushDigests(db: Db): Promise<number> {
  return change(db, 'push', async (tx) => {
    let sleepMs = POLL_MS
    for (const channel of await lockChannelsToNotify(tx)) {
      const wait = +nextPushAt(channel, tx.now) - +tx.now
      if (wait > 0) {
        sleepMs = Math.min(sleepMs, wait)
        continue
      }
      const news = await takeDigest(tx, channel.id)
      if (news.total > 0) tx.changes.tasks.add(pushTask(channel, news, tx.now))
    }
    return sleepMs
  })
}
