import assert from 'node:assert/strict'
import { request } from 'undici'
import type { Job } from './jobs.ts'
import { chunks } from './numbers.ts'

export interface Endpoint {
  /** Such as http://127.0.0.1:4000 */
  url: string
  token: string
}

export const REFUSALS = 'userErrors { code field message }'

/** The value of an operation's one root field. Throws on errors and user errors. */
export async function call<T = unknown>({ url, token }: Endpoint, query: string, variables: object = {}) {
  const response = await request(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
    body: JSON.stringify({ query, variables }),
  })
  const { data, errors } = (await response.body.json()) as {
    data?: Record<string, T & { userErrors?: unknown[] }>
    errors?: unknown[]
  }
  const [value] = Object.values(data ?? {})
  const problem = errors?.[0] ?? value?.userErrors?.[0]
  if (problem) assert.fail(`${JSON.stringify(problem)} from ${query}`)
  return value as T
}

/** Calls the mutation `field`, whose input type is named after it unless `type` says otherwise. */
export function mutate<T = unknown>(endpoint: Endpoint, field: string, input: object, selection = '', type?: string) {
  const inputType = type ?? `${field.charAt(0).toUpperCase()}${field.slice(1)}Input`
  const query = `mutation($input: ${inputType}!) { ${field}(input: $input) { ${selection} ${REFUSALS} } }`
  return call<T>(endpoint, query, { input })
}

export const jobInput = ({ name, expression, timezone, origin, path }: Job) => ({
  name,
  schedule: { cron: { expression, timezone } },
  target: { webhook: { url: origin + path } },
})

/** Returns the new jobs' ids. */
export async function createJobs(endpoint: Endpoint, inputs: object[]) {
  const ids: string[] = []
  for (const jobs of chunks(inputs, 1000)) {
    const created = await mutate<{ cronJobs: { id: string }[] }>(
      endpoint,
      'createCronJobs',
      { jobs },
      'cronJobs { id }',
    )
    ids.push(...created.cronJobs.map(({ id }) => id))
  }
  assert.equal(ids.length, inputs.length)
  return ids
}

export async function countSuccesses(endpoint: Endpoint) {
  const query = '{ statistics { total { success } } }'
  return (await call<{ total: { success: number } }>(endpoint, query)).total.success
}

/** Pages through a connection, such as `fires` with `filter: { manual: true }`. */
export async function listNodes<Node>(endpoint: Endpoint, field: string, argument: string, selection: string) {
  type Page = { nodes: Node[]; pageInfo: { hasNextPage: boolean; endCursor: string } }
  const query = `query($after: String) {
    ${field}(${argument}, first: 100, after: $after) { nodes { ${selection} } pageInfo { hasNextPage endCursor } }
  }`
  const nodes: Node[] = []
  let page: Page | undefined
  do {
    page = await call<Page>(endpoint, query, { after: page?.pageInfo.endCursor })
    nodes.push(...page.nodes)
  } while (page.pageInfo.hasNextPage)
  return nodes
}

export const countNodes = async (endpoint: Endpoint, field: string, argument: string) =>
  (await listNodes(endpoint, field, argument, 'id')).length

export async function createAgent(endpoint: Endpoint) {
  type Created = { principal: { id: string }; token: string }
  const input = { name: 'worker', role: 'AGENT' }
  const { principal, token } = await mutate<Created>(endpoint, 'createPrincipal', input, 'principal { id } token')
  return { id: principal.id, url: endpoint.url, token }
}

export interface JobVersion {
  id: string
  version: number
}

/** Asks for a confirm-gated action and approves it. */
export async function confirmed(endpoint: Endpoint, field: 'runCronJobNow' | 'cancelCronJob', job: JobVersion) {
  const input = { id: job.id, expectedVersion: job.version }
  const { confirmation } = await mutate<{ confirmation: { id: string } }>(endpoint, field, input, 'confirmation { id }')
  await mutate(endpoint, 'approveConfirmation', confirmation, '', 'DecideConfirmationInput')
}

export const setSuspended = (endpoint: Endpoint, suspended: boolean) =>
  mutate(endpoint, 'setSchedulerSuspended', { suspended })
