import { z } from 'zod'
import { pushTask } from '../domain/alert/push.ts'
import { newId } from '../domain/ids.ts'
import type { Channel } from '../domain/model.ts'
import { httpUrl } from '../spec/values.ts'
import * as pushes from '../store/alert/pushes.ts'
import { change } from '../store/change.ts'
import * as cluster from '../store/cluster/cluster.ts'
import { restartWaits } from '../store/task/claims.ts'
import { requireReachable } from '../targets/webhook/check.ts'
import { newSigningSecret } from '../targets/webhook/signature.ts'
import { type Caller, homeIdOf, lockHome, owned } from './caller.ts'
import { parse, text } from './inputs/parse.ts'

const channelInput = z.object({ name: text(255), url: httpUrl })

export async function saveChannel(caller: Caller, input: { format?: Channel['format'] | null }): Promise<Channel> {
  const { name, url } = parse(channelInput, input)
  await requireReachable(caller, url)
  const given = { id: newId('Channel'), name, url, format: input.format ?? 'JSON', tenantId: homeIdOf(caller) }
  const { db } = caller
  const channel = await db.transaction(async (tx) => {
    await lockHome(caller, tx)
    return pushes.upsertChannel(tx, given)
  })
  await change(db, 'save channel', async (tx) => {
    await lockHome(caller, tx)
    if ((await pushes.redirectPush(tx, channel)) || !channel.lastError) return
    // Only a push that arrives shows that a broken channel works again, so it is sent an empty one.
    tx.changes.tasks.add(pushTask(channel, { listed: [], total: 0, unlisted: [] }, tx.now))
  })
  return channel
}

export function deleteChannel(caller: Caller, { id }: { id: string }): Promise<Channel> {
  return caller.db.transaction(async (tx) => owned(caller, 'channel', await pushes.deleteChannel(tx, id)))
}

export async function rotateSigningSecret(caller: Caller): Promise<string> {
  const { db } = caller
  const secret = newSigningSecret()
  await cluster.rotateSigningSecret(db, homeIdOf(caller), secret)
  await db.hint('secrets')
  return secret
}

export async function setSchedulerSuspended({ db }: Caller, suspended: boolean): Promise<void> {
  await db.transaction(async (tx) => {
    // No agent could claim meanwhile. The cluster's row is written last, as every commit with events waits for it.
    if (!suspended && (await cluster.readCluster(tx)).suspended) await restartWaits(tx)
    await cluster.setSuspended(tx, suspended)
  })
  await db.hint('everything')
}
