import { randomUUID } from 'node:crypto'
import type { Acknowledged, Timetable } from '../audit/evidence.ts'
import type { Api } from './api.ts'

export interface Job {
  id: string
  lineageId: string
  version: number
}

export interface JobPlan {
  name: string
  target: object
  policy?: object
  templates?: boolean
  /** The first occurrence. */
  firstAt: number
  /** Null for a once job. */
  everySeconds: number | null
  /** Written as a cron expression, for which `everySeconds` must divide a minute and `firstAt`. */
  asCron?: boolean
}

type Made = Record<'fire' | 'backfill', { id: string } | null>

const JOB = 'id lineageId version'

function inputOf({ name, target, policy, templates, firstAt, everySeconds, asCron }: JobPlan) {
  const startAt = new Date(firstAt).toISOString()
  const repeating = asCron
    ? { cron: { expression: `*/${everySeconds} * * * * *`, startAt } }
    : { interval: { everySeconds, startAt } }
  return { name, target, policy, templates, schedule: everySeconds ? repeating : { once: { runAt: startAt } } }
}

/** Manages jobs through the API, and writes down all that the API acknowledged. */
export class Operator {
  constructor(
    readonly api: Api,
    readonly acknowledged: Acknowledged[] = [],
    readonly timetables = new Map<string, Timetable>(),
  ) {}

  /** Under another token, and writing into the same books. */
  through(api: Api): Operator {
    return new Operator(api, this.acknowledged, this.timetables)
  }

  async create(plans: JobPlan[]): Promise<Job[]> {
    const { cronJobs } = await this.api.mutate<{ cronJobs: (Job & { createdAt: string })[] }>(
      'createCronJobs',
      { jobs: plans.map(inputOf), idempotencyKey: randomUUID() },
      `cronJobs { ${JOB} createdAt }`,
    )
    for (const [index, { id, lineageId, createdAt }] of cronJobs.entries()) {
      const { name, firstAt, everySeconds } = plans[index] as JobPlan
      const everyMs = everySeconds && everySeconds * 1000
      // Occurrences up to the job's creation are not owed.
      const passed = everyMs ? Math.max(0, Math.floor((Date.parse(createdAt) - firstAt) / everyMs) + 1) * everyMs : 0
      this.timetables.set(lineageId, { lineageId, firstAt: firstAt + passed, everyMs, resumes: 0, owedUntil: null })
      this.acknowledged.push({ action: 'CREATE', lineageId, id, fields: { name } })
    }
    return cronJobs
  }

  async rename({ id, lineageId, version }: Job, name: string): Promise<Job> {
    const input = { id, expectedVersion: version, patch: { name }, idempotencyKey: randomUUID() }
    const { cronJob } = await this.api.mutate<{ cronJob: Job }>('updateCronJob', input, `cronJob { ${JOB} }`)
    this.acknowledged.push(
      { lineageId, id, fields: { state: 'CANCELLED', replacedById: cronJob.id } },
      { action: 'UPDATE', lineageId, id: cronJob.id, fields: { name } },
    )
    return cronJob
  }

  async setEnabled({ id, lineageId }: Job, enabled: boolean): Promise<Job> {
    const input = { id, enabled }
    const { cronJob } = await this.api.mutate<{ cronJob: Job }>('setCronJobEnabled', input, `cronJob { ${JOB} }`)
    const [action, state] = enabled ? ['RESUME', 'ACTIVE'] : ['PAUSE', 'PAUSED']
    this.acknowledged.push({ action, lineageId, id, fields: { state } })
    const timetable = this.timetables.get(lineageId)
    if (timetable && enabled) timetable.resumes++
    return cronJob
  }

  /** Returns the manual fire's id. */
  async runNow(job: Job): Promise<string> {
    const id = (await this.#confirm('runCronJobNow', job)).fire?.id ?? 'no fire'
    this.acknowledged.push({ lineageId: job.lineageId, id, fields: { manual: true } })
    return id
  }

  /** Returns the id of the fire that goes on from the failed run. */
  async resume(job: Job, runId: string): Promise<string> {
    const made = await this.#confirm('resumeWorkflowRun', job, { id: runId, expectedVersion: undefined })
    const id = made.fire?.id ?? 'no fire'
    this.acknowledged.push({ lineageId: job.lineageId, id, fields: { manual: true } })
    return id
  }

  /** Returns the backfill's id. */
  async backfill(job: Job, from: number, until: number, concurrency: number): Promise<string> {
    const span = { from: new Date(from), until: new Date(until), concurrency }
    const id = (await this.#confirm('backfillCronJob', job, span)).backfill?.id ?? 'no backfill'
    this.acknowledged.push({ lineageId: job.lineageId, id, fields: { from, until } })
    return id
  }

  async cancel(job: Job): Promise<void> {
    await this.#confirm('cancelCronJob', job)
    this.acknowledged.push({ lineageId: job.lineageId, id: job.id, fields: { state: 'CANCELLED' } })
  }

  async #confirm(mutation: string, { id: jobId, lineageId, version }: Job, more = {}): Promise<Made> {
    const input = { id: jobId, expectedVersion: version, idempotencyKey: randomUUID(), ...more }
    const requested = await this.api.mutate<{ confirmation: { id: string } }>(mutation, input, 'confirmation { id }')
    const { id } = requested.confirmation
    this.acknowledged.push({ action: 'REQUEST', lineageId, id, fields: { cronJobId: jobId } })
    const made = await this.api.mutate<Made>('approveConfirmation', { id }, 'fire { id } backfill { id }')
    this.acknowledged.push({ action: 'APPROVE', lineageId, id, fields: { status: 'APPROVED' } })
    return made
  }
}
