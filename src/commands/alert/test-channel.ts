import { secretsOf } from '../../domain/access/secrets.ts'
import { TEST_RESOLVE, TEST_TRIGGER } from '../../domain/alert/page.ts'
import { bodiesOfPage, greeting, pushOf } from '../../domain/alert/push.ts'
import { newId } from '../../domain/ids.ts'
import type { Channel, Push } from '../../domain/model.ts'
import { found } from '../../domain/refusal.ts'
import type { Attempt } from '../../domain/task/attempt.ts'
import { SECOND } from '../../domain/time.ts'
import { retellNotices } from '../../store/alert/notices.ts'
import { change } from '../../store/change.ts'
import { readCluster } from '../../store/cluster/cluster.ts'
import { findChannels } from '../../store/rows.ts'
import { findSigners } from '../../store/tenant/tenants.ts'
import { sendMail } from '../../targets/mail/send-mail.ts'
import { createWebhookSender } from '../../targets/webhook/sender.ts'
import { type Caller, owned } from '../caller.ts'

const TIMEOUT_MS = 10 * SECOND

async function sendOnce(caller: Caller, channel: Channel, bodies: Push['bodies']): Promise<Attempt> {
  const { db, settings } = caller
  const { tenantId } = channel
  const { url, body } = found(pushOf(channel, bodies), 'channel')
  const request = { id: newId('Push'), url, body, timeoutMs: TIMEOUT_MS }
  if (channel.format === 'EMAIL') return sendMail(settings, { ...request, tenantId })
  const signer = tenantId ? found((await findSigners(db, [tenantId]))[0], 'channel') : await readCluster(db)
  const signing = { secrets: secretsOf(signer, db.clock.now()), timestampMs: Date.now() }
  const sender = createWebhookSender(tenantId ? caller.tenantGuard : caller.guard, settings)
  return sender.send({ ...request, ...signing, method: 'POST', headers: [] }).outcome.finally(sender.close)
}

/** Makes one try at once, outside the channel's queue, and gives the channel with its outcome. */
export async function testChannel(caller: Caller, { id }: { id: string }): Promise<Channel> {
  const { db } = caller
  const channel = owned(caller, 'channel', (await findChannels(db, [id]))[0])
  let attempt = await sendOnce(caller, channel, { ...greeting(db.clock.now()), ...bodiesOfPage(TEST_TRIGGER) })
  if (channel.format === 'PAGERDUTY' && attempt.kind === 'success') {
    attempt = await sendOnce(caller, channel, bodiesOfPage(TEST_RESOLVE))
  }
  const tested = { ...channel, lastError: attempt.kind === 'success' ? null : attempt.error }
  await change(db, 'test channel', async (tx) => {
    tx.changes.channels.change(tested)
    if (channel.lastError && !tested.lastError) await retellNotices(tx, id)
  })
  return tested
}
