import { newId } from './ids.ts'
import type { Channel, Entry, Notification } from './model.ts'
import { newEntry } from './outbox.ts'
import { destinationOfUrl } from './target.ts'
import { later, MINUTE, plural } from './time.ts'

export const NOTIFICATIONS_PER_PUSH = 20
const PUSH_ATTEMPTS = 25

/** The first push goes at once; what follows within a minute waits for a digest. */
export const nextPushAt = ({ lastPushAt }: Channel, now: Date): Date =>
  lastPushAt && lastPushAt <= now ? later(lastPushAt, MINUTE) : now

/** Slack reads these three as markup, even with mrkdwn off. */
const escapeForSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

function bodyOf(channel: Channel, oldest: Notification[], total: number, now: Date): object {
  if (channel.format === 'SLACK') {
    const more = total > oldest.length ? [`… and ${plural(total - oldest.length, 'more notification')}.`] : []
    const lines = [...oldest.map(({ summary }) => escapeForSlack(summary)), ...more]
    return { text: lines.join('\n'), mrkdwn: false, unfurl_links: false }
  }
  const notifications = oldest.map(({ id, kind, cronJobId, fireId, summary, createdAt }) => {
    return { id, kind, cronJobId, fireId, summary, createdAt }
  })
  return { type: 'cron.notifications', timestamp: now, data: { count: total, notifications } }
}

export function pushEntry(channel: Channel, oldest: Notification[], total: number, now: Date): Entry {
  const push = { channelId: channel.id, url: channel.url, body: JSON.stringify(bodyOf(channel, oldest, total, now)) }
  return { ...newEntry(newId('Push'), destinationOfUrl(channel.url), PUSH_ATTEMPTS, now), push }
}
