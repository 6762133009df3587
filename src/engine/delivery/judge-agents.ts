import { Changes } from '../../domain/changes.ts'
import { judge } from '../../domain/task/claim.ts'
import { SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { apply } from '../../store/apply.ts'
import { readOutages } from '../../store/cluster/cluster.ts'
import { byId, distinct } from '../../store/tables.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import { earliestCheckAt, findAgentSigns, findEntriesToJudge } from '../../store/task/claims.ts'
import { lockOpenWork, withoutRevoked } from '../../store/task/work.ts'

const POLL_MS = 5 * SECOND
const BATCH_SIZE = 500

/** Ends the fires whose agents have been silent for too long. */
export async function judgeAgents({ db, settings }: Services): Promise<number> {
  const checkAt = await earliestCheckAt(db)
  if (!checkAt) return POLL_MS
  // A claim brings a check forward without a hint.
  if (+checkAt > db.clock.nowMs()) return Math.min(+checkAt - db.clock.nowMs(), SECOND)
  return db.transaction(async (tx) => {
    const due = await limitBySize(tx, await findEntriesToJudge(tx, BATCH_SIZE))
    const { works } = await lockOpenWork(tx, due, (entry) => entry.checkAt !== null, true)
    if (works.length === 0) return SECOND / 4
    const agents = byId(await findAgentSigns(tx, distinct(works.map(({ entry }) => entry.agentId))))
    const evidence = { outages: await readOutages(tx), stallFloorSeconds: settings.stallFloorSeconds }
    const changes = new Changes(tx.now)
    for (const work of await withoutRevoked(tx, changes, works)) {
      const agent = agents.get(work.entry.agentId ?? '') ?? { seenAt: null, revokedAt: tx.now }
      judge(changes, work, { ...evidence, agent })
    }
    await apply(tx, changes)
    return 0
  })
}
