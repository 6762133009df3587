import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import type { Alerts, ListedIncident } from '../audit/evidence.ts'
import { checkHeard } from '../audit/incidents.ts'
import { within } from '../wait.ts'
import type { Api } from './api.ts'

/** Messages are a minute apart, and their news gathers for two at most. */
const TOLD_WITHIN_MS = 200_000

const INCIDENTS = `query($after: String) {
  incidents(first: 100, after: $after) {
    nodes { id kind losses ending cronJob { lineageId tenant { id } } }
    pageInfo { hasNextPage endCursor }
  }
}`

interface Page {
  nodes: (Omit<ListedIncident, 'lineageId'> & { kind: string; cronJob: { lineageId: string; tenant: unknown } })[]
  pageInfo: { hasNextPage: boolean; endCursor: string }
}

/** The service's own, apart from those that only ran long. */
async function listIncidents(api: Api, after?: string): Promise<ListedIncident[]> {
  const { nodes, pageInfo } = (await api.query<{ incidents: Page }>(INCIDENTS, { after })).incidents
  const own = nodes.filter(({ kind, cronJob }) => kind === 'LOSS' && !cronJob.tenant)
  const rest = pageInfo.hasNextPage ? await listIncidents(api, pageInfo.endCursor) : []
  return [
    ...own.map(({ id, losses, ending, cronJob }) => ({ id, losses, ending, lineageId: cronJob.lineageId })),
    ...rest,
  ]
}

/** Listens as Slack and as PagerDuty would. Each refuses every third request, and notes a repeated push once. */
export async function startAlerts(api: Api) {
  const alerts: Alerts = { incidents: [], messages: [], events: [] }
  const taken = new Set<unknown>()
  let requests = 0
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => null)) as (Alerts['events'][number] & { text: string }) | null
    if (!body || ++requests % 3 === 0) return void response.writeHead(429).end()
    const id = request.headers['webhook-id']
    if (!taken.has(id) && request.url === '/slack') alerts.messages.push(body.text)
    else if (!taken.has(id)) alerts.events.push({ event_action: body.event_action, dedup_key: body.dedup_key })
    taken.add(id)
    response.writeHead(202).end()
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const channels: { id: string }[] = []
  for (const input of [
    { name: 'slack', url: `${url}/slack`, format: 'SLACK' },
    { name: 'pager', url: `${url}/pager`, format: 'PAGERDUTY', secret: 'k'.repeat(32) },
  ]) {
    const filtered = { ...input, kinds: ['LOSS', 'RECOVERY'] }
    channels.push((await api.mutate<{ channel: { id: string } }>('saveChannel', filtered, 'channel { id }')).channel)
  }

  /** Call once no job fires any more. Deleting the channels leaves no push as an open task. */
  return async function finish(): Promise<Alerts> {
    const isAllHeard = async () => {
      alerts.incidents = await listIncidents(api)
      return [...checkHeard(alerts)].length === 0
    }
    // PagerDuty takes one event at a time, and after a long run there are hundreds of alerts to resolve.
    for (let [before, isDone] = [-1, false]; !isDone && taken.size > before; ) {
      before = taken.size
      isDone = await within(TOLD_WITHIN_MS, isAllHeard, 1000)
    }
    for (const channel of channels) await api.mutate('deleteChannel', channel)
    server.close()
    return alerts
  }
}
