import { newId } from '../ids.ts'
import { destinationOfUrl } from '../job/target.ts'
import type { Channel, Notification, Push, Task } from '../model.ts'
import { newTask } from '../task/task.ts'
import { later, MINUTE, plural } from '../time.ts'

export const NOTIFICATIONS_PER_PUSH = 20
/** With names cut at 100 characters, these and the listed ones stay within Slack's 40,000. */
export const NAMES_PER_PUSH = 250
const PUSH_ATTEMPTS = 25

/** The first push goes at once; what follows within a minute waits for a digest. */
export const nextPushAt = ({ lastPushAt }: Channel, now: Date): Date =>
  lastPushAt && lastPushAt <= now ? later(lastPushAt, MINUTE) : now

/** A notification that a push lists, with how many it has of the same job and kind. */
export type Listed = Notification & { alike: number }

/** What a channel has yet to be told: some of it, by job with losses first, and how much there is in all. */
export interface Digest {
  listed: Listed[]
  total: number
  /** The names of further jobs with losses. */
  unlisted: string[]
}

/** Slack reads these three as markup, even with mrkdwn off. */
const escapeForSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

function slackText({ listed, total, unlisted }: Digest): string {
  const newest = listed.filter(
    ({ id, lineageId, kind }) =>
      !listed.some((other) => other.lineageId === lineageId && other.kind === kind && other.id > id),
  )
  const lines = newest.map(({ summary, alike }) => summary + (alike > 1 ? ` (and ${alike - 1} more like it)` : ''))
  const untold = total - newest.reduce((sum, { alike }) => sum + alike, 0)
  if (untold > 0) lines.push(`… and ${plural(untold, 'more notification')}.`)
  if (unlisted.length > 0) lines.push(`Among them are losses of: ${unlisted.join(', ')}.`)
  return escapeForSlack(lines.join('\n') || 'cronfire can reach this channel.')
}

function bodiesOf(digest: Digest, now: Date): Push['bodies'] {
  const notifications = digest.listed.map(({ id, kind, cronJobId, fireId, summary, createdAt }) => {
    return { id, kind, cronJobId, fireId, summary, createdAt }
  })
  return {
    JSON: JSON.stringify({ type: 'cron.notifications', timestamp: now, data: { count: digest.total, notifications } }),
    SLACK: JSON.stringify({ text: slackText(digest), mrkdwn: false, unfurl_links: false }),
  }
}

export function pushTask({ id: channelId, url, format, tenantId }: Channel, digest: Digest, now: Date): Task {
  const bodies = bodiesOf(digest, now)
  const push = { channelId, url, body: bodies[format], bodies }
  return { ...newTask(newId('Push'), 'PUSH', destinationOfUrl(url), PUSH_ATTEMPTS, now), push, tenantId }
}
