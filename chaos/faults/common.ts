import type { Random } from '../random.ts'
import type { Misbehaviour } from '../rig/receiver.ts'
import type { ServerNode } from '../rig/server-node.ts'
import type { Site } from '../rig/site.ts'
import { sleep, waitFor, within } from '../wait.ts'
import { AIM_MS, type Fault } from './fault.ts'

/** A fault that strikes one serving node, and is over once that node is ready again. */
export function nodeFault(
  site: Site,
  name: string,
  weight: number,
  harm: (node: ServerNode, random: Random) => Promise<unknown>,
): Fault {
  return {
    name,
    weight,
    aim(random) {
      const node = random.pick(site.nodes)
      async function land() {
        await node.ready()
        const outcome = await harm(node, random)
        await node.ready()
        return outcome !== false
      }
      return { part: node.name, land }
    },
  }
}

export async function freeze(node: ServerNode, ms: number): Promise<void> {
  node.freeze(true)
  await sleep(ms)
  node.freeze(false)
}

export function receiverFaults({ receiver, nodes }: Site, weight: number): Fault[] {
  const names: Record<Misbehaviour, string> = {
    hang: 'receiver hangs',
    drip: 'receiver drips',
    reset: 'receiver resets',
    endless: 'receiver sends endless bodies',
  }
  return Object.entries(names).map(([misbehaviour, name]) => ({
    name,
    weight,
    aim: (random) => ({
      part: 'receiver',
      async land() {
        await waitFor('a node to send webhooks', () => nodes.some(({ url }) => url))
        const before = receiver.requests.length
        receiver.misbehaviour = misbehaviour as Misbehaviour
        const hit = await within(AIM_MS, () => receiver.requests.length > before)
        await sleep(random.between(100, 600))
        receiver.misbehaviour = null
        return hit
      },
    }),
  }))
}

/** Mostly seconds, and now and then past the minute after which an occurrence counts as missed. */
export const forwardJumpMs = (random: Random): number => random.between(1000, random.pick([5000, 5000, 20_000, 90_000]))

/** Keeps the disk full until a node has met a refused write, and a little longer. */
export async function untilWritesFail(site: Site, random: Random): Promise<boolean> {
  let hit = false
  for (const node of site.nodes) {
    node.onOutput = (text) => {
      hit ||= /No space left|too large|PostgreSQL aborted|ENOSPC|EFBIG/i.test(text)
    }
  }
  await within(AIM_MS, () => hit)
  await sleep(random.between(100, 1000))
  return hit
}
