import { expect, test } from 'vitest'
import { recoverDelivery } from '../../../src/domain/task/delivery.ts'
import { change } from '../../../src/store/change.ts'
import { lockTaskWork } from '../../../src/store/task/work.ts'
import { until } from '../../support/api.ts'
import { startCleanServer, startSilentReceiver, webhook } from '../../support/jobs.ts'
import { finished, runNow } from '../../support/runs.ts'
import { signIn } from '../../support/tenants.ts'

/** Does what another node does when it takes this one for dead. */
const takeOver = (server) =>
  change(server.app.services.db, 'recover', async (tx) => {
    const { works } = await lockTaskWork(tx, await tx.query('SELECT id, "lineageId" FROM "Task"'), () => true)
    for (const work of works) recoverDelivery(tx.changes, work, true)
  })

test.each([
  ['a plain job', {}],
  ['a job in a pool', { policy: { pool: 'db' } }],
  ['a tenant’s job', { tenant: 'ada' }],
])(
  'a node that was taken for dead stores no outcome for %s, whose next try still waits',
  async (_, { policy, tenant }) => {
    const [server, receiver] = [
      await startCleanServer({ tenantWebhookAllow: ['127.0.0.1'] }),
      await startSilentReceiver(),
    ]
    await server.mutate('savePool', { name: 'db', maxRunning: 1 })
    await server.mutate('saveTenantDefaults', { allowedTargets: ['WEBHOOK'] })
    const owner = tenant ? await signIn(server, tenant) : server
    const fire = await runNow(owner, await owner.createJob({ target: webhook(receiver.url), policy }))
    const first = await receiver.request(0)
    await server.mutate('setSchedulerSuspended', { suspended: true })

    await takeOver(server)
    first.response.writeHead(400).end()
    await until(() => server.app.engine.dispatcher.leased.size === 0)
    expect(await owner.fire(fire.id)).toMatchObject({ status: 'RUNNING' })

    await server.mutate('setSchedulerSuspended', { suspended: false })
    ;(await receiver.request(1)).response.end()
    await finished(owner, fire)
    expect((await owner.fire(fire.id, 'attempts { status }')).attempts).toEqual([
      { status: 'UNKNOWN' },
      { status: 'SUCCESS' },
    ])
  },
)
