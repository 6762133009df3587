import { setImmediate } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import { promptly } from '../../db/promptly.ts'
import { type Append, writeLogs } from './write-logs.ts'

/** The embedded database has one connection, for which a tick must never wait long. */
const BATCH_LENGTH = 256 * 1024
const BATCH_SIZE = 200

interface Waiting {
  append: Append
  resolve(received: number | undefined): void
  reject(error: unknown): void
}

/** The appends that wait for a batch to end, by database. There is a queue only while a batch runs. */
const queues = new WeakMap<object, Waiting[]>()

function takeBatch(queue: Waiting[]): Waiting[] {
  let length = 0
  const next = queue.findIndex(({ append }, index) => {
    length += append.text.length
    return index === BATCH_SIZE || (index > 0 && length > BATCH_LENGTH)
  })
  return queue.splice(0, next < 0 ? queue.length : next)
}

async function store(db: Db, batch: Waiting[]): Promise<void> {
  const appends = batch.map(({ append }) => append)
  try {
    const answers = await db.transaction((tx) => writeLogs(tx, appends))
    for (const [index, { resolve }] of batch.entries()) resolve(answers[index])
  } catch (error) {
    for (const { reject } of batch) reject(error)
  }
}

async function drain(db: Db, queue: Waiting[]): Promise<void> {
  queues.set(db.database, queue)
  await setImmediate()
  // A batch on a connection that has gone silent is not waited for.
  while (queue.length > 0) await promptly(store(db, takeBatch(queue))).catch(() => {})
  queues.delete(db.database)
}

/**
 * Adds text to the log of a try, and gives the offset of its next byte, or undefined if there is no such work.
 * Call it outside any transaction. A node's appends share one at a time, so logs take one connection however many write.
 */
export function appendLog(db: Db, append: Append): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const queue = queues.get(db.database)
    if (queue) queue.push({ append, resolve, reject })
    else void drain(db, [{ append, resolve, reject }])
  })
}
