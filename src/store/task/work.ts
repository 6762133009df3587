// Locks tasks and fires, and loads them with all that the rules need.
import type { Transaction } from '../../db/db.ts'
import type { Changes } from '../../domain/changes.ts'
import type { Job, OpenWork, PushWork, Task, TaskWork, Work } from '../../domain/model.ts'
import { endIfRevoked } from '../../domain/task/delivery.ts'
import { fireIdOfTask, hasJob, progressOf } from '../../domain/task/task.ts'
import { findRevoked } from '../access/principals.ts'
import { lockJobs, withReplacedVersions } from '../job/jobs.ts'
import { findFires, findRuns } from '../rows.ts'
import { byId, distinct } from '../tables.ts'
import { findSteps } from '../workflow/steps.ts'
import { limitBySize } from './batch-size.ts'
import { lockTasks, lockTasksOfFire } from './tasks.ts'

export type TaskRef = Pick<Task, 'id' | 'lineageId'>

/** The fires' own work, without tasks. Their lineages are locked. */
export async function loadWork(tx: Transaction, locked: Job[], fireIds: string[]): Promise<Work[]> {
  const fires = await findFires(tx, fireIds)
  const jobs = new Map(locked.map((job) => [job.lineageId, job]))
  const versions = await withReplacedVersions(
    tx,
    locked,
    fires.map(({ cronJobId }) => cronJobId),
  )
  const runIds = distinct(fires.map((fire) => fire.workflowRunId))
  const runs = byId(await findRuns(tx, runIds))
  const stepsOf = new Map((await findSteps(tx, runIds)).map((steps, index) => [runIds[index], steps]))
  return fires.flatMap((fire) => {
    const job = jobs.get(fire.lineageId)
    const source = versions.get(fire.cronJobId)
    const run = runs.get(fire.workflowRunId ?? '') ?? null
    return job && source ? [{ job, source, fire, run, steps: stepsOf.get(run?.id) ?? [], step: null, task: null }] : []
  })
}

/** The work of each fire or step that exists, by its id. The steps of a run share its rows. */
async function loadWorkById(tx: Transaction, locked: Job[], ids: string[]): Promise<Map<string, Work>> {
  const found = new Map<string, Work>()
  for (const work of await loadWork(tx, locked, distinct(ids.map(fireIdOfTask)))) {
    found.set(work.fire.id, work)
    for (const step of work.steps) found.set(step.id, { ...work, step })
  }
  return found
}

/** Completes the tasks of locked jobs, in their order. */
export async function loadOpenWork(tx: Transaction, locked: Job[], tasks: Task[]): Promise<OpenWork[]> {
  const works = await loadWorkById(
    tx,
    locked,
    tasks.map(({ id }) => id),
  )
  return tasks.flatMap((task) => {
    const work = works.get(task.id)
    return work ? [Object.assign(work, { task })] : []
  })
}

interface Locked {
  works: TaskWork[]
  /** How many of the tasks that were asked for fitted in memory together, counted from the first. */
  taken: number
}

/** Locks the lineages of the first of these tasks, then reads the tasks afresh and keeps those that `keep` still wants. */
export async function lockTaskWork(
  tx: Transaction,
  wanted: TaskRef[],
  keep: (task: Task) => boolean,
  { skipLocked = false } = {},
): Promise<Locked> {
  const refs = await limitBySize(tx, wanted)
  const jobs = await lockJobs(
    tx,
    refs.map((ref) => ref.lineageId),
    skipLocked,
  )
  const locked = new Set(jobs.map((job) => job.lineageId))
  const ids = refs.filter(({ lineageId }) => !lineageId || locked.has(lineageId)).map(({ id }) => id)
  const tasks = (await lockTasks(tx, ids)).filter(keep)
  const pushes = tasks.filter(({ kind }) => kind === 'PUSH').map((task) => ({ task }) as PushWork)
  const ofJobs = await loadOpenWork(
    tx,
    jobs,
    tasks.filter(({ kind }) => kind !== 'PUSH'),
  )
  return { works: [...ofJobs, ...pushes], taken: refs.length }
}

/** Locks the lineages of the first of these fires or steps, whether or not they are still open. */
export async function lockWork(tx: Transaction, ids: string[], skipLocked = false): Promise<Map<string, Work>> {
  const text = 'SELECT id, "lineageId" FROM "Fire" WHERE id = ANY($1)'
  const fires = await limitBySize(tx, await tx.query<TaskRef>(text, [ids.map(fireIdOfTask)]))
  const jobs = await lockJobs(
    tx,
    fires.map((fire) => fire.lineageId),
    skipLocked,
  )
  const taken = new Set(fires.map(({ id }) => id))
  const wanted = ids.filter((id) => taken.has(fireIdOfTask(id)))
  const works = await loadWorkById(tx, jobs, wanted)
  const hasTask = (work?: Work) => work && (!progressOf(work).result || progressOf(work).lateRun === 'RUNNING')
  for (const task of await lockTasks(
    tx,
    wanted.filter((id) => hasTask(works.get(id))),
  )) {
    Object.assign(works.get(task.id) ?? {}, { task })
  }
  return works
}

export async function lockFire(tx: Transaction, id: string): Promise<Work | undefined> {
  return id === fireIdOfTask(id) ? (await lockWork(tx, [id])).get(id) : undefined
}

/** All that is open of a locked fire: its own task, or those of its run's steps. */
export async function openWorkOf(tx: Transaction, work: Work): Promise<OpenWork[]> {
  const tasks = await lockTasksOfFire(tx, work.fire)
  return tasks.map((task) => ({ ...work, task, step: work.steps.find(({ id }) => id === task.id) ?? null }))
}

/** Ends the waiting fires of agents that have been revoked, and returns the rest. */
export async function withoutRevoked<W extends TaskWork>(tx: Transaction, changes: Changes, works: W[]): Promise<W[]> {
  const revoked = await findRevoked(tx, distinct(works.map((work) => hasJob(work) && work.source.ownerId)))
  return works.filter((work) => !endIfRevoked(changes, work, revoked))
}
