import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { COMMAND, SECRET } from '../audit/commands.ts'
import type { Commands, LogChunk } from '../audit/evidence.ts'
import type { Site } from '../rig/site.ts'
import { within } from '../wait.ts'
import { STANDSTILL_MS } from './open-work.ts'
import type { Job, Operator } from './operator.ts'
import { Subscriber } from './subscriber.ts'

/** Real shell commands on a real runner, and a subscriber to their job's log. */
export async function startCommands(site: Site, operator: Operator) {
  const { api } = operator
  const { principal, token } = await api.mutate<{ principal: { id: string }; token: string }>(
    'createPrincipal',
    { name: 'runner', role: 'AGENT' },
    'principal { id } token',
  )
  const starts = join(site.directory, 'starts')
  await writeFile(starts, '')
  await site.runner.open(token)
  const env = [{ name: 'DSN', value: SECRET }]
  const [job] = (await operator.create([
    {
      name: 'shell',
      target: { command: { agentId: principal.id, command: COMMAND, directory: site.directory, env } },
      policy: { silenceTimeoutSeconds: 5, pauseAfterLosses: 0, overlap: 'ALLOW', maxAttempts: 1 },
      firstAt: site.now(),
      everySeconds: 2,
    },
  ])) as [Job]
  const follower = new Subscriber<LogChunk>(api, 'logAppended', 'fireId text', null, `id: "${job.id}"`)

  /** Call once the job is paused. */
  async function finish(): Promise<Commands> {
    await within(STANDSTILL_MS, () => site.runner.openCommands === 0)
    await site.runner.close()
    const query = `{ log(id: "${job.id}", last: 1) { chunks { cursor } } }`
    const [last] = (await api.query<{ log: { chunks: LogChunk[] } }>(query)).log.chunks
    await within(STANDSTILL_MS, () => follower.events.at(-1)?.cursor === last?.cursor)
    follower.close()
    const started = (await readFile(starts, 'utf8')).split('\n').filter(Boolean)
    return { lineageId: job.lineageId, started, followed: follower.events }
  }

  return { job, finish }
}
