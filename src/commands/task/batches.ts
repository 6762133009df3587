// Calls that arrive while others are being stored share the next transaction, and so its round trips and its wait for the disk.
import { setImmediate } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import { promptly } from '../../db/promptly.ts'

const BATCH_SIZE = 500
const BATCH_BYTES = 4 * 1024 * 1024

/** Answers, in one transaction, the requests whose rows it could lock. */
type RunTogether<Request, Answer> = (db: Db, requests: Request[], skipLocked: boolean) => Promise<Map<Request, Answer>>

interface Waiting<Request, Answer> {
  request: Request
  bytes: number
  resolve(answer: Answer | undefined | Promise<Answer | undefined>): void
}

function takeBatch<Item extends { bytes: number }>(queue: Item[]): Item[] {
  let [count, bytes] = [0, 0]
  while (count < Math.min(queue.length, BATCH_SIZE) && bytes < BATCH_BYTES) bytes += queue[count++]?.bytes ?? 0
  return queue.splice(0, count)
}

/**
 * Makes the function that hands in one request, and gives undefined if its rows do not exist. What a batch leaves runs
 * alone, so that one locked job or one failure holds up nobody else. With `waitTogether`, it first waits for its locks
 * in one more transaction, which suits rows that the scheduler locks by the thousand.
 */
export function batched<Request, Answer>(run: RunTogether<Request, Answer>, { waitTogether = false } = {}) {
  type Item = Waiting<Request, Answer>
  /** By database. There is a queue only while a batch runs. */
  const queues = new WeakMap<object, Item[]>()

  async function answer(db: Db, batch: Item[], skipLocked: boolean): Promise<Item[]> {
    const requests = batch.map(({ request }) => request)
    const answers = await run(db, requests, skipLocked).catch(() => undefined)
    for (const { request, resolve } of batch) if (answers?.has(request)) resolve(answers.get(request))
    return batch.filter(({ request }) => !answers?.has(request))
  }

  async function answerLeft(db: Db, left: Item[]): Promise<void> {
    for (const { request, resolve } of waitTogether && left.length > 1 ? await answer(db, left, false) : left) {
      resolve(run(db, [request], false).then((answers) => answers.get(request)))
    }
  }

  async function drain(db: Db, queue: Item[]): Promise<void> {
    queues.set(db.database, queue)
    // The first batch is for all that have come in this turn of the event loop.
    await setImmediate()
    while (queue.length > 0) {
      const answered = answer(db, takeBatch(queue), true).then((left) => void answerLeft(db, left))
      // A batch on a connection that has gone silent is not waited for.
      await promptly(answered).catch(() => {})
    }
    queues.delete(db.database)
  }

  return (db: Db, request: Request, bytes = 0) =>
    new Promise<Answer | undefined>((resolve) => {
      const queue = queues.get(db.database)
      if (queue) queue.push({ request, bytes, resolve })
      else void drain(db, [{ request, bytes, resolve }])
    })
}
