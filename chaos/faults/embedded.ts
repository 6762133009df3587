import { existsSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Api } from '../load/api.ts'
import type { Random } from '../random.ts'
import { canLimitFileSize, limitFileSize } from '../rig/disk.ts'
import { ServerNode } from '../rig/server-node.ts'
import type { EmbeddedSite } from '../rig/site.ts'
import { sleep, waitFor } from '../wait.ts'
import { forwardJumpMs, freeze, nodeFault, receiverFaults, untilWritesFail } from './common.ts'
import type { Fault } from './fault.ts'
import { runnerFaults } from './runner.ts'

/** What a first start makes, in order, each with roughly how long it is until the next. */
const firstStartStages = Object.entries({ 'pgdata.init': 1500, pgdata: 400, 'admin-token': 5 })

/** Kills a first start in a new directory. The next start must serve, and its admin token must work. */
async function killFirstStart(site: EmbeddedSite, random: Random): Promise<boolean> {
  const dataDir = await mkdtemp(join(site.directory, 'first-start-'))
  const node = new ServerNode('a first start', `${dataDir}.log`, { CRONFIRE_DATA_DIR: dataDir })
  const [file, ms] = random.pick(firstStartStages)
  node.start()
  try {
    await waitFor(file, () => existsSync(join(dataDir, file)) || node.url, 2)
    await sleep(random.between(0, ms))
    const hit = node.url === null
    await node.end('SIGKILL')
    await node.ready()
    const token = await readFile(join(dataDir, 'admin-token'), 'utf8')
    await new Api([node], random, token.trim()).mutate('createPrincipal', { name: 'viewer', role: 'VIEWER' })
    await node.stop('SIGKILL')
    await rm(dataDir, { recursive: true })
    return hit
  } catch (error) {
    site.failures.push(`A first start in ${dataDir} was killed after it made ${file}, and did not recover: ${error}`)
    await node.stop('SIGKILL')
    return true
  }
}

export async function embeddedFaults(site: EmbeddedSite): Promise<Fault[]> {
  const { disk } = site

  // Only the database's owner can reach its clock, so that jumps between two starts.
  async function restartWithClock(node: ServerNode, ms: number): Promise<void> {
    await node.stop('SIGTERM')
    await site.shiftClock(ms)
    node.start()
  }

  const fullDisk = (name: string, fill: (pid: number) => Promise<void>, free: typeof fill) =>
    nodeFault(site, name, 2, async (node, random) => {
      const { pid = Number.NaN } = node
      node.mayEnd = true
      await fill(pid)
      const hit = await untilWritesFail(site, random)
      await free(pid)
      await node.ready()
      node.mayEnd = false
      return hit
    })

  const faults = [
    nodeFault(site, 'kill -9', 7, (node) => node.end('SIGKILL')),
    nodeFault(site, 'SIGSTOP and SIGCONT', 2, (node, random) => freeze(node, random.between(200, 3000))),
    nodeFault(site, 'clock jumps forward', 1, (node, random) => restartWithClock(node, forwardJumpMs(random))),
    nodeFault(site, 'clock jumps back', 1, (node, random) => restartWithClock(node, -random.between(3000, 6000))),
    {
      name: 'kill -9 during the first start',
      weight: 1,
      aim: (random: Random) => ({ part: 'first start', land: () => killFirstStart(site, random) }),
    },
    ...receiverFaults(site, 2),
    ...runnerFaults(site, 3),
  ]
  if (disk) faults.push(fullDisk('full disk', disk.fill, disk.free))
  else if (await canLimitFileSize()) {
    const limitTo = (bytes: number | 'unlimited') => (pid: number) => limitFileSize(pid, bytes)
    faults.push(fullDisk('file-size limit', limitTo(0), limitTo('unlimited')))
  }
  return faults
}
