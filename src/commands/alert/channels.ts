import { z } from 'zod'
import { checkKinds, isMailUrl, PAGERDUTY_URL, recipientsOf } from '../../domain/alert/channel.ts'
import { greeting, pushTask } from '../../domain/alert/push.ts'
import { newId } from '../../domain/ids.ts'
import { originOf } from '../../domain/job/target.ts'
import type { Channel, ChannelFormat, NotificationKind } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { httpUrl } from '../../spec/values.ts'
import { retellNotices, stirNotices } from '../../store/alert/notices.ts'
import * as pushes from '../../store/alert/pushes.ts'
import { change } from '../../store/change.ts'
import { obstacleToMail } from '../../targets/mail/send-mail.ts'
import { mailAddress } from '../../targets/mail/settings.ts'
import { requireReachable } from '../../targets/webhook/check.ts'
import { type Caller, homeIdOf, lockHome, owned } from '../caller.ts'
import { labels, parse, text } from '../inputs/parse.ts'

const MAX_RECIPIENTS = 20

const channelInput = z.object({
  name: text(255),
  url: text(4096).nullish(),
  labels: labels.nullish(),
  secret: text(255).nullish(),
})

export interface ChannelInput {
  format?: ChannelFormat | null
  kinds?: NotificationKind[] | null
  dryRun?: boolean | null
}

function checkMailUrl(caller: Caller, url: string): string {
  const recipients = [...new Set(recipientsOf(url))]
  if (recipients.length === 0 || recipients.length > MAX_RECIPIENTS) {
    const message = `url must be mailto: and then 1 to ${MAX_RECIPIENTS} addresses, separated by commas.`
    refuse('INVALID_INPUT', message, ['url'])
  }
  const bad = recipients.find((address) => !mailAddress.safeParse(address).success)
  if (bad) refuse('INVALID_INPUT', `${bad} is not a mail address.`, ['url'])
  const obstacle = obstacleToMail(caller.settings, url, homeIdOf(caller))
  return obstacle ? refuse('INVALID_INPUT', `${obstacle}.`, ['url']) : `mailto:${recipients.join(',')}`
}

async function checkUrl(caller: Caller, format: ChannelFormat, url: string): Promise<string> {
  if (format === 'EMAIL') return checkMailUrl(caller, url)
  parse(z.object({ url: httpUrl }), { url })
  await requireReachable(caller, url)
  return url
}

/** A stored key never goes to another origin. */
function secretOf(format: ChannelFormat, url: string, given?: string | null, stored?: Channel): string | null {
  if (format !== 'PAGERDUTY') {
    return given ? refuse('INVALID_INPUT', 'secret is only for the format PAGERDUTY.', ['secret']) : null
  }
  if (given && !/^[A-Za-z0-9]{32}$/.test(given)) {
    refuse('INVALID_INPUT', "secret must be PagerDuty's integration key, which has 32 letters and digits.", ['secret'])
  }
  const kept = stored?.secret && originOf(stored.url) === originOf(url) ? stored.secret : null
  return given ?? kept ?? refuse('INVALID_INPUT', "secret must be given: PagerDuty's integration key.", ['secret'])
}

const isWebhook = (format: ChannelFormat) => format === 'JSON' || format === 'SLACK'

/** The channel as it would be, with what the input leaves out taken from the stored one. */
async function merged(caller: Caller, input: ChannelInput): Promise<{ channel: Channel; stored?: Channel }> {
  const given = parse(channelInput, input)
  const tenantId = homeIdOf(caller)
  const stored = await pushes.findChannelByName(caller.db, tenantId, given.name)
  const implied = given.url ? (isMailUrl(given.url) ? 'EMAIL' : 'JSON') : stored?.format
  const format = input.format ?? implied ?? 'JSON'
  const keepsUrl = stored && (stored.format === format || (isWebhook(stored.format) && isWebhook(format)))
  const usualUrl = keepsUrl ? stored.url : format === 'PAGERDUTY' ? PAGERDUTY_URL : null
  const url = given.url
    ? await checkUrl(caller, format, given.url)
    : (usualUrl ?? refuse('INVALID_INPUT', 'url must be given.', ['url']))
  const kinds = [...new Set(input.kinds ?? stored?.kinds)]
  checkKinds(format, kinds)
  const channel = {
    ...(stored ?? { id: newId('Channel'), name: given.name, tenantId, lastPushAt: null, lastError: null }),
    url,
    format,
    kinds,
    labels: given.labels ?? stored?.labels ?? [],
    secret: secretOf(format, url, given.secret, stored),
  }
  return { channel, stored }
}

const SETTINGS = ['format', 'url', 'secret', 'labels', 'kinds'] as const

const inAnyOrder = (value: unknown) => JSON.stringify([value].flat().sort())

export async function saveChannel(caller: Caller, input: ChannelInput) {
  const { channel: wanted, stored } = await merged(caller, input)
  const changedFields = SETTINGS.filter((field) => stored && inAnyOrder(stored[field]) !== inAnyOrder(wanted[field]))
  return { channel: input.dryRun ? wanted : await storeChannel(caller, wanted, stored), changedFields }
}

function storeChannel(caller: Caller, wanted: Channel, stored?: Channel): Promise<Channel> {
  return change(caller.db, 'save channel', async (tx) => {
    await lockHome(caller, tx)
    // The task first, as the recorder of its outcome locks that before the channel.
    const push = stored ? await pushes.redirectPush(tx, wanted) : 'none'
    const channel = await pushes.upsertChannel(tx, wanted)
    if (!stored) return channel
    const isBroken = channel.lastError !== null && push !== 'redirected'
    if (isBroken || push === 'dropped' || channel.secret !== stored.secret) await retellNotices(tx, channel.id)
    else await stirNotices(tx, channel.tenantId)
    // Only a push that arrives shows that a broken channel works again, so it is sent an empty one.
    if (isBroken) tx.changes.tasks.add(pushTask(channel, greeting(tx.now), tx.now))
    return channel
  })
}

export function deleteChannel(caller: Caller, { id }: { id: string }): Promise<Channel> {
  return caller.db.transaction(async (tx) => owned(caller, 'channel', await pushes.deleteChannel(tx, id)))
}
