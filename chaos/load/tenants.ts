import { ERASED_PREFIX, type ErasedTenant, type Heard, type Tenancy } from '../audit/evidence.ts'
import type { Random } from '../random.ts'
import type { Site } from '../rig/site.ts'
import { sleep, within } from '../wait.ts'
import { Agent } from './agent.ts'
import { type Api, unless } from './api.ts'
import { STANDSTILL_MS } from './open-work.ts'
import { type Job, type JobPlan, Operator } from './operator.ts'
import { Subscriber } from './subscriber.ts'

const STANDING = { ada: {}, bob: {}, cyd: { maxRunning: 2 } }

/** Every owner uses the same conversation, so only the tenant keeps them apart. */
const CONVERSATION = 'chaos'
const MESSAGE = { message: { conversationId: CONVERSATION, text: 'tick' } }
const prompt = (agentId: string) => ({ agent: { agentId, message: 'work', replyTo: CONVERSATION } })

type Issued = { token: string; principal: { id: string; tenant: { id: string } } }

/** Tenants that stay, each with an agent and subscribers, others that are erased, and one worker pool for all. */
export async function startTenants(site: Site, operator: Operator, random: Random) {
  const { api } = operator
  const owners: Tenancy['owners'] = {}
  const erased: ErasedTenant[] = []
  const issue = (tenant: string, role: string) =>
    api.mutate<Issued>(
      'issueToken',
      { tenant, role, expiresInSeconds: 30 * 86_400 },
      'token principal { id tenant { id } }',
    )
  const plan = (name: string, target: object, everySeconds: number): JobPlan => ({
    name,
    target,
    policy: { silenceTimeoutSeconds: 5, pauseAfterLosses: 0, overlap: 'SKIP' },
    firstAt: site.now() + random.between(0, 1000),
    everySeconds,
  })

  async function create(key: string, editor: Operator, plans: JobPlan[]): Promise<Job[]> {
    const jobs = await editor.create(plans)
    for (const { lineageId } of jobs) owners[lineageId] = key
    return jobs
  }

  await api.mutate('saveTenantDefaults', { minIntervalSeconds: 0 })
  const poolInput = { name: 'pool', role: 'AGENT', shared: true, idempotencyKey: 'pool' }
  const { principal, token } = await api.mutate<Issued>('createPrincipal', poolInput, 'token principal { id }')
  const pool = new Agent(api.as(token), random, 'all')

  async function moveIn([key, quotas]: [string, object]) {
    await api.mutate('saveTenant', { key, ...quotas })
    const [person, model] = [await issue(key, 'EDITOR'), await issue(key, 'AGENT')]
    const editor = operator.through(api.as(person.token))
    const subscribers = await subscribe(editor.api)
    const jobs = await create(key, editor, [
      plan('note', MESSAGE, 2),
      plan('ask the pool', prompt(principal.id), 2),
      plan('ask my own', prompt(model.principal.id), 5),
    ])
    return { key, editor, subscribers, jobs, agent: new Agent(api.as(model.token), random, key) }
  }
  const standing = await Promise.all(Object.entries(STANDING).map(moveIn))
  const agents = [pool, ...standing.map(({ agent }) => agent)]

  /** A tenant comes, and is deleted with its work under way. */
  async function liveAndBeErased(): Promise<void> {
    const key = `${ERASED_PREFIX}${erased.length}`
    const person = await issue(key, 'EDITOR')
    const plans = [plan(key, MESSAGE, 1), plan(key, prompt(principal.id), 1)]
    const jobs = await create(key, new Operator(api.as(person.token)), plans)
    await sleep(random.between(1000, 4000))
    // A lost reply makes the second try find nothing.
    await api.mutate('deleteTenant', { key }).catch(unless('NOT_FOUND'))
    erased.push({ key, ids: [person.principal.tenant.id, person.principal.id, ...jobs.map(({ id }) => id)] })
  }

  /** Makes one last event of each kind in each tenant, and waits for its subscribers to hear them. */
  async function closeFeeds(): Promise<void> {
    for (const { key, editor, subscribers } of standing) {
      const [job] = (await create(key, editor, [{ ...plan('last', MESSAGE, 3600), firstAt: site.now() - 1000 }])) as [
        Job,
      ]
      const fireId = await editor.runNow(await editor.setEnabled(job, false))
      const { fire, message, job: changes } = subscribers
      const heardAll = () =>
        fire.events.findLast(({ subject }) => subject.id === fireId) &&
        message.events.findLast(({ subject }) => subject.fire?.id === fireId) &&
        changes.events.findLast(({ subject, change }) => subject.id === job.id && change === 'PAUSED')
      await within(STANDSTILL_MS, heardAll, 100)
    }
  }

  function finish(): Tenancy {
    const heard = standing.flatMap(({ key, subscribers }) =>
      Object.entries(subscribers).map(([kind, subscriber]) => {
        subscriber.close()
        return { tenant: key, kind, cursors: subscriber.events.map(({ cursor }) => cursor) }
      }),
    )
    return { owners, erased, heard }
  }

  return { jobs: standing.flatMap(({ jobs }) => jobs), agents, liveAndBeErased, closeFeeds, finish }
}

async function subscribe(api: Api) {
  const { eventCursor } = await api.query<{ eventCursor: string }>('{ eventCursor }')
  const follow = (field: string, selection: string) => new Subscriber<Heard>(api, field, selection, eventCursor)
  return {
    fire: follow('fireStatusChanged', 'subject: fire { id }'),
    message: follow('messageCreated', 'subject: message { id fire { id } }'),
    job: follow('cronJobChanged', 'change subject: cronJob { id }'),
  }
}
