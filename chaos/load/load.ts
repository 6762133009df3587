import type { FireTransition, NotificationEvent, Witnessed } from '../audit/evidence.ts'
import type { Random } from '../random.ts'
import { ADMIN_TOKEN, type Site } from '../rig/site.ts'
import { sleep, within } from '../wait.ts'
import { Agent } from './agent.ts'
import { Api, unless } from './api.ts'
import { makeTargets, steadyJobs } from './jobs.ts'
import { type Job, Operator } from './operator.ts'
import { Subscriber } from './subscriber.ts'

/** How long after the last fault all that was open must have ended. */
const SETTLE_MS = 90_000
const STEP_MS = 150

/** Repeats steps side by side. The function that it returns stops them, and throws if one did. */
function repeat(...steps: (() => Promise<unknown>)[]): () => Promise<unknown> {
  let stopped = false
  const done = Promise.all(
    steps.map(async (step) => {
      while (!stopped) await step()
    }),
  )
  done.catch(() => {})
  return () => {
    stopped = true
    return done
  }
}

/** The ids of fires and runs that were due by `until` and are still open. */
async function openWork(api: Api, until: number): Promise<string[]> {
  type Page<Node> = { nodes: Node[] }
  type Open = { id: string; fire?: { scheduledFor: string } }
  const { fires, workflowRuns } = await api.query<Record<'fires' | 'workflowRuns', Page<Open>>>(
    `query($until: DateTime) {
      fires(last: 100, filter: { status: [PENDING, RUNNING], until: $until }) { nodes { id } }
      workflowRuns(last: 100, filter: { status: [PENDING, RUNNING] }) { nodes { id fire { scheduledFor } } } }`,
    { until: new Date(until).toISOString() },
  )
  const runs = workflowRuns.nodes.filter(({ fire }) => Date.parse(fire?.scheduledFor ?? '') < until)
  return [...fires.nodes, ...runs].map(({ id }) => id)
}

/** Puts a site under steady load: jobs on every kind of target, an operator, an agent and two subscribers. */
export async function startLoad(site: Site, random: Random) {
  const api = new Api(site.nodes, random, ADMIN_TOKEN)
  const { eventCursor } = await api.query<{ eventCursor: string }>('{ eventCursor }')
  const fires = new Subscriber<FireTransition>(
    api,
    'fireStatusChanged',
    'from to resultStatus fire { id }',
    eventCursor,
  )
  const news = new Subscriber<NotificationEvent>(
    api,
    'notificationCreated',
    'notification { id fire { id } }',
    eventCursor,
  )
  const { principal, token } = await api.mutate<{ principal: { id: string }; token: string }>(
    'createPrincipal',
    { name: 'agent', role: 'AGENT' },
    'principal { id } token',
  )
  const targets = await makeTargets(api, site.receiver.url, principal.id)
  const operator = new Operator(api)
  const agent = new Agent(api.as(token), random)
  const steady = await operator.create(steadyJobs(targets, site.now()))
  const once = new Set<string>()
  let named = 0

  const plan = (everySeconds: number | null) => ({
    name: `job ${named++}`,
    target: random.pick(Object.values(targets)),
    policy: { silenceTimeoutSeconds: 5, maxAttempts: 3 },
    firstAt: site.now() + random.between(200, 1500),
    everySeconds,
  })

  async function addOnceJob(): Promise<void> {
    // Its time may pass before a node takes it.
    const jobs = await operator.create([plan(null)]).catch(unless('NO_FUTURE_OCCURRENCE'))
    for (const { lineageId } of jobs ?? []) once.add(lineageId)
    await sleep(3 * STEP_MS)
  }

  async function replaceSteadyJob(): Promise<void> {
    const index = random.between(0, steady.length - 1)
    const job = steady[index] as Job
    steady[index] = await operator.rename(job, `job ${named++}`)
    await sleep(2 * STEP_MS)
  }

  async function liveOneLife(): Promise<void> {
    let [job] = (await operator.create([plan(1)])) as [Job]
    await sleep(random.between(0, 2000))
    job = await operator.setEnabled(job, false)
    await operator.runNow(job)
    job = await operator.setEnabled(job, true)
    await sleep(random.between(0, 2000))
    await operator.cancel(await operator.rename(job, `job ${named++}`))
  }

  const stopOperating = repeat(addOnceJob, replaceSteadyJob, liveOneLife, liveOneLife)
  const stopAgent = repeat(...[false, false, true, true].map((commands) => () => agent.takeTurn(commands)))

  /** Waits for what the jobs owe up to `horizon`, and returns what stayed open. Nothing is done to help it end. */
  async function settle(horizon: number): Promise<string[]> {
    const unserved = steady.map(({ id }) => id)
    const isServed = async () => {
      for (; unserved.length > 0; unserved.pop()) {
        const { cronJob } = await api.query<{ cronJob: { nextFireAt: string } }>(
          'query($id: ID!) { cronJob(id: $id) { nextFireAt } }',
          { id: unserved.at(-1) },
        )
        if (Date.parse(cronJob.nextFireAt) <= horizon) return false
      }
      return true
    }
    await within(SETTLE_MS, async () => (await isServed()) && (await openWork(api, horizon)).length === 0, 500)
    return openWork(api, horizon)
  }

  /** The feed has one order, so a subscriber that has heard of a last loss has been sent all before it. */
  async function flushSubscribers(): Promise<void> {
    const [job] = (await operator.create([{ ...plan(3600), target: targets.refused, firstAt: site.now() }])) as [Job]
    const id = await operator.runNow(await operator.setEnabled(job, false))
    const heard = () =>
      fires.events.findLast(({ fire, to }) => fire.id === id && to === 'FINISHED') &&
      news.events.findLast(({ notification }) => notification.fire?.id === id)
    await within(SETTLE_MS, heard, 100)
  }

  async function finish(): Promise<Witnessed> {
    await stopOperating()
    const timetables = [...operator.timetables.values()]
    const horizon = Math.max(site.now(), ...timetables.map(({ firstAt, everyMs }) => (everyMs ? 0 : firstAt + 1)))
    const unending = new Set([...once, ...steady.map(({ lineageId }) => lineageId)])
    for (const timetable of timetables) if (unending.has(timetable.lineageId)) timetable.owedUntil = horizon
    await sleep(horizon - site.now() + 1)
    const stuck = await settle(horizon)
    for (const job of steady) await operator.setEnabled(job, false)
    await within(SETTLE_MS, async () => (await openWork(api, site.now())).every((id) => stuck.includes(id)), 250)
    await stopAgent()
    await flushSubscribers()
    fires.close()
    news.close()
    return {
      acknowledged: [...operator.acknowledged, ...agent.acknowledged],
      timetables: [...operator.timetables.values()],
      stuck,
      claimed: agent.claimed,
      transitions: fires.events,
      notificationEvents: news.events,
    }
  }

  return { finish, oddReplies: api.oddReplies, transitions: fires.events }
}

export type Load = Awaited<ReturnType<typeof startLoad>>
