import { SECOND, until } from '../../support/api.ts'
import { letPass } from '../../support/runs.ts'

/** Calls a secret URL, and gives the status of the answer. */
export async function call(url, body = undefined, method = body === undefined ? 'GET' : 'POST') {
  const response = await fetch(url, { method, body })
  await response.arrayBuffer()
  return response.status
}

export const urlOf = async (api, { id }) =>
  (await api.job(id, 'current { target { ... on PingTarget { url } } }')).current.target.url

/** A monitor whose first occurrence is in ten minutes. `at(seconds)` moves the clock to so long after that. */
export async function newMonitor(server, { everySeconds = 3600, graceSeconds = 300, api = server, ...more } = {}) {
  const first = Math.ceil(+server.now() / SECOND) * SECOND + 600 * SECOND
  const schedule = { interval: { everySeconds, startAt: new Date(first).toISOString() } }
  const job = await api.createJob({ schedule, target: { ping: { graceSeconds } }, ...more })
  const path = new URL(await urlOf(api, job)).pathname
  async function at(seconds) {
    await letPass(server, first + seconds * SECOND - +server.now())
    await until(async () => (await server.sql('SELECT FROM "Lineage" WHERE "dueAt" <= cronfire_now()')).length === 0)
    await letPass(server, 0)
  }
  return { ...job, at, ping: (suffix = '', body = undefined) => call(server.url + path + suffix, body) }
}
