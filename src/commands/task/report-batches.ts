import { setImmediate } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import { promptly } from '../../db/promptly.ts'
import type { Work } from '../../domain/model.ts'
import { type Change, change } from '../../store/change.ts'
import { lockWork } from '../../store/task/work.ts'

const BATCH_SIZE = 500

/** It may run more than once. */
export type Report<T> = (tx: Change, work: Work) => T | Promise<T>

interface Request {
  /** Of a fire or a step. */
  id: string
  report: Report<unknown>
}

interface Waiting extends Request {
  resolve(answer: unknown): void
}

/** Answers the requests whose work it could lock. */
function runTogether(db: Db, requests: Request[], skipLocked: boolean): Promise<Map<Request, unknown>> {
  return change(db, 'report', async (tx) => {
    const works = await lockWork(
      tx,
      requests.map(({ id }) => id),
      skipLocked,
    )
    const answers = new Map<Request, unknown>()
    for (const request of requests) {
      const work = works.get(request.id)
      if (work) answers.set(request, await request.report(tx, work))
    }
    return answers
  })
}

/** What the batch leaves runs alone, so that one locked job or one failure holds up nobody else. */
async function answerAll(db: Db, batch: Waiting[]): Promise<void> {
  const answers = await runTogether(db, batch, true).catch(() => undefined)
  const alone = async (request: Request) => (await runTogether(db, [request], false)).get(request)
  for (const request of batch) request.resolve(answers?.has(request) ? answers.get(request) : alone(request))
}

/** The requests that wait for a batch to end, by database. There is a queue only while a batch runs. */
const queues = new WeakMap<object, Waiting[]>()

async function drain(db: Db, queue: Waiting[]): Promise<void> {
  queues.set(db.database, queue)
  // The first batch is for all that have come in this turn of the event loop.
  await setImmediate()
  // A batch on a connection that has gone silent is not waited for.
  while (queue.length > 0) await promptly(answerAll(db, queue.splice(0, BATCH_SIZE))).catch(() => {})
  queues.delete(db.database)
}

/**
 * Changes one fire or step under its lock, and gives undefined if there is none. Calls that arrive while others are being
 * stored share the next transaction, and so its round trips and its wait for the disk.
 */
export function reportOn<T>(db: Db, id: string, report: Report<T>): Promise<T | undefined> {
  return new Promise<unknown>((resolve) => {
    const request = { id, report, resolve }
    const queue = queues.get(db.database)
    if (queue) queue.push(request)
    else void drain(db, [request])
  }) as Promise<T | undefined>
}
