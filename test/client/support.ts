import { onTestFinished } from 'vitest'
import { until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { startServer } from '../support/server.ts'

/** A server that keeps its port across restarts, an agent, and ways to make and follow that agent's fires. */
export async function serverWithAgent(options = {}) {
  const server = await startServer({ port: await freePort(), ...options })
  const agent = await server.principal('AGENT')

  async function runNow({ id }) {
    const { version } = await server.job(id)
    return (await server.confirm('runCronJobNow', { id, expectedVersion: version })).fire
  }
  const agentJob = ({ payload = undefined, ...job } = {}) =>
    server.createJob({ target: { agent: { agentId: agent.id, message: 'work', payload } }, ...job })

  return {
    server,
    agent,
    access: { url: server.url, token: agent.token },
    agentJob,
    runNow,
    fireAgentJob: async (job = {}) => runNow(await agentJob(job)),
    /** Waits until a field of the fire is set, and returns it. */
    awaitField: ({ id }, field, selection = undefined) => until(async () => (await server.fire(id, selection))[field]),
  }
}

export function stoppedAfterTest(agent) {
  onTestFinished(() => agent.endCommands?.() ?? agent.stop({ graceSeconds: 0 }))
  return agent
}

/** Heartbeats come every third of the silence timeout, so this makes them quick while a slow machine still keeps up. */
export const QUICK_HEARTBEATS = { silenceTimeoutSeconds: 6 }
