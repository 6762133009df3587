import { setTimeout as sleep } from 'node:timers/promises'
import { format } from 'node:util'
import type { Db } from '../../db/db.ts'
import { uniqueId } from '../../domain/ids.ts'
import { SECOND } from '../../domain/time.ts'
import { LogShipper } from '../../shipping/log-shipper.ts'
import type { LogPart } from '../../shipping/ship-log.ts'
import { appendLog } from '../../store/log/append-log.ts'
import type { Sending } from '../handler.ts'
import type { ActionContext } from './define-action.ts'

/** Once the action has ended, its outcome must not wait for good for a log that cannot be stored. */
const TRIES_AFTER_END = 30

/** Gives a try its `log`. Its outcome waits for the log, so whoever sees the result can read all of that. */
export function withLog(
  db: Db,
  workId: string,
  progress: () => void,
  start: (log: ActionContext['log']) => Sending,
): Sending {
  let sender: string | undefined
  let triesLeft = Infinity
  async function send(part: LogPart) {
    sender ??= uniqueId()
    for (; ; await sleep(SECOND, undefined, { ref: false })) {
      try {
        return await appendLog(db, { ...part, workId, sender })
      } catch (error) {
        if (--triesLeft <= 0) throw error
      }
    }
  }
  // Whatever keeps the log from the database is reported by the outcome, which goes there next.
  const shipper = new LogShipper(send, () => {})
  const sending = start((...values) => {
    shipper.write(`${format(...values)}\n`)
    progress()
  })
  const outcome = sending.outcome.finally(() => {
    triesLeft = TRIES_AFTER_END
    return shipper.end()
  })
  return { ...sending, outcome }
}
