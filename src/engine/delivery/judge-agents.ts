import { callsBack, judgeCallback } from '../../domain/call/callback.ts'
import { judgeMonitor } from '../../domain/call/grace.ts'
import { judge } from '../../domain/task/claim.ts'
import { hasJob } from '../../domain/task/task.ts'
import { SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { change } from '../../store/change.ts'
import { readCluster, readOutages } from '../../store/cluster/cluster.ts'
import { byId, distinct } from '../../store/tables.ts'
import { earliestCheckAt, findAgentSigns, findTasksToJudge } from '../../store/task/claims.ts'
import { lockTaskWork, withoutRevoked } from '../../store/task/work.ts'

const POLL_MS = 5 * SECOND
const BATCH_SIZE = 500

/** Ends the fires whose agents, receivers or monitored work have been silent for too long. */
export async function judgeAgents({ db, settings }: Services): Promise<number> {
  const checkAt = await earliestCheckAt(db)
  if (!checkAt) return POLL_MS
  // A claim brings a check forward without a hint.
  if (+checkAt > db.clock.nowMs()) return Math.min(+checkAt - db.clock.nowMs(), SECOND)
  return change(db, 'judge', async (tx) => {
    const due = await findTasksToJudge(tx, BATCH_SIZE)
    const locked = await lockTaskWork(tx, due, (task) => task.checkAt !== null, { skipLocked: true })
    const works = locked.works.filter(hasJob)
    if (works.length === 0) return SECOND / 4
    const agents = byId(await findAgentSigns(tx, distinct(works.map(({ task }) => task.agentId))))
    const evidence = { outages: await readOutages(tx), stallFloorSeconds: settings.stallFloorSeconds }
    const { watchedSince = null } = works.some(({ task }) => task.state === 'AWAITED') ? await readCluster(tx) : {}
    for (const work of await withoutRevoked(tx, tx.changes, works)) {
      const agent = agents.get(work.task.agentId ?? '') ?? { seenAt: null, revokedAt: tx.now }
      if (work.task.state === 'AWAITED') judgeMonitor(tx.changes, work, { outages: evidence.outages, watchedSince })
      else if (callsBack(work)) judgeCallback(tx.changes, work, evidence.outages)
      else judge(tx.changes, work, { ...evidence, agent })
    }
    return 0
  })
}
