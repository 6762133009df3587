import { FIRE, JOB, MINUTE, RESULT, until } from './api.ts'

export const RUN = `id status input finishedAt fire { id } workflow { id }
  steps { name status keptFrom { id } attempts lastError startedAt finishedAt result { ${RESULT} } }`
const CLAIM = `claimToken message payload step { name input steps } heartbeatSeconds previousResult { ${RESULT} } fire { ${FIRE} }
  command { command stdin timeoutSeconds env { name value } }`

/** Due soon and then not for a year, so that a test can move the clock without making more fires. */
export const yearly = (server, ms = MINUTE) => ({ interval: { everySeconds: 365 * 86_400, startAt: server.inMs(ms) } })

/** Moves the clock to the job's next occurrence, and returns the fire that it makes. */
export async function fireNext(server, { id }) {
  const { nextFireAt } = (await server.job(id, 'current { nextFireAt }')).current
  await server.advanceTo(nextFireAt)
  return until(async () => (await server.fires(id)).find((fire) => !fire.manual && fire.scheduledFor === nextFireAt))
}

/** Waits for the fire's result. */
export const finished = (api, { id }) =>
  until(async () => {
    const fire = await api.fire(id)
    return fire.result && fire
  })

export const finishNext = async (server, job) => finished(server, await fireNext(server, job))

/** Fires the job by hand. */
export async function runNow(api, { id }) {
  const { version } = await api.job(id, 'version')
  return (await api.confirm('runCronJobNow', { id, expectedVersion: version })).fire
}

/** Returns the replacement. */
export async function update(api, { id }, patch) {
  const { version } = await api.job(id, 'version')
  return (await api.mutate('updateCronJob', { id, expectedVersion: version, patch }, `cronJob { ${JOB} }`)).cronJob
}

/** Each step is a target, or an object that has one. */
export const saveWorkflow = async (api, steps, name = 'flow') =>
  (
    await api.mutate(
      'saveWorkflow',
      {
        name,
        steps: Object.entries(steps).map(([name, step]) => ({ name, ...(step.target ? step : { target: step }) })),
      },
      'workflow { id }',
    )
  ).workflow.id

export const runOf = async (api, { id }) => (await api.fire(id, `workflowRun { ${RUN} }`)).workflowRun

/** Waits for the end of the fire's workflow run. */
export const finishedRun = (api, fire) =>
  until(async () => {
    const run = await runOf(api, fire)
    return run.finishedAt && run
  })

/** Oldest first. */
export async function notificationsOf(api, job = undefined) {
  const { notifications } = await api.query(
    'query($id: ID) { notifications(cronJobId: $id, first: 100) { nodes { id kind summary cronJob { id } fire { id } } } }',
    { id: job?.id },
  )
  return notifications.nodes.reverse()
}

export const codesOf = ({ userErrors }) => userErrors.map(({ code }) => code)

/** Moves the clock, and waits until the server has looked at every agent's fire again. */
export async function letPass(server, ms) {
  await server.advance(ms)
  await until(async () => (await server.sql('SELECT FROM "Task" WHERE "checkAt" <= cronfire_now()')).length === 0)
}

/** A new agent that speaks the protocol call by call. */
export async function newAgent(server, more = {}) {
  const api = await server.principal('AGENT', more)
  const worker = { workerName: 'worker', startFingerprint: 'first start' }
  const target = { agent: { agentId: api.id, message: 'work' } }
  const claim = async (input = {}) =>
    (await api.mutate('claimFires', { ...worker, ...input }, `claims { ${CLAIM} }`)).claims
  return {
    ...api,
    worker,
    target,
    claim,
    /** Creates a job for this agent, fires it and claims the fire. */
    async startRun(definition = {}) {
      const job = await server.createJob({ target, schedule: yearly(server), ...definition })
      await fireNext(server, job)
      const [claimed] = await claim({ commands: Boolean(definition.target?.command) })
      return { job, ...claimed }
    },
    heartbeat: ({ claimToken }, progressed = false, note = undefined) =>
      api.attempt('heartbeatFire', { claimToken, progressed, note }, 'stop'),
    report: ({ claimToken }, status = 'SUCCESS', rest = {}) =>
      api.attempt('recordRunResult', { claimToken, status, ...rest }, `fire { ${FIRE} }`),
    release: ({ claimToken }) => api.attempt('releaseFire', { claimToken }, `fire { ${FIRE} }`),
  }
}
