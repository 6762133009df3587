import { restartWatch } from '../store/call/monitors.ts'
import * as cluster from '../store/cluster/cluster.ts'
import { restartWaits } from '../store/task/claims.ts'
import { newSigningSecret } from '../targets/webhook/signature.ts'
import { type Caller, homeIdOf } from './caller.ts'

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
    if (!suspended && (await cluster.readCluster(tx)).suspended) {
      await restartWaits(tx)
      await restartWatch(tx)
    }
    await cluster.setSuspended(tx, suspended)
  })
  await db.hint('everything')
}
