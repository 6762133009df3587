import type { Witnessed } from '../audit/evidence.ts'
import type { Random } from '../random.ts'
import { ADMIN_TOKEN, type Site } from '../rig/site.ts'
import { sleep } from '../wait.ts'
import { Agent } from './agent.ts'
import { startAlerts } from './alerts.ts'
import { Api, unless } from './api.ts'
import { startCalls } from './calls.ts'
import { startCommands } from './commands.ts'
import { followFeeds } from './feeds.ts'
import { startGraphs } from './graphs.ts'
import { makeTargets, steadyJobs, workflowOf } from './jobs.ts'
import { awaitBackfill, awaitEndings, awaitServed } from './open-work.ts'
import { type Job, Operator } from './operator.ts'
import { startPool } from './pool.ts'
import { templatedJob } from './templates.ts'
import { startTenants } from './tenants.ts'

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

/** Puts a site under steady load: jobs on every kind of target, an operator, an agent, subscribers and tenants. */
export async function startLoad(site: Site, random: Random) {
  const api = new Api(site.nodes, random, ADMIN_TOKEN)
  const feeds = await followFeeds(api)
  const finishAlerts = await startAlerts(api)
  const { principal, token } = await api.mutate<{ principal: { id: string }; token: string }>(
    'createPrincipal',
    { name: 'agent', role: 'AGENT' },
    'principal { id } token',
  )
  const targets = await makeTargets(api, site.receiver.url, principal.id)
  const operator = new Operator(api)
  const agent = new Agent(api.as(token), random)
  const tenants = await startTenants(site, operator, random)
  const pool = await startPool(api, targets, site.now())
  const steady = [...(await operator.create([...steadyJobs(targets, site.now()), ...pool.jobs])), ...tenants.jobs]
  steady.push(...(await operator.create([templatedJob(site.receiver.url, site.now())])))
  const shell = await startCommands(site, operator)
  steady.push(shell.job)
  const calls = await startCalls(site, operator, random)
  steady.push(...calls.jobs)
  const agents = [agent, ...tenants.agents]
  const graphs = await startGraphs(api, operator, targets, site.now())
  steady.push(...(await operator.create(graphs.jobs)))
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
    // Replaced before its first fire, a job no longer knows since when it exists, which matters if the clock jumps back.
    await awaitServed(api, [job.id], operator.timetables.get(job.lineageId)?.firstAt ?? 0)
    steady[index] = await operator.rename(job, `job ${named++}`)
    await sleep(2 * STEP_MS)
  }

  async function liveOneLife(): Promise<void> {
    let [job] = (await operator.create([plan(1)])) as [Job]
    await sleep(random.between(0, 2000))
    job = await operator.setEnabled(job, false)
    // A fire from before the pause may still be open.
    await operator.runNow(job).catch(unless('JOB_FIRING'))
    job = await operator.setEnabled(job, true)
    await sleep(random.between(0, 2000))
    await operator.cancel(await operator.rename(job, `job ${named++}`))
  }

  async function backfillOneJob(): Promise<void> {
    // Further back than the clock ever jumps, so that the job itself fires for none of the span.
    const from = site.now() - 7_200_000
    const policy = { silenceTimeoutSeconds: 5, maxAttempts: 3, overlap: 'ALLOW' }
    const [job] = (await operator.create([{ ...plan(1), policy, firstAt: from }])) as [Job]
    await awaitBackfill(api, await operator.backfill(job, from, from + 12_000, random.between(1, 4)))
    await operator.cancel(job)
  }

  const stopOperating = repeat(
    graphs.runAndResume,
    backfillOneJob,
    addOnceJob,
    replaceSteadyJob,
    liveOneLife,
    liveOneLife,
    tenants.liveAndBeErased,
    pool.read,
    ...calls.pingers,
  )
  const stopAgent = repeat(
    calls.takeRequests,
    ...[false, false, true, true].map((commands) => () => agent.takeTurn(commands)),
    ...tenants.agents.map((other) => () => other.takeTurn(false)),
  )

  /** Makes one last event of each kind, and waits for the subscribers to hear them. */
  async function closeFeeds(stuck: string[]): Promise<void> {
    const runPaused = async (target: object) => {
      const [job] = (await operator.create([{ ...plan(3600), target, firstAt: site.now() - 1000 }])) as [Job]
      return { pausedJobId: job.id, fireId: await operator.runNow(await operator.setEnabled(job, false)) }
    }
    const { fireId: lostFireId } = await runPaused(targets.refused)
    await awaitEndings(api, site.now() + 1, stuck)
    const last = await runPaused(await workflowOf(api, 'last', { message: targets.message }))
    const decisions = operator.acknowledged.filter(({ action }) => action === 'REQUEST' || action === 'APPROVE')
    await feeds.closeAfter({ ...last, lostFireId, confirmationEvents: decisions.length })
  }

  async function finish(): Promise<Witnessed> {
    await stopOperating()
    await pool.readUntilFull()
    const timetables = [...operator.timetables.values()]
    const horizon = Math.max(site.now(), ...timetables.map(({ firstAt, everyMs }) => (everyMs ? 0 : firstAt + 1)))
    const unending = new Set([...once, ...steady.map(({ lineageId }) => lineageId)])
    for (const timetable of timetables) if (unending.has(timetable.lineageId)) timetable.owedUntil = horizon
    await sleep(horizon - site.now() + 1)
    await awaitServed(
      api,
      steady.map(({ id }) => id),
      horizon,
    )
    // Before the jobs are paused, which would call off a fire that is stuck waiting.
    const stuck = await awaitEndings(api, horizon)
    await Promise.all(steady.map((job) => operator.setEnabled(job, false)))
    await awaitEndings(api, site.now() + 1, stuck)
    await stopAgent()
    const commands = await shell.finish()
    const answeredCalls = await calls.finish()
    const alerts = await finishAlerts()
    await tenants.closeFeeds()
    await closeFeeds(stuck)
    await pool.read()
    return {
      acknowledged: [...operator.acknowledged, ...agents.flatMap(({ acknowledged }) => acknowledged)],
      timetables: [...operator.timetables.values()],
      stuck,
      claims: [
        ...agents.flatMap(({ claims }) => claims),
        ...commands.started.map((fireId) => ({
          fireId,
          lineageId: commands.lineageId,
          attempt: 1,
          tenant: null,
          serves: null,
        })),
      ],
      commands,
      alerts,
      answeredCalls,
      tenancy: tenants.finish(),
      poolReadings: pool.readings,
      oddReplies: [...api.oddReplies],
      ...feeds.events,
    }
  }

  return { finish, transitions: feeds.events.transitions }
}
