import type { Db } from '../../db/db.ts'
import type { Work } from '../../domain/model.ts'
import { type Change, change } from '../../store/change.ts'
import { lockWork } from '../../store/task/work.ts'
import { batched } from './batches.ts'

/** It may run more than once. */
export type Report<T> = (tx: Change, work: Work) => T | Promise<T>

interface Request {
  /** Of a fire or a step. */
  id: string
  report: Report<unknown>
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

const handIn = batched(runTogether)

/** Changes one fire or step under its lock, and gives undefined if there is none. `bytes` is what the report will store. */
export const reportOn = <T>(db: Db, id: string, report: Report<T>, bytes = 0) =>
  handIn(db, { id, report }, bytes) as Promise<T | undefined>
