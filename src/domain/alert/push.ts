import { newId } from '../ids.ts'
import { type Destination, destinationOfUrl } from '../job/target.ts'
import type { Channel, Notification, Push, Task } from '../model.ts'
import type { Attempt } from '../task/attempt.ts'
import { newTask } from '../task/task.ts'
import { later, MINUTE } from '../time.ts'
import { isMailUrl } from './channel.ts'
import { clip, GREETING, type Message } from './message.ts'
import { PAGE_EVERY_MS, type PageEvent, TEST_RESOLVE } from './page.ts'

export const NOTIFICATIONS_PER_PUSH = 20
export const NAMES_PER_PUSH = 250
/** Slack cuts a text off at 40,000 characters. */
const SLACK_LENGTH = 39_000
const PUSH_ATTEMPTS = 25
/** People are told only once, so this is tried for about a day. */
const ATTEMPTS_FOR_PEOPLE = 300

/** The first push goes at once; what follows within a minute waits for a digest. PagerDuty has no digests. */
export const nextPushAt = ({ lastPushAt, format }: Channel, now: Date): Date =>
  lastPushAt && lastPushAt <= now ? later(lastPushAt, format === 'PAGERDUTY' ? PAGE_EVERY_MS : MINUTE) : now

/** A notification that a push lists, with how many it has of the same job and kind. */
export type Listed = Notification & { alike: number }

/** What a channel has yet to be told: some of it, by job with losses first, and how much there is in all. */
export interface Digest {
  listed: Listed[]
  total: number
  /** The names of further jobs with losses. */
  unlisted: string[]
}

export const NO_DIGEST: Digest = { listed: [], total: 0, unlisted: [] }

/** Slack reads these three as markup, even with mrkdwn off. */
const escapeForSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

export function bodiesOf(digest: Digest, message: Message, now: Date): Push['bodies'] {
  const notifications = digest.listed.map(({ id, kind, cronJobId, fireId, summary, createdAt }) => {
    return { id, kind, cronJobId, fireId, summary, createdAt }
  })
  const text = clip(escapeForSlack(message.text), SLACK_LENGTH)
  return {
    JSON: JSON.stringify({ type: 'cron.notifications', timestamp: now, data: { count: digest.total, notifications } }),
    SLACK: JSON.stringify({ text, mrkdwn: false, unfurl_links: false }),
    EMAIL: JSON.stringify(message),
  }
}

export const bodiesOfPage = (event: PageEvent): Push['bodies'] => ({ PAGERDUTY: JSON.stringify(event) })

/** Says nothing but that the channel can be reached. */
export const greeting = (now: Date): Push['bodies'] => ({
  ...bodiesOf(NO_DIGEST, GREETING, now),
  ...bodiesOfPage(TEST_RESOLVE),
})

/** Null if the channel's format cannot say this. */
export function pushOf({ id: channelId, url, format, secret }: Channel, bodies: Push['bodies']): Push | null {
  const body = bodies[format]
  if (body === undefined) return null
  const keyed = format === 'PAGERDUTY' ? JSON.stringify({ routing_key: secret, ...JSON.parse(body) }) : body
  return { channelId, url, body: keyed, bodies }
}

export const destinationOfChannel = ({ url }: Channel): Destination =>
  isMailUrl(url) ? { host: 'MAIL', lane: 'MAIL' } : destinationOfUrl(url)

export const attemptsOf = ({ format }: Channel): number => (format === 'JSON' ? PUSH_ATTEMPTS : ATTEMPTS_FOR_PEOPLE)

export function pushTask(channel: Channel, bodies: Push['bodies'], now: Date): Task {
  const task = newTask(newId('Push'), 'PUSH', destinationOfChannel(channel), attemptsOf(channel), now)
  return { ...task, push: pushOf(channel, bodies), tenantId: channel.tenantId }
}

/** People are told only once, so what got no whole reply is sent again. Hearing twice is better than not at all. */
export function retryingUnanswered(attempt: Attempt): Attempt {
  return attempt.kind === 'timeout' || attempt.kind === 'unknown' ? { kind: 'retry', error: attempt.error } : attempt
}
