import type { Random } from '../random.ts'
import type { DatabaseProxy, Loss } from '../rig/proxy.ts'
import { type PostgresSite, STALE_SECONDS } from '../rig/site.ts'
import { sleep, within } from '../wait.ts'
import { forwardJumpMs, freeze, nodeFault, receiverFaults, untilWritesFail } from './common.ts'
import { AIM_MS, type Fault } from './fault.ts'
import { runnerFaults } from './runner.ts'

const HOUR = 3_600_000

/** Either a hiccup, or long enough for the other nodes to take over. */
const silenceMs = (random: Random) => random.pick([0, 0, (STALE_SECONDS + 1) * 1000]) + random.between(200, 1200)

async function lose(proxy: DatabaseProxy, loss: Loss, random: Random): Promise<boolean> {
  const count = random.between(1, 3)
  proxy.losses = Array(count).fill(loss)
  await within(AIM_MS, () => proxy.losses.length === 0)
  return proxy.losses.splice(0).length < count
}

export function postgresFaults(site: PostgresSite): Fault[] {
  const { postgres, disk } = site

  const linkFault = (name: string, weight: number, harm: (proxy: DatabaseProxy, random: Random) => Promise<unknown>) =>
    nodeFault(site, name, weight, (node, random) => harm(site.proxyOf(node), random))

  const databaseFault = (name: string, weight: number, harm: (random: Random) => Promise<unknown>): Fault => ({
    name,
    weight,
    aim: (random) => ({ part: 'database', land: async () => (await harm(random)) !== false }),
  })

  const faults = [
    nodeFault(site, 'kill -9 of a node', 10, (node) => node.end('SIGKILL')),
    nodeFault(site, 'SIGTERM of a node', 2, (node) => node.end('SIGTERM')),
    nodeFault(site, 'SIGSTOP and SIGCONT', 7, (node, random) => freeze(node, silenceMs(random))),
    linkFault('connections cut', 8, async (proxy, random) => {
      proxy.refusing = true
      const hit = proxy.cut() > 0
      await sleep(random.pick([0, 0, silenceMs(random)]))
      proxy.refusing = false
      return hit
    }),
    linkFault('connections stalled', 3, async (proxy, random) => {
      proxy.stall(true)
      await sleep(silenceMs(random))
      proxy.stall(false)
    }),
    linkFault('cut before a commit', 4, (proxy, random) => lose(proxy, 'commit', random)),
    linkFault("cut before a commit's reply", 12, (proxy, random) => lose(proxy, 'reply', random)),
    databaseFault('crash of PostgreSQL', 3, async (random) => {
      await postgres.crash()
      await sleep(random.between(0, 1000))
      await postgres.restart()
    }),
    databaseFault('clock jumps forward', 4, (random) => site.shiftClock(forwardJumpMs(random))),
    // Nothing is due until the clock has caught up, so most of the jump is soon made good.
    databaseFault('clock jumps back', 3, async (random) => {
      const ms = random.between(1000, random.pick([5000, HOUR]))
      await site.shiftClock(-ms)
      await sleep(random.between(300, 1200))
      await site.shiftClock(ms - random.between(0, 1000))
    }),
    ...receiverFaults(site, 3),
    ...runnerFaults(site, 4),
  ]
  if (!disk) return faults
  const fullDisk = databaseFault('full disk', 2, async (random) => {
    await disk.fill()
    const hit = await untilWritesFail(site, random)
    await disk.free()
    // With no room for its log, PostgreSQL shuts down.
    await site.withSql((sql) => sql.query('CHECKPOINT')).catch(() => postgres.crash().then(postgres.restart))
    return hit
  })
  return [...faults, fullDisk]
}
