import { messageOf } from '../../domain/alert/message.ts'
import { gatheredAt, judgeNotice } from '../../domain/alert/notice.ts'
import { isOutageKey, nextPage } from '../../domain/alert/page.ts'
import { bodiesOf, bodiesOfPage, nextPushAt, pushTask } from '../../domain/alert/push.ts'
import type { Channel, Push } from '../../domain/model.ts'
import { SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { countByPageKey, lockDueNotices, saveVerdicts } from '../../store/alert/notices.ts'
import { hasPushOnItsWay, lockChannelsToNotify, takeDigest } from '../../store/alert/pushes.ts'
import { type Change, change } from '../../store/change.ts'
import { distinct } from '../../store/tables.ts'

const POLL_MS = 15 * SECOND

/** Takes what the channel is to be told next. It counts as told in the transaction that makes the push. */
async function takeNews(tx: Change, channel: Channel, publicUrl: string): Promise<Push['bodies'] | null> {
  const due = await lockDueNotices(tx, channel)
  const verdicts = due.map(([notice, incident]) => judgeNotice(channel, notice, incident, tx.now))
  const digest = await takeDigest(tx, channel.id)
  if (channel.format === 'PAGERDUTY') {
    const outages = distinct(due.map(([{ pageKey }]) => isOutageKey(pageKey) && pageKey))
    const { event, done } = nextPage(verdicts, await countByPageKey(tx, channel.id, outages), publicUrl)
    await saveVerdicts(tx, done)
    return event && bodiesOfPage(event)
  }
  await saveVerdicts(tx, verdicts)
  const message = messageOf(channel, verdicts, digest, publicUrl)
  return message && bodiesOf(digest, message, tx.now)
}

/** Makes what each channel has yet to be told into one push. */
export function pushDigests({ db, publicUrl }: Services): Promise<number> {
  return change(db, 'push', async (tx) => {
    let sleepMs = POLL_MS
    for (const channel of await lockChannelsToNotify(tx)) {
      const { firstDueAt, lastDueAt } = channel
      const gathered = firstDueAt && lastDueAt ? gatheredAt(firstDueAt, lastDueAt) : tx.now
      const wait = Math.max(+nextPushAt(channel, tx.now), +gathered) - +tx.now
      if (wait > 0) sleepMs = Math.min(sleepMs, wait)
      if (wait > 0 || (await hasPushOnItsWay(tx, channel.id))) continue
      const bodies = await takeNews(tx, channel, publicUrl())
      if (!bodies) continue
      tx.changes.tasks.add(pushTask(channel, bodies, tx.now))
      tx.changes.channels.change({ ...channel, lastPushAt: tx.now })
    }
    return sleepMs
  })
}
