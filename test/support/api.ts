import { createClient } from 'graphql-ws'
import { expect, onTestFinished, vi } from 'vitest'
import WebSocket from 'ws'

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000]

/** Waits until `condition` gives something truthy, and returns that. */
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 20 })

/** Waits until `assertions` no longer throws, and returns what it returns. */
export const eventually = (assertions) => vi.waitFor(assertions, { timeout: 30_000, interval: 20 })

export const JOB = `id lineageId version name dedupeKey labels status enabled nextFireAt maxRuns expiresAt runCount
  consecutiveFailures consecutiveSkips firstLossAt cancellationReason replacesCronJobId availableActions`
export const RESULT = 'status source reason summary output'
export const FIRE = `id scheduledFor manual missedOccurrences status startedAt finishedAt messageId workflowRunId
  cronJob { id } delivery { status attempts lastError } result { ${RESULT} } lateResult { ${RESULT} }`

/** The public API as one token sees it. `target.url` is read on each call, as a restart may change it. */
export function apiOf(target, token, tenant = undefined) {
  const headers = {
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
    ...(tenant !== undefined && { 'cronfire-tenant': tenant }),
  }

  /** The whole response, errors and all. */
  async function raw(query, variables = {}) {
    const response = await fetch(`${target.url}/graphql`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ query, variables }),
    })
    return response.json()
  }

  async function query(text, variables = {}) {
    const { data, errors } = await raw(text, variables)
    expect(errors).toBeUndefined()
    return data
  }

  const inputTypes = {
    approveConfirmation: 'DecideConfirmationInput',
    rejectConfirmation: 'DecideConfirmationInput',
    stopFire: 'FireActionInput',
    retryFire: 'FireActionInput',
  }

  /** A mutation's payload, with its userErrors. */
  async function attempt(name, input, selection = '') {
    const type = inputTypes[name] ?? `${name[0].toUpperCase()}${name.slice(1)}Input`
    const text = `mutation($input: ${type}!) { ${name}(input: $input) { ${selection} userErrors { code message field } } }`
    return (await query(text, { input }))[name]
  }

  /** The payload of a mutation that must not be refused. */
  async function mutate(name, input, selection = '') {
    const payload = await attempt(name, input, selection)
    expect(payload.userErrors).toEqual([])
    return payload
  }

  /** Collects a subscription's results over a real WebSocket: `events` (the root field's values) and `errors`. */
  function subscribe(text, variables = {}, options = {}) {
    const client = createClient({
      url: () => `${target.url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: token && { authorization: `Bearer ${token}`, tenant },
      retryAttempts: 0,
      ...options,
    })
    const subscription = {
      events: [],
      errors: [],
      ended: false,
      close: () => Promise.resolve(client.dispose()).catch(() => {}),
    }
    client.subscribe(
      { query: text, variables },
      {
        next({ data, errors = [] }) {
          if (data) subscription.events.push(Object.values(data)[0])
          subscription.errors.push(...errors)
        },
        error(error) {
          subscription.errors.push(...[error].flat())
          subscription.ended = true
        },
        complete() {
          subscription.ended = true
        },
      },
    )
    onTestFinished(subscription.close)
    return subscription
  }

  const approve = (id) => mutate('approveConfirmation', { id }, `cronJob { ${JOB} } fire { ${FIRE} }`)

  return {
    token,
    /** The same token with the header that names a tenant. */
    inTenant: (key) => apiOf(target, token, key),
    raw,
    query,
    attempt,
    mutate,
    subscribe,
    approve,
    /** Requests a confirm-gated mutation and approves it. */
    confirm: async (name, input) => approve((await mutate(name, input, 'confirmation { id }')).confirmation.id),
    /** By default an hourly job that stores a message. */
    async createJob(job = {}) {
      const defaults = {
        name: 'job',
        schedule: { interval: { everySeconds: 3600 } },
        target: { message: { conversationId: 'room', text: 'hello' } },
      }
      return (await mutate('createCronJob', { job: { ...defaults, ...job } }, `cronJob { ${JOB} }`)).cronJob
    },
    job: async (id, selection = JOB) =>
      (await query(`query($id: ID!) { cronJob(id: $id) { ${selection} } }`, { id })).cronJob,
    fire: async (id, selection = FIRE) =>
      (await query(`query($id: ID!) { fire(id: $id) { ${selection} } }`, { id })).fire,
    /** The newest 100 fires of a job's lineage, oldest first. */
    async fires(id, selection = FIRE) {
      const { cronJob } = await query(
        `query($id: ID!) { cronJob(id: $id) { fires(first: 100) { nodes { ${selection} } } } }`,
        { id },
      )
      return cronJob.fires.nodes.reverse()
    },
    eventCursor: async () => (await query('{ eventCursor }')).eventCursor,
    /** Makes a principal, and returns the API as it sees it, with its `id`. */
    async principal(role, more = {}) {
      const made = await mutate(
        'createPrincipal',
        { name: role.toLowerCase(), role, ...more },
        'principal { id } token',
      )
      return { id: made.principal.id, ...apiOf(target, made.token) }
    },
  }
}
