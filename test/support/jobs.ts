import { expect, onTestFinished } from 'vitest'
import { eventually, FIRE, JOB, until } from './api.ts'
import { startReceiver } from './receiver.ts'
import { startServer } from './server.ts'

/** A server that fails its test if it logs an error. */
export async function startCleanServer(options = {}) {
  const server = await startServer(options)
  onTestFinished(() => expect(server.logs.filter(({ level }) => level === 'error')).toEqual([]))
  return server
}

/** A receiver that answers only when the test does, through `requests[n].response`. */
export async function startSilentReceiver() {
  const receiver = await startReceiver(() => {})
  return { ...receiver, request: (index) => until(() => receiver.requests[index]) }
}

/** A receiver that answers with the status in its path, such as /503. */
export const startStatusReceiver = () =>
  startReceiver(({ path }, response) => void response.writeHead(Number(path.split('/')[1])).end())

export const hourly = (more = {}) => ({ interval: { everySeconds: 3600, ...more } })
export const onceAt = (runAt) => ({ once: { runAt } })
export const webhook = (url, more = {}) => ({ webhook: { url, ...more } })
export const message = (conversationId = 'room', text = 'hello') => ({ message: { conversationId, text } })
export const jobInput = (more = {}) => ({ name: 'job', schedule: hourly(), target: message(), ...more })
export const plus = (time, ms) => new Date(+new Date(time) + ms).toISOString()

export const versionOf = ({ id, version }) => ({ id, expectedVersion: version })
export const codesOf = ({ userErrors }) => userErrors.map(({ code }) => code)
/** A fire in a word or two, such as RUNNING, SUCCESS or SKIPPED OVERLAP. */
export const outcomeOf = ({ status, result }) => (result ? `${result.status} ${result.reason ?? ''}`.trim() : status)

export const createJobs = async (api, jobs) =>
  (await api.mutate('createCronJobs', { jobs: jobs.map(jobInput) }, `cronJobs { ${JOB} }`)).cronJobs

export const replaceJob = async (api, job, patch) =>
  (await api.mutate('updateCronJob', { ...versionOf(job), patch }, `cronJob { ${JOB} }`)).cronJob

export const setEnabled = async (api, { id }, enabled) =>
  (await api.mutate('setCronJobEnabled', { id, enabled }, `cronJob { ${JOB} }`)).cronJob

export const duplicateJob = async (api, { id }) =>
  (await api.mutate('duplicateCronJob', { id }, `cronJob { ${JOB} }`)).cronJob

export const cancelJob = async (api, job) => (await api.confirm('cancelCronJob', versionOf(job))).cronJob

export const runNow = async (api, job) => (await api.confirm('runCronJobNow', versionOf(job))).fire

export const requestConfirmation = async (api, name, input) =>
  (await api.mutate(name, input, 'confirmation { id action status summary createdAt expiresAt }')).confirmation

/** Waits until the job's fires, oldest first, have these outcomes, and returns them. */
export const expectFires = (api, job, outcomes, selection = FIRE) =>
  eventually(async () => {
    const fires = await api.fires(job.id, selection)
    expect(fires.map(outcomeOf)).toEqual(outcomes)
    return fires
  })

/** Waits until the job has these values, and returns it. */
export const expectJob = (api, job, values) =>
  eventually(async () => {
    const current = await api.job(job.id)
    expect(current).toMatchObject(values)
    return current
  })

/** Moves the clock a second on, and returns once the scheduler has served all that was due before. */
export async function letSchedulerLook(server) {
  const schedule = { interval: { everySeconds: 1 } }
  const probe = await server.createJob({ name: 'probe', schedule, maxRuns: 1, target: message('probe') })
  await server.advanceTo(probe.nextFireAt)
  await expectJob(server, probe, { status: 'COMPLETED' })
}

const TABLES = 'CronJob Lineage Fire Task Event Message Confirmation IdempotencyKey AuditEntry Principal'.split(' ')

/** A digest of each table that a mutation writes to. */
export async function storedState(server) {
  const digests = TABLES.map(
    (name) => `(SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM "${name}" t) "${name}"`,
  )
  return (await server.sql(`SELECT ${digests.join()}`))[0]
}
