import { apiOf, until } from './api.ts'
import { createJobs } from './jobs.ts'
import { yearly } from './runs.ts'

/** Issues a token, and returns the API as it sees it, with its principal's `id`. */
export async function signIn(server, tenant, role = 'EDITOR', more = {}) {
  const { token, principal } = await server.mutate('issueToken', { tenant, role, ...more }, 'token principal { id }')
  return { id: principal.id, ...apiOf(server, token) }
}

/** Makes `count` jobs that are due in a minute, and then not for a year. */
export const jobsDueSoon = (server, api, count, job) =>
  createJobs(api, Array(count).fill({ schedule: yearly(server), ...job }))

export const untilFires = (server, count) => until(async () => (await server.sql('SELECT FROM "Fire"')).length >= count)

export const untilErased = (server) =>
  until(async () => (await server.sql('SELECT FROM "Tenant" WHERE key IS NULL')).length === 0)
