import type { Db, Transaction } from '../../db/db.ts'
import { promptly } from '../../db/promptly.ts'
import { Changes } from '../../domain/changes.ts'
import type { Work } from '../../domain/model.ts'
import { apply } from '../../store/apply.ts'
import { lockFires } from '../../store/task/work.ts'

const BATCH_SIZE = 100

/** It may run more than once. */
export type Change<T> = (changes: Changes, work: Work, tx: Transaction) => T | Promise<T>

interface Request {
  fireId: string
  change: Change<unknown>
}

interface Waiting extends Request {
  resolve(answer: unknown): void
}

/** Answers the requests whose fires it could lock. */
function runTogether(db: Db, requests: Request[], skipLocked: boolean): Promise<Map<Request, unknown>> {
  return db.transaction(async (tx) => {
    const ids = requests.map(({ fireId }) => fireId)
    const works = new Map((await lockFires(tx, ids, skipLocked)).map((work) => [work.fire.id, work]))
    const changes = new Changes(tx.now)
    const answers = new Map<Request, unknown>()
    for (const request of requests) {
      const work = works.get(request.fireId)
      if (work) answers.set(request, await request.change(changes, work, tx))
    }
    await apply(tx, changes)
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
  // A batch on a connection that has gone silent is not waited for.
  while (queue.length > 0) await promptly(answerAll(db, queue.splice(0, BATCH_SIZE))).catch(() => {})
  queues.delete(db.database)
}

/**
 * Changes one fire under its lock, and gives undefined if there is none. Calls that arrive while others are being
 * stored share the next transaction, and so its round trips and its wait for the disk.
 */
export function changeFire<T>(db: Db, fireId: string, change: Change<T>): Promise<T | undefined> {
  return new Promise<unknown>((resolve) => {
    const request = { fireId, change, resolve }
    const queue = queues.get(db.database)
    if (queue) queue.push(request)
    else void drain(db, [request])
  }) as Promise<T | undefined>
}
