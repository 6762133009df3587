import { randomUUID } from 'node:crypto'
import type { Answered } from '../audit/calls.ts'
import type { Random } from '../random.ts'
import type { Site } from '../rig/site.ts'
import { PATIENCE_MS, sleep } from '../wait.ts'
import { workflowOf } from './jobs.ts'
import type { JobPlan, Operator } from './operator.ts'

const EVERY_SECONDS = 3

/** Webhooks whose receiver calls back, and monitors: three that are pinged, and one that never is. */
export async function startCalls(site: Site, operator: Operator, random: Random) {
  const { api } = operator
  const answered: Answered[] = []
  const plan = (name: string, target: object, policy = {}): JobPlan => ({
    name,
    target,
    policy: { silenceTimeoutSeconds: 5, pauseAfterLosses: 0, ...policy },
    firstAt: site.now() + random.between(0, 1000),
    everySeconds: EVERY_SECONDS,
  })
  const callback = { webhook: { url: `${site.receiver.url}/accept`, timeoutSeconds: 2, callback: true } }
  const step = await workflowOf(api, 'called back', { first: callback, second: callback })
  const webhooks = await operator.create([
    ...['ALLOW', 'SKIP', 'QUEUE', 'REPLACE'].map((overlap) => plan(`callback, ${overlap}`, callback, { overlap })),
    plan('callback steps', step),
  ])
  const monitors = await operator.create([1, 2, 3, 4].map((n) => plan(`monitor ${n}`, { ping: { graceSeconds: 4 } })))

  /** As `curl --retry` behind a load balancer. Says whether the call was taken. */
  async function call(url: string, suffix: string, body = ''): Promise<boolean> {
    for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(200)) {
      const node = api.pickUrl()
      const request = { method: 'POST', body, signal: AbortSignal.timeout(PATIENCE_MS) }
      const response = node && (await fetch(new URL(new URL(url).pathname + suffix, node), request).catch(() => null))
      if (!response) continue
      const message = await response.text().catch(() => '')
      if (response.ok || response.status === 410) return response.ok
      if (response.status !== 503 && response.status !== 429) api.note([{ message }])
    }
    throw new Error('No node answered a call')
  }

  const seen = new Set<string>()
  const working: Promise<void>[] = []
  let read = 0

  /** At once, which may beat the reply; after a while; or only after the silence has been judged. */
  async function callBack(id: string, url: string): Promise<void> {
    if (random.between(0, 1)) await call(url, '/log', 'working')
    await sleep(random.pick([0, 0, 300, 300, 1000, 2000, 6000]))
    const proof = `done ${id}`
    if (await call(url, '', proof)) answered.push({ id, proof })
    if (random.between(0, 3) === 0) await call(url, '', proof)
  }

  /** The receiver drops a repeated request, as the docs advise. */
  async function takeRequests(): Promise<void> {
    for (const { id, body, accepted } of site.receiver.requests.slice(read)) {
      read++
      const url = accepted && body.includes('"callbackUrl"') && JSON.parse(body).data.callbackUrl
      if (!url || seen.has(id)) continue
      seen.add(id)
      working.push(callBack(id, url))
    }
    await sleep(20)
  }

  const query = 'query($id: ID!) { cronJob(id: $id) { target { ... on PingTarget { url } } } }'
  const pingers = monitors.slice(1).map(async ({ id, lineageId }) => {
    const { cronJob } = await api.query<{ cronJob: { target: { url: string } } }>(query, { id })
    return async () => {
      const rid = randomUUID()
      await sleep(random.between(1000, 2000 * EVERY_SECONDS - 1000))
      if (random.between(0, 1)) await call(cronJob.target.url, `/start?rid=${rid}`)
      if (await call(cronJob.target.url, `?rid=${rid}`, `ran ${rid}`))
        answered.push({ id: lineageId, proof: `ran ${rid}` })
    }
  })

  return {
    jobs: [...webhooks, ...monitors],
    pingers: await Promise.all(pingers),
    takeRequests,
    finish: () => Promise.all(working).then(() => answered),
  }
}
